"""Joining a lab's folder, founding one, and leaving it."""

from pathlib import Path

from sleepviewer.core import SleepviewerError
from sleepviewer.core.lab_folder import (
    LAB_FILE,
    LabFolderError,
    make_folder_for_colleagues,
    name_lab_folder,
    one_writer,
    write_for_colleagues,
)
from sleepviewer.formats.scorings.saved_layouts import LAYOUTS_FILE, own_layouts_path
from sleepviewer.review.lab_file import NewerLabFile, has_backup, restore_backup
from sleepviewer.review.montages import MONTAGES, own_montages
from sleepviewer.review.settings import own_settings, with_lab_settings, write_lab_settings


class EmptyLabFolder(SleepviewerError):
    """The folder has no settings yet. This workstation's become the lab's only if its user says so."""


def join_lab(folder: Path) -> None:
    """Take the lab's settings from this folder from now on. The login's own stay as they are, unused."""
    if not folder.is_dir():
        raise SleepviewerError(f"There is no folder {folder}")
    if not _has_settings(folder):
        raise EmptyLabFolder(f"{folder} holds no lab's settings yet")
    with_lab_settings(own_settings(), folder)  # they must be readable
    name_lab_folder(folder)


def found_lab(folder: Path) -> None:
    """Make this login's settings, montages and layouts those of a lab's folder that has none, and join it."""
    folder = folder.absolute()
    if not folder.is_dir():
        raise SleepviewerError(f"There is no folder {folder}")
    with one_writer(folder):
        if _has_settings(folder):
            raise SleepviewerError(f"{folder} already holds a lab's settings, which are left as they are; join it")
        montages = make_folder_for_colleagues(folder / MONTAGES)
        copies = {path: montages / path.name for path in own_montages().values()}
        copies[own_layouts_path()] = folder / LAYOUTS_FILE
        for source, copy in copies.items():
            if source.exists() and not copy.exists():
                write_for_colleagues(copy, source.read_bytes())
        write_lab_settings(own_settings(), folder)
    name_lab_folder(folder)


def leave_lab() -> None:
    """Go back to this login's own settings, as they were before it joined."""
    name_lab_folder(None)


def can_restore(error: LabFolderError) -> bool:
    """Whether the folder's backup may take the place of the file that failed."""
    return error.folder is not None and not isinstance(error, NewerLabFile) and has_backup(error.folder)


def restore_lab(folder: Path) -> None:
    """Replace a lab's damaged or deleted file by its backup. A sound or a newer one is left alone."""
    try:
        with_lab_settings(own_settings(), folder)
    except NewerLabFile:
        raise
    except LabFolderError:
        restore_backup(folder)


def _has_settings(folder: Path) -> bool:
    return (folder / LAB_FILE).exists() or has_backup(folder)
