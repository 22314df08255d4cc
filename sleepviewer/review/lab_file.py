"""The file of settings in a lab's folder: its version, its backup, and paths that hold wherever it is mounted."""

import codecs
import datetime as dt
import hashlib
from pathlib import Path
from typing import Any

import msgspec

from sleepviewer.core import SleepviewerError
from sleepviewer.core.json_bytes import read_stored_json, stored_json
from sleepviewer.core.lab_folder import (
    LAB_FILE,
    LabFolderError,
    VersionedFile,
    make_folder_for_colleagues,
    one_writer,
    unreachable,
    write_for_colleagues,
)

LAB_FILE_VERSION = 1
BACKUP_FILE = "sleepviewer-lab.backup.json"
_PATH_FIELDS = ("model_folder", "outbox_folder")


class _LabFile(VersionedFile):
    settings: dict[str, Any]


class NewerLabFile(LabFolderError):
    """The lab's file may hold rules that this version would not apply."""


def damaged(folder: Path, cause: object) -> LabFolderError:
    """Return the error for a lab's file that is there, and cannot be understood."""
    return LabFolderError(f"The lab's settings are damaged: {folder / LAB_FILE} ({cause})", folder)


def read_lab_file(folder: Path) -> dict[str, Any]:
    """Return the lab's settings by name, with the paths as this workstation sees them."""
    fields = _stored_fields(folder)
    paths = {name: fields[name] for name in _PATH_FIELDS if fields.get(name) and isinstance(fields[name], str)}
    return fields | {name: str(folder / path) for name, path in paths.items()}


def write_lab_file(folder: Path, fields: dict[str, Any]) -> None:
    """Write the lab's settings and their backup. The caller holds the folder's lock."""
    stored = _stored_fields(folder) if (folder / LAB_FILE).exists() else {}
    paths = {name: _portable(Path(fields[name]), folder, stored.get(name, "")) for name in _PATH_FIELDS if fields[name]}
    content = msgspec.json.format(stored_json(_LabFile(LAB_FILE_VERSION, fields | paths)))
    write_for_colleagues(folder / LAB_FILE, content)
    write_for_colleagues(folder / BACKUP_FILE, content)


def has_backup(folder: Path) -> bool:
    """Whether `restore_backup` has something to restore."""
    try:
        return (folder / BACKUP_FILE).is_file()
    except OSError:
        return False


def restore_backup(folder: Path) -> None:
    """Put back the settings as Sleepviewer last saved them. The damaged file is kept under another name."""
    if not has_backup(folder):
        raise SleepviewerError(f"There is no {BACKUP_FILE} in {folder} to restore")
    with one_writer(folder):
        content, path = (folder / BACKUP_FILE).read_bytes(), folder / LAB_FILE
        if path.exists():
            path.rename(path.with_suffix(f".damaged-{dt.datetime.now():%Y%m%d-%H%M%S}"))
        write_for_colleagues(path, content)


def shared_model(model: Path, folder: Path) -> Path:
    """Return a model's place in the lab's folder. One that lies elsewhere is copied, or colleagues would lack it."""
    from sleepviewer.models.bundles import MANIFEST, WEIGHTS  # not for the first page

    if _is_inside(model, folder):
        return model
    if not model.is_dir():
        raise SleepviewerError(f"There is no model folder {model}")
    # A breathing model lies in a folder within the staging model's.
    manifests = [*model.glob(MANIFEST), *sorted(model.glob(f"*/{MANIFEST}"))]
    if not manifests:
        raise SleepviewerError(f"{model} holds no model")
    # A manifest has the checksum of its weights, so a model that is trained again gets a folder of its own.
    digest = hashlib.sha256(b"".join(manifest.read_bytes() for manifest in manifests)).hexdigest()
    copy = make_folder_for_colleagues(make_folder_for_colleagues(folder / "models") / f"{model.name}-{digest[:8]}")
    for manifest in manifests:
        bundle = make_folder_for_colleagues(copy / manifest.parent.relative_to(model))
        for name in (WEIGHTS, MANIFEST):
            write_for_colleagues(bundle / name, manifest.with_name(name).read_bytes())
    return copy


def _stored_fields(folder: Path) -> dict[str, Any]:
    try:
        content = (folder / LAB_FILE).read_bytes().removeprefix(codecs.BOM_UTF8)  # as Notepad saves it
        if msgspec.json.decode(content, type=VersionedFile).version > LAB_FILE_VERSION:
            raise NewerLabFile(f"{folder / LAB_FILE} was written by a newer Sleepviewer; update this one", folder)
        return read_stored_json(content, _LabFile).settings
    except OSError as error:
        raise unreachable(folder, error) from error
    except (ValueError, RecursionError) as error:
        raise damaged(folder, error) from error


def _is_inside(path: Path, folder: Path) -> bool:
    return path.is_relative_to(folder) or path.resolve().is_relative_to(folder.resolve())


def _portable(path: Path, folder: Path, stored: str) -> str:
    if stored and folder / stored == path:
        return stored  # it may be spelt for another system than this one
    for inner, outer in ((path, folder), (path.resolve(), folder.resolve())):
        if inner.is_relative_to(outer):
            return inner.relative_to(outer).as_posix()
    return str(path)
