"""Montages on disk: the named ones that a lab shares, and the one that each scorer last used."""

import filecmp
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from sleepviewer.core import FormatError, Recording
from sleepviewer.core.files import user_folder
from sleepviewer.core.lab_folder import (
    lab_folder,
    make_folder_for_colleagues,
    make_user_folder,
    named_lab_folder,
    write_for_colleagues,
)
from sleepviewer.core.montage import Montage, standard_montage

MONTAGE_SUFFIX = ".montage.json"
MONTAGES = "montages"
_MAX_FILE_BYTES = 2**20


def montage_folder() -> Path:
    """Return the folder that montages are saved in: the lab's, or else this login's."""
    return make_folder_for_colleagues((lab_folder() or make_user_folder()) / MONTAGES)


def named_montages() -> dict[str, Path]:
    """Return the lab's montages, then those of this login that the lab lacks."""
    folder = named_lab_folder()
    if not folder:
        return own_montages()
    shared = _montages_in(folder)
    own = {
        f"{name} (own)": path
        for name, path in own_montages().items()
        if name not in shared or not filecmp.cmp(path, shared[name], shallow=False)
    }
    return shared | own


def own_montages() -> dict[str, Path]:
    """Return the montages in this login's folder, by name."""
    return _montages_in(user_folder())


def read_montage(path: Path) -> Montage:
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise FormatError(f"{path.name} is over 1 MiB, which no montage is")
    try:
        return msgspec.json.decode(path.read_bytes(), type=Montage)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{path.name} is not a montage: {error}") from error


def write_montage(montage: Montage, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_for_colleagues(path, msgspec.json.format(msgspec.json.encode(montage)))


def last_montage(recording: Recording, scorer: str) -> Montage:
    """Return what the scorer last used for nights with these channels, or else the standard montage."""
    with suppress(OSError, FormatError):
        return read_montage(_last_path(recording, scorer))
    return standard_montage(recording.channels)


def remember_montage(montage: Montage, recording: Recording, scorer: str) -> None:
    with suppress(OSError):
        write_montage(montage, _last_path(recording, scorer))


def last_wave_marks(scorer: str) -> bool:
    """Tell whether a scorer last had the waves marked on the page."""
    with suppress(OSError):
        return _wave_marks_path(scorer).read_bytes() == b"true"
    return False


def remember_wave_marks(scorer: str, *, shown: bool) -> None:
    """Keep a scorer's choice, for all recordings."""
    path = _wave_marks_path(scorer)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.encode(shown))


def _wave_marks_path(scorer: str) -> Path:
    return user_folder() / "displays" / f"{zlib.crc32(msgspec.json.encode(scorer.casefold())):08x}.waves.json"


def _montages_in(folder: Path) -> dict[str, Path]:
    paths = sorted((folder / MONTAGES).glob(f"*{MONTAGE_SUFFIX}"))
    return {path.name.removesuffix(MONTAGE_SUFFIX): path for path in paths}


def _last_path(recording: Recording, scorer: str) -> Path:
    key = msgspec.json.encode([scorer.casefold(), [(each.label, each.kind, each.unit) for each in recording.channels]])
    return user_folder() / "displays" / f"{zlib.crc32(key):08x}{MONTAGE_SUFFIX}"
