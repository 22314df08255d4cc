"""What a worker process leaves when it is killed. It cannot tidy up itself, so the process that started it does."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LIST = "scratch-paths"
_worker_folder: Path | None = None  # set in a worker only


def new_worker_folder() -> Path:
    """Name a folder for a worker's `working_in`, and for `clear_leftovers` once that worker has ended."""
    return Path(tempfile.gettempdir()) / f"sleepviewer-{os.urandom(8).hex()}"


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Keep this process's temporary files in a private folder, with a list of its scratch files elsewhere."""
    global _worker_folder
    with suppress(OSError):  # most work needs no temporary file
        folder.mkdir(mode=0o700)
        _worker_folder, tempfile.tempdir = folder, str(folder)
    try:
        yield
    finally:
        _worker_folder = tempfile.tempdir = None
        clear_leftovers(folder)


def note_scratch(path: Path) -> None:
    """Have a file or folder removed if this process is a worker and is killed."""
    if _worker_folder:
        with suppress(OSError), (_worker_folder / _LIST).open("ab") as noted:
            noted.write(os.fsencode(path.absolute()) + b"\0")


def clear_leftovers(folder: Path) -> None:
    """Remove a worker's folder, and the scratch files that it has noted."""
    with suppress(OSError):
        # What follows the last separator is empty, or a path that was cut short.
        for name in (folder / _LIST).read_bytes().split(b"\0")[:-1]:
            _remove(Path(os.fsdecode(name)))
    _remove(folder)


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()
