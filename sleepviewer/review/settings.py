"""One login's settings."""

import getpass
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from sleepviewer.analysis.lab import Lab
from sleepviewer.core import Rules, SleepviewerError
from sleepviewer.core.files import user_folder, write_atomically
from sleepviewer.core.report_layout import ReportLayout


class Settings(Struct, frozen=True, omit_defaults=True):
    scorer: str = ""  # empty for the login name
    lab_heading: str = ""
    report_layout: ReportLayout = ReportLayout()
    rules: Rules = Rules()
    own_event_types: tuple[str, ...] = ()
    label_answers: tuple[str, ...] = ()  # each "TEXT=Event type", as for `--label`
    model_folder: str = ""  # empty for the model that ships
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
    def lab(self) -> Lab:
        return Lab(self.rules, Path(self.model_folder) if self.model_folder else None, self.learning)


class DamagedSettings(SleepviewerError):
    """Going on with the defaults unasked could score a night under other rules than the lab's."""


def settings_path() -> Path:
    return user_folder() / "settings.json"


def load_settings() -> Settings:
    try:
        return msgspec.json.decode(settings_path().read_bytes(), type=Settings)
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except ValueError as error:
        raise DamagedSettings(f"{settings_path()} is damaged ({error}); mend or remove it") from error


def save_settings(settings: Settings) -> None:
    user_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(settings_path(), msgspec.json.format(msgspec.json.encode(settings)))
