"""The review files in a folder, by name and by digest."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

REVIEW_SUFFIX = ".review.json"
_HEAD_BYTES = 512  # the fingerprint and the first mark lie within these, also in a file that an editor has indented
_DIGEST = re.compile(rb'"([0-9a-f]{32})"')
_SETTLED_S = 3  # a folder's time ticks coarsely, so a change this soon after another may not show in it


class FileIndex:
    def __init__(self, entries: Iterable[os.DirEntry[str]] = (), *, read_digests: bool = True) -> None:
        self._by_folder: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_digest: dict[str, list[str]] = defaultdict(list)
        for entry in entries:
            if entry.name.endswith(REVIEW_SUFFIX):
                self._by_name[recording_name(entry.name)].append(entry.path)
                self._by_folder[Path(entry.path).parent.name].append(entry.path)
                for digest in digests_in(entry) if read_digests else ():
                    self._by_digest[digest].append(entry.path)

    def __bool__(self) -> bool:
        return bool(self._by_name)

    def named_after(self, recording_file: str) -> list[Path]:
        return sorted(map(Path, self._by_name.get(recording_file, ())))

    def in_folders(self, names: Iterable[str]) -> list[Path]:
        return sorted(Path(path) for name in names for path in self._by_folder.get(name, ()))

    def with_any_of(self, digests: Iterable[str]) -> list[Path]:
        return sorted({Path(path) for digest in digests for path in self._by_digest.get(digest, ())})


def recording_name(review_file: str) -> str:
    """Return the name of the recording that a review file is named after."""
    return review_file.rsplit(".", 3)[0]


def digests_in(review: os.DirEntry[str]) -> frozenset[str]:
    """Return the digests by which a review knows its recording; none where the file cannot be read."""
    with suppress(OSError):
        status = review.stat()
        if review.is_file():
            return _head(review.path, (status.st_mtime_ns, status.st_size, status.st_ino))
    return frozenset()


def index_of(folder: Path, *, in_subfolders: bool = False) -> FileIndex:
    """Return the review files in a folder, or one level below. It is read again once the folder's time has changed."""
    try:
        changed_ns = folder.stat().st_mtime_ns
    except OSError:
        return FileIndex()
    if abs(time.time() - changed_ns / 1e9) > _SETTLED_S:
        return _remembered_index(folder, in_subfolders, changed_ns)
    return _read_index(folder, in_subfolders)


@lru_cache(maxsize=4)
def _remembered_index(folder: Path, in_subfolders: bool, changed_ns: int) -> FileIndex:
    return _read_index(folder, in_subfolders)


def _read_index(folder: Path, in_subfolders: bool) -> FileIndex:
    entries = _entries(str(folder))
    return FileIndex((inner for outer in entries for inner in _entries(outer.path)) if in_subfolders else entries)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return list(entries)
    return []


@lru_cache(maxsize=20_000)
def _head(path: str, stamp: object) -> frozenset[str]:
    """Return the digests at the top of a file. On a network share, opening one costs far more than listing it."""
    with Path(path).open("rb") as file:
        return frozenset(digest.decode() for digest in _DIGEST.findall(file.read(_HEAD_BYTES)))
