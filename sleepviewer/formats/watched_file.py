"""A recording's file, which may be cut short, replaced or taken away while it is open."""

import hashlib
import io
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sleepviewer.core import FormatError

_PROBES = 16
_PROBE_BYTES = 8192
# A file's time ticks coarsely, so a second write this soon after the first may not show in it.
_CLOCK_TICK_S = 0.05


class WatchedFile:
    """Lends the file out only while the bytes from `start` to `stop` are still those that were opened.

    It holds no handle, so it pickles, serves several threads, and outlives a network share that drops and returns.
    """

    def __init__(self, path: Path, file: io.FileIO, start: int, stop: int) -> None:
        self.path = path.absolute()
        self._start, self._stop = start, stop
        self._trusted_state = _state(os.fstat(file.fileno()))
        self.digest = self._probe(file)

    def check(self) -> None:
        """Raise if the file is no longer the one that was opened."""
        try:
            if self._is_trusted(self.path.stat()):
                return
        except OSError as error:
            raise self._unreadable(error) from error
        with self.opened():
            pass

    @contextmanager
    def opened(self) -> Iterator[io.FileIO]:
        try:
            with io.FileIO(self.path) as file:
                self._verify(file)
                yield file
                self._verify(file)
        except OSError as error:
            raise self._unreadable(error) from error

    def fill(self, buffer: memoryview, file: io.FileIO, position: int) -> None:
        file.seek(position)
        done = file.readinto(buffer) or 0
        while done < len(buffer):
            if not (count := file.readinto(buffer[done:])):
                raise self._changed("cut short")
            done += count

    def _is_trusted(self, status: os.stat_result) -> bool:
        return self._trusted_state == (status.st_ino, status.st_size, status.st_mtime_ns)

    def _verify(self, file: io.FileIO) -> None:
        status = os.fstat(file.fileno())
        if self._is_trusted(status):
            return
        if status.st_size < self._stop:
            raise self._changed("cut short or replaced")
        if self._probe(file) != self.digest:
            raise self._changed("replaced")
        self._trusted_state = _state(status)

    def _probe(self, file: io.FileIO) -> bytes:
        """Hash a few stretches spread over the data, which costs the same for a file of any size."""
        digest = hashlib.blake2b(digest_size=16)
        length = min(_PROBE_BYTES, self._stop - self._start)
        for probe in range(_PROBES):
            file.seek(self._start + (self._stop - self._start - length) * probe // (_PROBES - 1))
            digest.update(file.read(length))
        return digest.digest()

    def _changed(self, how: str) -> FormatError:
        return FormatError(f"{self.path.name} was {how} while it was open; put the original back, or open it anew")

    def _unreadable(self, error: OSError) -> FormatError:
        return FormatError(f"{self.path.name} can no longer be read ({error.strerror}); put it back or reconnect it")


def fingerprint(watched: WatchedFile, layout: object) -> str:
    """Return what tells a night from any other: its samples and their layout, but not its name or its patient's."""
    return hashlib.blake2b(watched.digest + ascii(layout).encode(), digest_size=16).hexdigest()


def _state(status: os.stat_result) -> tuple[int, int, int] | None:
    """Return what any later write would change, or None where that is not certain yet."""
    if abs(time.time() - status.st_mtime) < _CLOCK_TICK_S:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
