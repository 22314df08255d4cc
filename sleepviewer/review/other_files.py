"""What else belongs to the night of an open recording."""

from pathlib import Path
from typing import NamedTuple

from sleepviewer.core import SILENT, Monitor, Recording
from sleepviewer.formats.joining.finding import further_parts, join_holding
from sleepviewer.formats.joining.placing import PlacedFile
from sleepviewer.review.document import ReviewDocument
from sleepviewer.review.progress import work_on_parts


class OtherFiles(NamedTuple):
    whole: Path | None  # the join that the recording is a part of
    proposed: list[PlacedFile]  # all that a new or larger join would hold
    work_on_parts: list[tuple[PlacedFile, ReviewDocument]]


def other_files_of(recording: Recording, monitor: Monitor = SILENT) -> OtherFiles:
    """Look through the recording's folder, which takes a while where that is large."""
    whole = join_holding(recording.path)
    return OtherFiles(whole, [] if whole else further_parts(recording, monitor), work_on_parts(recording))
