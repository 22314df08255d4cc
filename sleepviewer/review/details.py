"""Typed details are shared by a night's reviews: each keeps every change that it has seen."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import msgspec

from sleepviewer.analysis.studies import age_group_after
from sleepviewer.core import Patient, Recording, ReviewError, Scoring
from sleepviewer.core.details import (
    DETAIL_LABELS,
    DetailChange,
    StudyDetails,
    corrected_patient,
    details_of,
    merged_changes,
)
from sleepviewer.review.document import ReviewDocument
from sleepviewer.review.saved import saved_documents

CORRECTED_ELSEWHERE = "Details were corrected in another review after this one was signed"
_NAMING_FIELDS = ("name", "identifier", "referrer", "order_number")


def changes_in(documents: Iterable[ReviewDocument]) -> tuple[DetailChange, ...]:
    return merged_changes(*(document.detail_changes for document in documents))


def night_detail_changes(recording: Recording) -> tuple[DetailChange, ...]:
    """Return what has been typed in any of a night's saved reviews."""
    return changes_in(saved_documents(recording, skip_unreadable=True))


def corrected_recording(recording: Recording, documents: Sequence[ReviewDocument] | None = None) -> Recording:
    """Return a recording with the patient as typed. `documents` saves reading its reviews."""
    changes = night_detail_changes(recording) if documents is None else changes_in(documents)
    return recording.with_patient(corrected_patient(recording.patient, changes))


def with_night_details(scoring: Scoring, recording: Recording) -> Scoring:
    """Return a scoring with the latest details, and the rules that they pick. A signed one keeps its own."""
    documents = saved_documents(recording, skip_unreadable=True)
    header, changes = recording.patient, merged_changes(scoring.detail_changes, changes_in(documents))
    if not changes:
        return scoring
    if scoring.signature:
        # An export holds no details, so it takes those of the review that was signed.
        signed_at = scoring.signature.time.astimezone()
        signed = [each for each in documents if each.signed and each.signatures[-1].time == scoring.signature.time]
        earlier = tuple(change for change in changes if change.time <= signed_at)
        own = changes_in(signed) if signed else scoring.detail_changes or earlier
        notices = later_corrections(header, own, changes)
        return replace(scoring.with_details(header, own), notices=(*scoring.notices, *notices))
    corrected = scoring.with_details(header, changes)
    if not (scoring.age_group and scoring.rules):
        return corrected
    # Where its scorer's review has these rules, they were picked or chosen with that review's birth date in view.
    source = (scoring.scorer, scoring.age_group)
    seen = changes_in(each for each in documents if (each.scorer, each.entries.study.age_group) == source)
    before = corrected_patient(header, scoring.detail_changes or seen)
    age_group = age_group_after(scoring.age_group, before, corrected.patient, recording.start, scoring.rules)
    return replace(corrected, age_group=age_group)


def later_corrections(header: Patient, own: Sequence[DetailChange], night: Sequence[DetailChange]) -> tuple[str, ...]:
    """Return a notice where the night's details are no longer a scoring's own. It gives no value."""
    changes = merged_changes(own, night)
    signed, latest = details_of(header, own), details_of(header, changes)
    fields = [field for field in DETAIL_LABELS if getattr(signed, field) != getattr(latest, field)]
    if not fields:
        return ()
    last = [change for change in changes if change.field in fields][-1]
    labels = ", ".join(DETAIL_LABELS[field] for field in fields)
    return (
        f"{CORRECTED_ELSEWHERE} ({labels}; by {last.scorer} on {last.time:%Y-%m-%d}). "
        "It keeps its own until it is amended.",
    )


def new_changes(
    header: Patient, history: Sequence[DetailChange], typed: Mapping[str, object], scorer: str, now: dt.datetime
) -> list[DetailChange]:
    """Return a change for each typed field that differs from what stands."""
    try:
        details = msgspec.convert(msgspec.to_builtins(typed), StudyDetails)
        msgspec.json.encode(details)  # half of a surrogate pair could never be saved
    except (msgspec.ValidationError, TypeError, UnicodeError) as error:
        raise ReviewError(f"The details cannot be taken: {error}") from error
    if details.sex not in ("", "F", "M", "O"):
        raise ReviewError(f"{details.sex!r} is not a sex; use F, M, O for other, or leave it empty")
    wanted, standing = msgspec.to_builtins(details), msgspec.to_builtins(details_of(header, history))
    # Another workstation's clock may be ahead of this one's.
    time = max([now, *(change.time + dt.timedelta(microseconds=1) for change in history)])
    return [DetailChange(time, scorer, field, wanted[field]) for field in typed if wanted[field] != standing[field]]


def names_nobody(patient: Patient) -> bool:
    """Whether a report would bear neither a name nor an ID. What programs write in place of one is neither."""
    from sleepviewer.formats.scorings.patients import is_placeholder  # not for the first page

    return is_placeholder(patient.name) and is_placeholder(patient.identifier)


def typed_names(documents: Sequence[ReviewDocument]) -> Iterator[str]:
    """Yield what names the patient or the staff in a night's reviews, corrected slips included."""
    yield from (str(change.value) for change in changes_in(documents) if change.field in _NAMING_FIELDS)
    for document in documents:
        yield from {document.scorer, *(entry.scorer for entry in document.log)}
