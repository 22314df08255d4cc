"""Typed details are shared by a night's reviews: each keeps every change that it has seen."""

import datetime as dt
from collections.abc import Mapping, Sequence

import msgspec

from sleepviewer.core import Patient, Recording, ReviewError
from sleepviewer.core.details import DetailChange, StudyDetails, details_of, merged_changes
from sleepviewer.review.saved import saved_documents


def night_detail_changes(recording: Recording) -> tuple[DetailChange, ...]:
    """Return what has been typed in any of a night's saved reviews."""
    return merged_changes(*(document.detail_changes for document in saved_documents(recording, skip_unreadable=True)))


def new_changes(
    header: Patient, history: Sequence[DetailChange], typed: Mapping[str, object], scorer: str, now: dt.datetime
) -> list[DetailChange]:
    """Return a change for each typed field that differs from what stands."""
    try:
        wanted = msgspec.to_builtins(msgspec.convert(msgspec.to_builtins(typed), StudyDetails))
    except (msgspec.ValidationError, TypeError) as error:
        raise ReviewError(f"The details cannot be taken: {error}") from error
    standing = msgspec.to_builtins(details_of(header, history))
    # Another workstation's clock may be ahead of this one's.
    time = max([now, *(change.time + dt.timedelta(microseconds=1) for change in history)])
    return [DetailChange(time, scorer, field, wanted[field]) for field in typed if wanted[field] != standing[field]]
