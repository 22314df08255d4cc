"""The folder that a lab's workstations share their settings in, and how files are written there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from sleepviewer.core.errors import SleepviewerError
from sleepviewer.core.files import user_folder, write_atomically
from sleepviewer.core.permissions import share_like

LAB_FILE = "sleepviewer-lab.json"
_LOCK_FILE = ".sleepviewer.lock"
_LOCK_WAIT_S = 5


class VersionedFile(Struct):
    """What is read of a file of settings before the rest, which a newer version may have changed."""

    version: int


class LabFolderError(SleepviewerError):
    """The lab's settings cannot be read. Going on with others unasked could count a night differently."""

    def __init__(self, message: str, folder: Path | None = None) -> None:
        super().__init__(message)
        self.folder = folder


def named_lab_folder() -> Path | None:
    """Return the lab's folder that this login has joined, reachable or not."""
    try:
        name = _name_path().read_text("utf-8-sig").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError:
        name = ""
    if not name.isprintable() or not Path(name).is_absolute():
        raise LabFolderError(f"{_name_path()} does not name the lab's folder; join it again")
    return Path(name)


def name_lab_folder(folder: Path | None) -> None:
    """Remember the lab's folder for this login, or with None forget it."""
    if folder:
        make_user_folder()
        write_atomically(_name_path(), f"{folder.absolute()}\n".encode())
    else:
        _name_path().unlink(missing_ok=True)


def lab_folder() -> Path | None:
    """Return the lab's folder, or None for a login on its own. Raise if it cannot be reached."""
    folder = named_lab_folder()
    if folder:
        try:
            (folder / LAB_FILE).stat()  # an unmounted share leaves an empty folder
        except OSError as error:
            raise unreachable(folder, error) from error
    return folder


def unreachable(folder: Path, error: OSError) -> LabFolderError:
    """Return the error for a lab's file that the system does not hand over."""
    return LabFolderError(f"The lab's settings cannot be reached: {folder / LAB_FILE} ({error.strerror})", folder)


def make_user_folder() -> Path:
    """Return this login's folder, made private if it is new."""
    user_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return user_folder()


@contextmanager
def one_writer(folder: Path) -> Iterator[None]:
    """Keep other programs from changing the settings in a folder between a read and its write."""
    from filelock import Timeout

    from sleepviewer.core.locks import take_lock

    try:
        lock = take_lock(folder / _LOCK_FILE, _LOCK_WAIT_S)
    except Timeout as error:
        raise SleepviewerError(f"Another workstation is saving settings in {folder}; try again") from error
    try:
        yield
    finally:
        lock.release()


def write_for_colleagues(path: Path, content: bytes) -> None:
    """Write a file that all may read who may read its folder, whatever this login's umask is."""
    write_atomically(path, content, path.parent)


def make_folder_for_colleagues(folder: Path) -> Path:
    """Make a folder that is as open as the one around it."""
    with suppress(FileExistsError):
        folder.mkdir()
        share_like(folder, folder.parent)
        with suppress(OSError):  # some shares have no modes
            shutil.copymode(folder.parent, folder)
    return folder


def _name_path() -> Path:
    return user_folder() / "lab-folder.txt"
