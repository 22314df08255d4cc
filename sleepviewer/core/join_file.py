"""The small file that stands for a night in several files, and lies beside them."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from sleepviewer.core.errors import FormatError
from sleepviewer.core.json_bytes import read_stored_json, stored_json

JOIN_SUFFIX = ".joined.json"
MAX_PARTS = 200
_MAX_BYTES = 2**18


class ListedPart(msgspec.Struct, frozen=True):
    file: Annotated[str, msgspec.Meta(pattern=r"^[^/\\\x00]+$")]  # a name in the same folder
    fingerprint: str


class JoinFile(msgspec.Struct, frozen=True):
    format: Literal["sleepviewer joined night"]
    version: Literal[1]
    parts: Annotated[tuple[ListedPart, ...], msgspec.Meta(min_length=2, max_length=MAX_PARTS)]
    clock_change: str = ""  # "yes" or "no", where a user said whether the recorder's clock was changed


def is_join(path: Path) -> bool:
    """Whether a path is named as a join is."""
    return path.name.lower().endswith(JOIN_SUFFIX)


def join_file_bytes(parts: Iterable[ListedPart], clock_change: str) -> bytes:
    """Return the content of a join."""
    content = JoinFile("sleepviewer joined night", 1, tuple(parts), clock_change)
    return msgspec.json.format(stored_json(content)) + b"\n"


def read_join_file(path: Path) -> JoinFile:
    """Return what a join lists, or raise `FormatError`."""
    try:
        if not path.is_file():
            raise FormatError(f"Cannot open {path}: there is no such file")
        with path.open("rb") as file:
            return read_stored_json(file.read(_MAX_BYTES), JoinFile)
    except (ValueError, RecursionError) as error:
        cause = f"it is damaged, or was made by a newer version ({error}); remove it and join the files again"
        raise FormatError(f"Cannot open {path.name}: {cause}") from None
    except OSError as error:
        raise FormatError(f"Cannot open {path}: {error.strerror}") from error


def part_paths(path: Path) -> list[Path]:
    """Return the files that a join lists. Any other file, and a damaged join, has none."""
    if is_join(path):
        with suppress(FormatError):
            return [path.parent / part.file for part in read_join_file(path).parts]
    return []


def with_parts(paths: Iterable[Path]) -> list[Path]:
    """Return the paths, and after each join its parts."""
    return [each for path in paths for each in (path, *part_paths(path))]


def without_joined_parts(paths: Iterable[Path]) -> list[Path]:
    """Return the paths without those that a join among them stands for, so that each night counts once."""
    given = list(paths)
    joined = {part for path in given for part in part_paths(path)}
    return [path for path in given if path not in joined]
