"""What the last visit to a worklist read. It names patients, so it lies in the login's own folder."""

import hashlib
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from sleepviewer import __version__
from sleepviewer.analysis.lab import Lab
from sleepviewer.core.files import replacing, user_folder
from sleepviewer.formats.channel_corrections import corrections_folder
from sleepviewer.review.listing.entry import WorklistEntry

_FORMAT = 3
_CHECKSUM_BYTES = 4
SETTLED_S = 2.0  # a file's time may tick this coarsely, so a second write this soon may not show in it


class Finding(Struct, frozen=True, array_like=True):
    """What a file turned out to be."""

    entry: WorklistEntry | None  # None for a scoring, or another file that is no recording
    stamp: bytes = b""  # of all the files that it was read from; empty where it must be read again
    digests: tuple[str, ...] = ()  # by which a review under another name would know the recording
    foreign_reviews: tuple[str, ...] = ()  # named after it, but perhaps made for another
    lacks_sample_digest: bool = False  # it is slow to read, and of no use while no review has lost its recording


class _Saved(Struct, array_like=True):
    circumstances: bytes
    findings: dict[bytes, Finding]


def stamp_of(files: list[os.DirEntry[str] | Path]) -> bytes:
    """Return what a change to any of the files would change. It is empty while that is not certain."""
    states: list[tuple[object, ...]] = []
    now = time.time()
    for file in files:
        try:
            status = file.stat()
        except OSError:
            states.append((file.name,))
            continue
        if abs(now - status.st_mtime) < SETTLED_S or abs(now - status.st_ctime) < SETTLED_S:
            return b""
        states.append((file.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
    return hashlib.blake2b(ascii(states).encode(), digest_size=12).digest()


def cache_path(folder: Path) -> Path:
    """Return where the findings under a folder are kept. The file's time is that of the last visit."""
    return user_folder() / "worklists" / hashlib.blake2b(os.fsencode(folder), digest_size=12).hexdigest()


class WorklistCache:
    def __init__(self, folder: Path, lab: Lab) -> None:
        self._path = cache_path(folder)
        self._circumstances = _circumstances(lab)
        self._saved = self._load()
        self._current: dict[bytes, Finding] = {}

    def get(self, path: str) -> Finding | None:
        """Return what was last found in a file. Its stamp tells whether that still holds."""
        key = os.fsencode(path)
        return self._current.get(key) or self._saved.get(key)

    def put(self, path: str, finding: Finding) -> None:
        """Keep a finding for the next visit."""
        self._current[os.fsencode(path)] = finding

    def save(self, *, is_complete: bool) -> None:
        """A complete visit forgets the files that are gone. Failing to save costs only time."""
        findings = self._current if is_complete else self._saved | self._current
        findings = {key: finding for key, finding in findings.items() if finding.stamp}
        with suppress(OSError, UnicodeError):
            if findings == self._saved and self._path.exists():
                os.utime(self._path)
                return
            content = msgspec.msgpack.encode(_Saved(self._circumstances, findings))
            user_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            with replacing(self._path) as scratch:
                scratch.touch(0o600)
                scratch.write_bytes(_checksum(content) + content)

    def _load(self) -> dict[bytes, Finding]:
        with suppress(OSError, ValueError, msgspec.DecodeError):
            whole = self._path.read_bytes()
            content = whole[_CHECKSUM_BYTES:]
            if whole.startswith(_checksum(content)):
                saved = msgspec.msgpack.decode(content, type=_Saved)
                if saved.circumstances == self._circumstances:
                    return saved.findings
        return {}


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


def _circumstances(lab: Lab) -> bytes:
    """Return what else a finding depends on: a corrected kind of channel can change the type of a study."""
    corrections = []
    with suppress(OSError):
        corrections = [(path.name, path.read_bytes()) for path in sorted(corrections_folder().glob("*.json"))]
    return hashlib.blake2b(ascii((_FORMAT, __version__, lab.rules, corrections)).encode(), digest_size=12).digest()
