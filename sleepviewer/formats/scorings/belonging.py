"""Whether a scoring belongs to a night, and what becomes of one that a user takes for it all the same."""

from dataclasses import replace
from enum import StrEnum
from typing import Protocol

from sleepviewer.core import FormatError, Patient, Scoring, Start
from sleepviewer.formats.scorings.patients import Match, match_patients


class Identified(Protocol):
    """A recording or a scoring."""

    @property
    def patient(self) -> Patient: ...

    @property
    def start(self) -> Start: ...


class FileConflict(StrEnum):
    PATIENT = "names another patient"
    NIGHT = "is dated another night"

    @property
    def note(self) -> str:
        """What a scoring says from then on. It stands in the notes, which reviews, exports and reports all keep."""
        return f"The scoring came from a file that {self}, and was used for this recording at a user's word."


class ConflictError(FormatError):
    """Read the file again with `ReadOptions(same_patient=True)` to overrule it."""


def conflict_between(one: Identified, other: Identified, *, overlapping: bool = False) -> FileConflict | None:
    """Return why two files are not of one night, if they tell. `overlapping` says that their dated times overlap."""
    match = match_patients(
        *(each.header_patient if isinstance(each, Scoring) else each.patient for each in (one, other))
    )
    if match is Match.DIFFERENT:
        return FileConflict.PATIENT
    first, second = one.start.real_date, other.start.real_date
    if overlapping or not first or not second or abs((first - second).days) <= 1:
        return None
    # Anonymising tools move the date, and keep the time of day to the second.
    same_clock = one.start.has_clock and abs(one.start.time_of_day_s - other.start.time_of_day_s) < 1
    return None if same_clock and match is Match.UNTOLD else FileConflict.NIGHT


def overruled(scoring: Scoring, conflict: FileConflict) -> Scoring:
    """Return the scoring without what its scorer vouched for on another night, and with a note that says so."""
    notes = scoring.notes if conflict.note in scoring.notes else f"{conflict.note}\n\n{scoring.notes}".strip()
    return replace(scoring, signature=None, amendments=(), completed=frozenset(), notes=notes)


def conflict_notes(scoring: Scoring) -> list[str]:
    """Return the notes of conflicts that were overruled, now or before the scoring was exported."""
    return [conflict.note for conflict in FileConflict if conflict.note in scoring.notes]
