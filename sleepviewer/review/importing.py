"""Another scoring, taken into a review as one edit."""

from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sleepviewer.core import NIGHT_NOTES, FormatError, Lights, Scoring, Status
from sleepviewer.detection.merging import new_suggestions
from sleepviewer.review.document import Document
from sleepviewer.review.saved import scoring_of
from sleepviewer.review.work import Decision, Edit, ImportedSuggestions, Sheet

if TYPE_CHECKING:
    from sleepviewer.review.review import Review


def import_scoring(
    review: "Review", scoring: Scoring, source: str, *, as_suggestions: bool = False, overwrite: bool = False
) -> Edit:
    """Take in a scoring that is aligned to the recording.

    What was automatic in it stays a suggestion. Decisions already made stay, unless `overwrite` is set.
    """
    count, work = review.recording.epoch_count, review.work
    decisions: dict[int, Decision | None] = {}
    suggested = list(work.sheet.imported.stages if work.sheet.imported else (None,) * count)
    for epoch, (stage, status) in enumerate(zip(scoring.stages[:count], scoring.statuses, strict=False)):
        if stage and (as_suggestions or not status.by_person):
            suggested[epoch] = stage
        elif stage and (overwrite or epoch not in work.decisions):
            decisions[epoch] = Decision(stage, status, scoring.scorer)

    theirs = [event for event in scoring.events if event.status.by_person and not as_suggestions]
    notes = [event for event in scoring.events if event.type in NIGHT_NOTES and event.status.by_person]
    added = frozenset(new_suggestions(theirs, list(work.events))).union(notes)
    pending = [event for event in scoring.events if (as_suggestions or not event.status.by_person)]
    events = tuple(replace(event, status=Status.SUGGESTED) for event in pending if event not in added)

    sheet = _merged_sheet(work.sheet, scoring, overwrite=overwrite, as_suggestions=as_suggestions)
    if any(suggested) or events:
        origin = source if as_suggestions else scoring.model or source
        earlier = work.sheet.imported.events if work.sheet.imported else ()
        events = (*events, *new_suggestions(earlier, events))
        sheet = replace(sheet, imported=ImportedSuggestions(origin, tuple(suggested), events))
    how = "as suggestions" if as_suggestions else f"with {len(decisions)} decisions and {len(added)} events"
    return Edit(f"Took in {source} {how}", decisions=decisions, added=added, sheet=sheet)


def take_over(review: "Review", other: Document, *, as_own: bool = False) -> Edit:
    """Copy another review's work. Its decisions keep their scorer's name, unless they were made under a wrong one."""
    own = review.work
    decisions: dict[int, Decision | None] = {
        epoch: replace(decision, scorer=review.scorer) if as_own and decision.scorer == other.scorer else decision
        for epoch, decision in other.decisions.items()
        if epoch not in own.decisions
    }
    sheet = _merged_sheet(own.sheet, scoring_of(other), overwrite=not own.decisions, as_suggestions=False)
    return Edit(
        f"Took over {len(decisions)} decisions from the review of {other.scorer}",
        decisions=decisions,
        added=frozenset(new_suggestions(other.events, own.events)),
        sheet=replace(sheet, imported=sheet.imported or other.sheet.imported),
    )


def conflicts(review: "Review", scoring: Scoring) -> int:
    """Return how many decisions a scoring disagrees with."""
    stages = dict(enumerate(scoring.stages))
    return sum(stages.get(epoch) not in (None, each.stage) for epoch, each in review.work.decisions.items())


def recording_marks(review: "Review") -> Edit:
    """Return the lights and night notes among the recording's annotations. A blind review gets the lights alone."""
    from sleepviewer.formats.scorings.reading import read_scoring

    with suppress(FormatError):
        embedded = read_scoring(review.recording.path, review.recording)
        notes = tuple(event for event in embedded.events if event.type in NIGHT_NOTES and event.status.by_person)
        marks = Scoring(lights=embedded.lights, events=() if review.blind else notes)
        return import_scoring(review, marks, "the recording's marks")
    return Edit("")


def _merged_sheet(sheet: Sheet, scoring: Scoring, *, overwrite: bool, as_suggestions: bool) -> Sheet:
    def pick(ours: float | None, theirs: float | None) -> float | None:
        return theirs if ours is None or (overwrite and theirs is not None) else ours

    off_s, on_s = pick(sheet.lights.off_s, scoring.lights.off_s), pick(sheet.lights.on_s, scoring.lights.on_s)
    in_order = off_s is None or on_s is None or off_s < on_s
    return replace(
        sheet,
        lights=Lights(off_s, on_s) if in_order else sheet.lights,
        treatment_start_s=pick(sheet.treatment_start_s, scoring.treatment_start_s),
        completed=sheet.completed if as_suggestions else sheet.completed | scoring.completed,
        notes=sheet.notes if scoring.notes in sheet.notes else f"{sheet.notes}\n\n{scoring.notes}".strip(),
        alpha=sheet.alpha or scoring.alpha,
    )
