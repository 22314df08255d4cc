"""How far a review has come."""

from typing import TYPE_CHECKING

from sleepviewer.core import BREATHING_EVENTS, Pass, Recording
from sleepviewer.review.document import ReviewDocument
from sleepviewer.review.precedence import holds_work
from sleepviewer.review.saved import saved_and_unreadable

if TYPE_CHECKING:
    from sleepviewer.formats.joining.placing import PlacedFile


def work_on_parts(recording: Recording) -> list[tuple["PlacedFile", ReviewDocument]]:
    """Return the reviews in which someone has scored a single file of a joined night."""
    from sleepviewer.formats.joining.samples import parts_of  # not for the first page

    return [
        (part, document)
        for part in parts_of(recording)
        if part.recording.channels
        for document in saved_and_unreadable(part.recording)[0]
        if holds_work(document)
    ]


def reviewed_counts(document: ReviewDocument) -> tuple[int, int]:
    """Return how many of the epochs between the lights are decided, and how many there are."""
    counted = document.entries.study.lights.epochs(document.recording.epoch_count)
    return sum(epoch in counted for epoch in document.decisions), len(counted)


def progress_of(document: ReviewDocument) -> str:
    if document.entries.study.type.is_staged:
        progress = "{} of {} epochs".format(*reviewed_counts(document))
    else:
        is_done = Pass.BREATHING in document.entries.completed
        decided = sum(event.type in BREATHING_EVENTS for event in document.events)
        progress = "home test, " + ("breathing complete" if is_done else f"breathing events decided: {decided}")
    return f"signed, {progress}" if document.signed else progress
