"""Write a report in the format that its name ends in."""

from collections.abc import Callable, Mapping
from pathlib import Path

from sleepviewer.core import FormatError
from sleepviewer.core.files import write_atomically
from sleepviewer.core.permissions import Sources
from sleepviewer.formats.scorings.sparing import refuse_to_replace_scoring
from sleepviewer.report.formats import REPORT_FORMATS, Report, ending_of
from sleepviewer.report.layout.document import Document


def check_report_path(path: Path, formats: Mapping[str, object] = REPORT_FORMATS) -> None:
    """Refuse before the work what could not be written after it."""
    ending = ending_of(path, formats)
    if path.name.lower().endswith(".review.json"):
        raise FormatError(f"{path.name} is the name of a saved review; choose another for the report")
    if not path.parent.is_dir():
        raise FormatError(f"there is no folder {path.parent} to write {path.name} in")
    if ending.endswith(".json"):
        refuse_to_replace_scoring(path)


def write_as(path: Path, fields: Mapping[str, object], compose: Callable[[], Document], like: Sources) -> None:
    """Write `fields` as JSON, or else the composed pages, for the readers of the files in `like`."""
    write_atomically(path, REPORT_FORMATS[ending_of(path, REPORT_FORMATS)].content(Report(fields, compose)), like)
