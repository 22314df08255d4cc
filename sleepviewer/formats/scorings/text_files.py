"""Text files, within the limits of a scoring's size."""

import math
from pathlib import Path

from sleepviewer.core import FormatError
from sleepviewer.formats.scorings.rows import check_row_count

MAX_MEGABYTES = 32
MAX_CELLS = 3_000_000


def read_limited(path: Path) -> bytes:
    with path.open("rb") as file:
        if (size := path.stat().st_size) > MAX_MEGABYTES * 2**20:
            raise FormatError(f"it has {size // 2**20} MB, and a scoring in text may have {MAX_MEGABYTES} MB")
        return file.read(size + 1)


def decoded(content: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, preemptive_behaviour=False
    )
    # A comment may hold anything, so valid UTF-8 counts however unlikely it looks.
    match = min(matches, key=lambda found: found.encoding != "utf_8", default=None)
    if match is None:
        raise FormatError("it is neither EDF+ nor text; save it as UTF-8")
    # NULs are padding, or UTF-16 that lacks its mark. DOS ends a file with Ctrl-Z.
    return str(match).replace("\0", "").strip("\ufeff\x1a")


def read_text(path: Path) -> str:
    return decoded(read_limited(path))


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise FormatError(f"it has {count:,} cells, and a scoring may have {MAX_CELLS:,}")


def lines_of(text: str) -> list[str]:
    check_row_count(max(text.count("\n"), text.count("\r")))
    check_cell_count(max(map(text.count, "\t;,| ")))
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
