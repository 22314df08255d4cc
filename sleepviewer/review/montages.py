"""Montages on disk: the named ones that a lab shares, and the one that each scorer last used."""

import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from sleepviewer.core import FormatError, Recording
from sleepviewer.core.files import user_folder, write_atomically
from sleepviewer.core.montage import Montage, standard_montage

MONTAGE_SUFFIX = ".montage.json"
_MAX_FILE_BYTES = 2**20


def montage_folder() -> Path:
    return user_folder() / "montages"


def named_montages() -> dict[str, Path]:
    return {
        path.name.removesuffix(MONTAGE_SUFFIX): path for path in sorted(montage_folder().glob(f"*{MONTAGE_SUFFIX}"))
    }


def read_montage(path: Path) -> Montage:
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise FormatError(f"{path.name} is over 1 MiB, which no montage is")
    try:
        return msgspec.json.decode(path.read_bytes(), type=Montage)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{path.name} is not a montage: {error}") from error


def write_montage(montage: Montage, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, msgspec.json.format(msgspec.json.encode(montage)))


def last_montage(recording: Recording, scorer: str) -> Montage:
    """Return what the scorer last used for nights with these channels, or else the standard montage."""
    with suppress(OSError, FormatError):
        return read_montage(_last_path(recording, scorer))
    return standard_montage(recording.channels)


def remember_montage(montage: Montage, recording: Recording, scorer: str) -> None:
    with suppress(OSError):
        write_montage(montage, _last_path(recording, scorer))


def _last_path(recording: Recording, scorer: str) -> Path:
    key = msgspec.json.encode([scorer.casefold(), [(each.label, each.kind, each.unit) for each in recording.channels]])
    return user_folder() / "displays" / f"{zlib.crc32(key):08x}{MONTAGE_SUFFIX}"
