"""Where the program's own files are, and how any file is written."""

import os
import re
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from sleepviewer.core.errors import SleepviewerError
from sleepviewer.core.join_file import with_parts
from sleepviewer.core.leftovers import note_scratch
from sleepviewer.core.permissions import Sources, share_like

_PACKAGE = Path(__file__).parents[1]
# In a checkout the resources lie beside the package; a wheel has them inside it.
RESOURCES = _PACKAGE.parent / "resources" if (_PACKAGE.parent / "pyproject.toml").exists() else _PACKAGE / "resources"
# Windows replaces no file that anyone, even a virus scanner, is reading.
_READER_WAITS_S = (0.01, 0.02, 0.05, 0.1, 0.2)
_DEVICE_NAME = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]", re.IGNORECASE)


def user_folder() -> Path:
    """Return the folder for this user's settings, logs, and reviews of read-only recordings. It may not exist yet."""
    return Path(os.environ.get("SLEEPVIEWER_HOME") or platformdirs.user_data_dir("sleepviewer", appauthor=False))


@contextmanager
def replacing(path: Path, like: Sources | None = None, waits_s: Iterable[float] = _READER_WAITS_S) -> Iterator[Path]:
    """Yield a scratch path to write to. It takes the place of `path` whole, or not at all.

    What tells of a patient names its source in `like`, and is then as readable as that, and no more.
    """
    scratch = path.with_name(f"{_scratch_prefix(path)}{os.urandom(4).hex()}.part")
    note_scratch(scratch)
    try:
        if like is not None:
            scratch.touch(0o600)
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        if like is not None:
            share_like(scratch, like)
        _replace_past_readers(scratch, path, waits_s)
    except OSError as error:
        if error.filename in (None, str(scratch)):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


def _replace_past_readers(scratch: Path, path: Path, waits_s: Iterable[float]) -> None:
    for wait_s in waits_s:
        with suppress(PermissionError):
            scratch.replace(path)
            return
        time.sleep(wait_s)
    try:
        scratch.replace(path)
    except PermissionError as error:
        if path.is_file():
            error.strerror = f"{error.strerror}; it may be open in another program"
        raise


def remove_scratch_files(path: Path) -> None:
    """Remove what killed programs left of their writes to `path`. Only the holder of its lock may call this."""
    for scratch in path.parent.glob(f"{_scratch_prefix(path)}*.part"):
        scratch.unlink(missing_ok=True)


def _scratch_prefix(path: Path) -> str:
    return f".{zlib.crc32(os.fsencode(path.name)):08x}-"


def write_atomically(
    path: Path, content: bytes, like: Sources | None = None, waits_s: Iterable[float] = _READER_WAITS_S
) -> None:
    with replacing(path, like, waits_s) as scratch:
        scratch.write_bytes(content)


def refuse_to_overwrite(output: Path, inputs: Iterable[Path | None]) -> None:
    """Raise if writing `output` would replace one of the inputs, under any name."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in with_parts(filter(None, inputs))):
        raise SleepviewerError(f"{output} is an input and is never written over; choose another name")


def file_name_part(text: str) -> str:
    """Return a user's text as it can stand in a file name on every system."""
    return re.sub(r"[^\w-]+", "_", text).strip("_")[:48]


def is_device_name(name: str) -> bool:
    """Whether Windows takes a file name for a device, as it does aux.json."""
    return bool(_DEVICE_NAME.fullmatch(name.partition(".")[0]))
