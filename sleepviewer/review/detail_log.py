"""The typed details as lines of a review's log. The stored log says only that they changed."""

import datetime as dt
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import msgspec

from sleepviewer.core.details import DETAIL_LABELS, FREE_TEXT_FIELDS, DetailChange, details_of
from sleepviewer.review.document import LogEntry, ReviewDocument
from sleepviewer.review.typed_values import value_text

CHANGED_DETAILS = "Changed the details"
_LONGEST_PAUSE = dt.timedelta(minutes=1)


def log_with_details(document: ReviewDocument) -> list[LogEntry]:
    """Return a review's log, with the old and the new value of each detail. A blind review's has none."""
    entries = [entry for entry in document.log if entry.text != CHANGED_DETAILS]
    values = msgspec.to_builtins(details_of(document.recording.patient, ()))
    for change in () if document.blind else document.detail_changes:
        text = f"{DETAIL_LABELS[change.field]}: {_quoted(change.value)}, was {_quoted(values[change.field])}"
        values[change.field] = change.value
        time = change.time.astimezone()
        place = sum(entry.time.astimezone() <= time for entry in entries)
        entries.insert(place, LogEntry(time, change.scorer, text))
    return entries


def without_unfinished(changes: Sequence[DetailChange]) -> Iterator[DetailChange]:
    """A field is saved as it is typed. Only where the typing ended is it a change."""
    for change, following in zip_longest(changes, changes[1:]):
        goes_on = following and (following.field, following.scorer) == (change.field, change.scorer)
        if not (goes_on and _is_begun(change, following) and following.time - change.time < _LONGEST_PAUSE):
            yield change


def _is_begun(change: DetailChange, following: DetailChange) -> bool:
    """Whether a value is only the beginning of the next. A slip that was put right stays in the log."""
    return change.field in FREE_TEXT_FIELDS or str(following.value).startswith(value_text(change.value))


def _quoted(value: object) -> str:
    if value in ("", None):
        return "empty"
    return f"{value:g}" if isinstance(value, int | float) else f"“{value}”"
