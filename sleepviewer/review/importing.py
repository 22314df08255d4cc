"""Another scoring, taken into a review as one edit."""

from collections.abc import Iterable

from msgspec.structs import replace

from sleepviewer.analysis.studies import age_group_of
from sleepviewer.core import NIGHT_NOTES, Event, EventType, Recording, Scoring, Stage, Status
from sleepviewer.core.arrhythmias import NO_ANSWERS
from sleepviewer.detection.merging import new_suggestions, rivals
from sleepviewer.review.document import ReviewDocument
from sleepviewer.review.manual import Decision, Edit, ImportedSuggestions, NightEntries
from sleepviewer.review.saved import scoring_of
from sleepviewer.review.state import ReviewState


def import_scoring(
    review: ReviewState, scoring: Scoring, source: str, *, as_suggestions: bool = False, overwrite: bool = False
) -> Edit:
    """Take in a scoring that is aligned to the recording.

    What was automatic in it stays a suggestion. Marks already made stay, and so do decisions unless
    `overwrite` is set.
    """
    count, manual = review.recording.epoch_count, review.manual
    decisions: dict[int, Decision | None] = {}
    suggested: dict[int, Stage] = {}
    for epoch, (stage, status) in enumerate(zip(scoring.stages[:count], scoring.statuses, strict=False)):
        if stage and (as_suggestions or not status.by_person):
            suggested[epoch] = stage
        elif stage and (not (own := manual.decisions.get(epoch)) or (overwrite and own.stage != stage)):
            decisions[epoch] = Decision(stage, status, scoring.scorer)

    theirs = [event for event in scoring.events if event.status.by_person and not as_suggestions]
    notes = [event for event in scoring.events if event.type in NIGHT_NOTES and event.status.by_person]
    if as_suggestions:  # once it is answered, an unexplained event is a suggestion like the others
        notes = [event for event in notes if not event.unexplained]
    added = frozenset(new_suggestions(theirs, list(manual.events))).union(notes)
    removed = _read_anew(manual.events, scoring.events)
    pending = [event for event in scoring.events if (as_suggestions or not event.status.by_person)]
    events = tuple(replace(event, status=Status.SUGGESTED) for event in pending if event not in added)

    entries = _merged_entries(manual.entries, scoring, overwrite=False, as_suggestions=as_suggestions)
    entries = _with_chosen_age_group(entries, scoring, review.recording)
    if events or suggested:
        models = " and ".join(filter(None, [scoring.model, scoring.event_model]))
        origin = source if as_suggestions else models or source
        earlier = manual.entries.imported or ImportedSuggestions("", (None,) * count, ())
        stages = tuple(suggested.get(epoch, stage) for epoch, stage in enumerate(earlier.stages))
        superseded = rivals(earlier.events, events)
        events = (*events, *(event for place, event in enumerate(earlier.events) if place not in superseded))
        entries = replace(
            entries, imported=ImportedSuggestions(origin, stages, events, "" if as_suggestions else models)
        )
    how = "as suggestions" if as_suggestions else f"with {len(decisions)} decisions and {len(added)} events"
    return Edit(f"Took in {source} {how}", decisions=decisions, added=added, removed=removed, entries=entries)


def _read_anew(own: Iterable[Event], theirs: Iterable[Event]) -> frozenset[Event]:
    """Return the comments that an earlier reading made of what are now events, or unexplained ones."""
    taken = {
        (event.onset_s, event.duration_s, event.text): event
        for event in theirs
        if event.text and event.status.by_person
    }
    comments = (event for event in own if event.type is EventType.COMMENT and event.status is Status.IMPORTED)
    return frozenset(one for one in comments if taken.get((one.onset_s, one.duration_s, one.text), one) != one)


def take_over(review: ReviewState, other: ReviewDocument, *, as_own: bool = False) -> Edit:
    """Copy another review's work. Its decisions keep their scorer's name, unless they were made under a wrong one."""
    own = review.manual
    decisions: dict[int, Decision | None] = {
        epoch: replace(decision, scorer=review.scorer) if as_own and decision.scorer == other.scorer else decision
        for epoch, decision in other.decisions.items()
        if epoch not in own.decisions
    }
    entries = _merged_entries(own.entries, scoring_of(other), overwrite=not own.decisions, as_suggestions=False)
    study = entries.study
    return Edit(
        f"Took over {len(decisions)} decisions from the review of {other.scorer}",
        decisions=decisions,
        added=frozenset(new_suggestions(other.events, own.events)),
        entries=replace(
            entries,
            imported=entries.imported or other.entries.imported,
            chosen_pages=entries.chosen_pages or other.entries.chosen_pages,
            study=replace(other.entries.study, lights=study.lights, treatment_start_s=study.treatment_start_s)
            if as_own
            else study,
        ),
    )


def conflicts(review: ReviewState, scoring: Scoring) -> int:
    """Return how many decisions a scoring disagrees with."""
    stages = dict(enumerate(scoring.stages))
    return sum(stages.get(epoch) not in (None, each.stage) for epoch, each in review.manual.decisions.items())


def recording_marks(review: ReviewState, *, blind: bool) -> Edit:
    """Return the lights and night notes among the recording's annotations. A blind review gets the lights alone."""
    from sleepviewer.formats.scorings.reading import night_marks

    marks = night_marks(review.recording)
    return import_scoring(review, Scoring(lights=marks.lights) if blind else marks, "the recording's marks")


def _with_chosen_age_group(entries: NightEntries, scoring: Scoring, recording: Recording) -> NightEntries:
    """Take over the rules that the scorer chose against what the age picks."""
    if not scoring.age_group or not scoring.rules:
        return entries
    if scoring.age_group is age_group_of(recording.patient, recording.start, scoring.rules):
        return entries
    return replace(entries, study=replace(entries.study, age_group=scoring.age_group))


def _merged_entries(entries: NightEntries, scoring: Scoring, *, overwrite: bool, as_suggestions: bool) -> NightEntries:
    study = entries.study
    theirs_first = overwrite and scoring.lights.in_order
    lights = scoring.lights.filled_from(study.lights) if theirs_first else study.lights.filled_from(scoring.lights)
    start_s = study.treatment_start_s
    if scoring.treatment_start_s is not None and (overwrite or start_s is None):
        start_s = scoring.treatment_start_s
    if (scoring.night_before_chosen or scoring.night_before) and not study.night_before_chosen:
        study = replace(study, night_before=scoring.night_before, night_before_chosen=scoring.night_before_chosen)
    if scoring.study_type and scoring.type_chosen and not study.type_chosen:
        study = replace(study, type=scoring.study_type, type_chosen=True)
    return replace(
        entries,
        study=replace(study, lights=lights, treatment_start_s=start_s),
        completed=entries.completed if as_suggestions else entries.completed | scoring.completed,
        sought=entries.sought if as_suggestions else entries.sought | scoring.sought,
        notes=entries.notes if scoring.notes in entries.notes else f"{entries.notes}\n\n{scoring.notes}".strip(),
        alpha=entries.alpha or scoring.alpha,
        arrhythmias=entries.arrhythmias if as_suggestions or entries.arrhythmias != NO_ANSWERS else scoring.arrhythmias,
    )
