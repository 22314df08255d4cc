"""The settings: a login's own, under those of the lab's folder once it has joined one."""

import getpass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, structs

from sleepviewer.analysis.lab import Lab
from sleepviewer.core import Rules, SleepviewerError
from sleepviewer.core.files import user_folder, write_atomically
from sleepviewer.core.json_bytes import read_stored_json, stored_json
from sleepviewer.core.lab_folder import lab_folder, make_user_folder, named_lab_folder, one_writer
from sleepviewer.core.report_layout import ReportLayout, ReportStyle
from sleepviewer.review.lab_file import damaged, read_lab_file, shared_model, write_lab_file
from sleepviewer.review.merging import merged

OutboxEnding = Literal[".hl7", ".fhir.json"]
# These stay with the login. Every other field is the lab's.
PERSONAL_FIELDS = (
    *("scorer", "stage_on_opening", "detect_after_staging"),
    *("theme", "mains_hz", "paging_s", "keys", "recent_files"),
)


class Settings(Struct, frozen=True, omit_defaults=True):
    scorer: str = ""  # empty for the login name
    lab_heading: str = ""
    report_layout: ReportLayout = ReportLayout()
    rules: Rules = Rules()
    own_event_types: tuple[str, ...] = ()
    label_answers: tuple[str, ...] = ()  # each "TEXT=Event type", as for `--label`
    model_folder: str = ""  # empty for the model that ships
    outbox_folder: str = ""  # where countersigned results go; empty for nowhere
    outbox_endings: tuple[OutboxEnding, ...] = (".hl7",)
    pass_mark_pct: Annotated[float, Meta(gt=0, le=100)] = 85  # of a round of inter-scorer reliability
    learning: bool = True
    stage_on_opening: bool = True
    detect_after_staging: bool = True
    theme: Literal["light", "dark"] = "light"
    mains_hz: Literal[50, 60] = 50
    paging_s: float = 1.5  # how long automatic paging shows each page
    keys: dict[str, list[str]] = {}  # by command, where they differ from the default
    recent_files: tuple[str, ...] = ()

    @property
    def scorer_name(self) -> str:
        return self.scorer.strip() or getpass.getuser()

    @property
    def report_style(self) -> ReportStyle:
        return ReportStyle(self.lab_heading, self.report_layout)

    @property
    def lab(self) -> Lab:
        return Lab(self.rules, Path(self.model_folder) if self.model_folder else None, self.learning)


LAB_FIELDS = tuple(name for name in Settings.__struct_fields__ if name not in PERSONAL_FIELDS)


class DamagedSettings(SleepviewerError):
    """Going on with the defaults unasked could score a night under other rules than the lab's."""


def settings_path() -> Path:
    return user_folder() / "settings.json"


def load_settings() -> Settings:
    """Return the settings in force. Raises `LabFolderError` rather than go on without the lab's."""
    folder = named_lab_folder()
    return with_lab_settings(own_settings(), folder) if folder else own_settings()


def own_settings() -> Settings:
    """Return what this login has stored. In a lab, only its personal fields are in force."""
    try:
        return read_stored_json(settings_path().read_bytes(), Settings)
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except ValueError as error:
        raise DamagedSettings(f"{settings_path()} is damaged ({error}); mend or remove it") from error


def with_lab_settings(own: Settings, folder: Path) -> Settings:
    """Return the personal fields of `own`, with all the others from a lab's folder."""
    fields = read_lab_file(folder)
    try:
        lab = msgspec.convert(fields, Settings)
    except ValueError as error:
        raise damaged(folder, error) from error
    unknown = [name for name in fields if name not in LAB_FIELDS]
    unknown += [name for name in fields.get("rules", ()) if name not in Rules.__struct_fields__]
    if unknown:
        raise damaged(folder, f"{unknown[0][:60]!r} is misspelt, or needs a newer Sleepviewer")
    return _with_fields(own, lab, LAB_FIELDS)


def save_settings(settings: Settings, before: Settings | None = None) -> None:
    """Save what has changed since `before` was loaded, and keep what others have changed meanwhile."""
    before = before or load_settings()
    own_fields = Settings.__struct_fields__
    if named_lab_folder():
        own_fields = PERSONAL_FIELDS
        _save_for_lab(_with_fields(before, settings, LAB_FIELDS), before)
    own = own_settings()
    changed = merged(before, _with_fields(before, settings, own_fields), own)
    if changed != own:
        make_user_folder()
        write_atomically(settings_path(), msgspec.json.format(stored_json(changed)))


def write_lab_settings(settings: Settings, folder: Path) -> None:
    """Write all the lab's fields, defaults too, so that no version can fill in others. The caller holds the lock."""
    fields = {name: getattr(settings, name) for name in LAB_FIELDS}
    if settings.model_folder:
        fields["model_folder"] = str(shared_model(Path(settings.model_folder), folder))
    write_lab_file(folder, fields)


def _save_for_lab(settings: Settings, before: Settings) -> None:
    folder = lab_folder() if settings != before else None
    if folder:
        with one_writer(folder):
            write_lab_settings(merged(before, settings, with_lab_settings(before, folder)), folder)


def _with_fields(settings: Settings, source: Settings, names: tuple[str, ...]) -> Settings:
    return structs.replace(settings, **{name: getattr(source, name) for name in names})
