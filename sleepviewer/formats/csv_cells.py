"""CSV that a spreadsheet shows as it was meant."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet runs a cell that starts like this. Apostrophes count too, so that the guard can be taken off again.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@])")
_NUMBER = re.compile(r"-\d+(\.\d+)?", re.ASCII)


def guarded(text: str) -> str:
    """Return text that no spreadsheet takes for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(cell: str) -> str:
    """Undo `guarded`."""
    return cell[1:] if cell.startswith("'") and guarded(cell[1:]) == cell else cell


def csv_bytes(header: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    """Return UTF-8 with commas, whose first line is the header. None and NaN are empty cells."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode(errors="replace")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return guarded(value)
    return None if value != value else value  # only NaN differs from itself, in every kind of float
