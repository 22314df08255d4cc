"""Which of a night's reviews counts: for reports and exports, the worklist, and the patient's later studies."""

from collections.abc import Iterable

from sleepviewer.core import NIGHT_NOTES
from sleepviewer.review.document import ReviewDocument


def holds_work(document: ReviewDocument) -> bool:
    """Whether a person has scored anything, beyond the notes that the recording came with."""
    own_events = any(event.type not in NIGHT_NOTES for event in document.events)
    return bool(document.decisions or own_events or document.signatures or document.entries.completed)


def in_precedence(documents: Iterable[ReviewDocument]) -> list[ReviewDocument]:
    """Return the reviews of different scorers, the one that counts first. Of equals it is the last one changed."""
    return sorted(documents, key=lambda document: (_rank(document), document.changed), reverse=True)


def _rank(document: ReviewDocument) -> tuple[bool, ...]:
    """One that is being amended was the night's signed review, and will be again. A blind one is an exercise."""
    was_signed = bool(document.signatures)
    return (
        bool(document.countersignature),
        document.signed and not document.blind,
        was_signed and not document.blind,
        document.signed,
        was_signed,
        holds_work(document),
        holds_work(document) or document.prediction is not None,
    )
