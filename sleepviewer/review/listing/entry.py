"""One study as the worklist shows it, read from its recording and its reviews."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from sleepviewer.analysis.lab import Lab
from sleepviewer.analysis.studies import expected_type
from sleepviewer.analysis.summaries import summary_of
from sleepviewer.core import Patient, Recording, Start, StudyType
from sleepviewer.core.details import corrected_patient
from sleepviewer.core.errors import describe
from sleepviewer.core.summary import StudySummary
from sleepviewer.review.details import changes_in
from sleepviewer.review.document import ReviewDocument
from sleepviewer.review.precedence import holds_work
from sleepviewer.review.progress import progress_of, work_on_parts
from sleepviewer.review.saved import saved_and_unreadable


class State(StrEnum):
    """From the least far to the furthest."""

    UNREADABLE = "cannot be opened"
    DAMAGED = "review unreadable"
    NEW = "new"
    STAGED = "staged"
    IN_REVIEW = "in review"
    RETURNED = "returned"
    SCORED = "scored"
    FINAL = "final"


class WorklistEntry(Struct, frozen=True, array_like=True):
    file: str  # its path from the worklist's folder, with forward slashes
    state: State
    detail: str = ""
    patient: Patient = Patient()  # with what was typed
    start: Start = Start()
    duration_s: float = 0
    type: StudyType | None = None
    scorers: tuple[str, ...] = ()  # who have worked on it; first the one whose review gives the state
    physician: str = ""  # who countersigned or returned it
    summary: StudySummary | None = None  # as signed
    blind_scorers: tuple[str, ...] = ()  # who have a blind review of it that they have not signed yet
    has_unreadable_review: bool = False


def read_entry(file: str, recording: Recording, review_paths: Sequence[Path], lab: Lab) -> WorklistEntry:
    """Return the entry of a recording whose reviews are in these files."""
    documents, unreadable = saved_and_unreadable(recording, review_paths)
    foremost = _next_to_act_on(documents) if documents else None
    documents.sort(key=lambda document: document is not foremost)
    state = state_of(foremost) if foremost else State.NEW
    worked_on = [document for document in documents if holds_work(document)]
    progress = [f"{each.scorer}: {progress_of(each)}" for each in worked_on]
    progress += [f"{each.scorer}, on {part.name} alone: {progress_of(each)}" for part, each in work_on_parts(recording)]
    if foremost and foremost.returned:
        progress.insert(0, foremost.returned.text)
    return WorklistEntry(
        file,
        State.DAMAGED if unreadable and state not in (State.SCORED, State.FINAL) else state,
        detail="; ".join([*progress, *map(describe, unreadable.values())]),
        patient=corrected_patient(recording.patient, changes_in(documents)),
        start=recording.start,
        duration_s=recording.duration_s,
        type=_type(foremost, recording, lab),
        scorers=tuple(document.scorer for document in worked_on),
        physician=_physician(foremost) if foremost else "",
        summary=_signed_summary(foremost) if foremost else None,
        blind_scorers=tuple(each.scorer for each in documents if each.blind and not each.signed),
        has_unreadable_review=bool(unreadable),
    )


def state_of(document: ReviewDocument) -> State:
    """Return how far one review has come."""
    if document.signed:
        return State.FINAL if document.countersignature else State.SCORED
    if document.returned:
        return State.RETURNED
    if holds_work(document):
        return State.IN_REVIEW
    return State.STAGED if document.prediction and not document.first_look else State.NEW


def _next_to_act_on(documents: Sequence[ReviewDocument]) -> ReviewDocument:
    """It is the review that counts, unless a physician has returned another since that was signed."""
    first = documents[0]
    returned_since = (each for each in documents if each.returned and each.changed > first.changed)
    return first if first.countersignature else next(returned_since, first)


def _type(document: ReviewDocument | None, recording: Recording, lab: Lab) -> StudyType:
    if document and (document.entries.study.type_chosen or state_of(document) is not State.NEW):
        return document.entries.study.type
    return expected_type(recording, lab)


def _physician(document: ReviewDocument) -> str:
    if document.countersignature:
        return document.countersignature.physician
    return document.returned.scorer if document.returned else ""


def _signed_summary(document: ReviewDocument) -> StudySummary | None:
    if not document.signed:
        return None
    return summary_of(document.entries.study, document.recording.start.real_date, document.signatures[-1].figures)
