"""Saved reviews, read without opening them for work."""

from collections.abc import Sequence
from pathlib import Path

from sleepviewer.core import Event, Recording, Scoring, Stage, Status
from sleepviewer.core.errors import describe
from sleepviewer.detection.event_suggestions import EventSuggestions
from sleepviewer.detection.merging import new_suggestions
from sleepviewer.detection.suggesting import CurrentEvents, current_events
from sleepviewer.formats.scorings.model_names import known_models
from sleepviewer.review.copies import best_copy
from sleepviewer.review.document import SEAL_BROKEN, ReviewDocument, UnreadableReview
from sleepviewer.review.locating import ForeignReview, is_scorers_file, read_review_of, review_files
from sleepviewer.review.manual import NightEntries
from sleepviewer.review.precedence import in_precedence

FIRST_SEARCH = "The search for events was not finished; its suggestions take no account of arousals"


def saved_documents(recording: Recording, *, skip_unreadable: bool = False) -> list[ReviewDocument]:
    """Return every scorer's review of a night, the one that counts first."""
    documents, unreadable = saved_and_unreadable(recording)
    if unreadable and not skip_unreadable:
        raise next(iter(unreadable.values()))
    return documents


def saved_and_unreadable(
    recording: Recording, paths: Sequence[Path] | None = None
) -> tuple[list[ReviewDocument], dict[Path, UnreadableReview]]:
    """Return the reviews as `saved_documents` does, and why each of the night's other review files cannot be read."""
    by_scorer: dict[str, dict[Path, ReviewDocument]] = {}
    unreadable = {}
    for path in review_files(recording) if paths is None else paths:
        try:
            document = read_review_of(recording, path)
            by_scorer.setdefault(document.scorer.casefold(), {})[path] = document
        except (ForeignReview, FileNotFoundError):
            continue
        except (UnreadableReview, OSError) as error:
            unreadable[path] = UnreadableReview(describe(error))
    return in_precedence(copies[best_copy(copies)] for copies in by_scorer.values()), unreadable


def other_signer(recording: Recording, scorer: str) -> str | None:
    """Return who signed a night, unless nobody or this scorer has. A review that they returned counts as signed."""
    if all(is_scorers_file(path, scorer) for path in review_files(recording)):
        return None
    name = " ".join(scorer.split()).casefold()
    signers = [
        document.scorer
        for document in saved_documents(recording, skip_unreadable=True)
        if document.signed or (document.returned and document.returned.scorer.casefold() == name)
    ]
    is_among_them = name in map(str.casefold, signers)
    return signers[0] if signers and not is_among_them else None


def saved_scorings(recording: Recording) -> list[Scoring]:
    return [scoring_of(document) for document in saved_documents(recording)]


def events_of(
    entries: NightEntries, stages: Sequence[Stage | None], own: Sequence[Event], suggestions: EventSuggestions
) -> CurrentEvents:
    """Return what counts now in a review, and its possible misses."""
    night, imported = (
        Scoring(tuple(stages)).with_study(entries.study),
        entries.imported.events if entries.imported else (),
    )
    return current_events(night, own, imported, suggestions.detections, suggestions.found())


def scoring_of(document: ReviewDocument, events: tuple[Event, ...] | None = None) -> Scoring:
    """Return a review as it is exported. `events` saves the work of `events_of` where its result is at hand."""
    entries, prediction = document.entries, document.prediction
    stages = list(document.suggestions)
    statuses = [Status.SUGGESTED if stage else Status.NOT_SCORED for stage in stages]
    for epoch, decision in document.decisions.items():
        stages[epoch], statuses[epoch] = decision.stage, decision.status
    if events is None:
        suggestions = EventSuggestions(document.detections, document.adapted_events)
        events = events_of(entries, stages, document.events, suggestions).standing
    imported = entries.imported
    models = [imported and (imported.model or known_models(imported.source)), prediction and prediction.model]
    is_unsealed = not document.signed and bool(document.amendments) and document.amendments[-1].text == SEAL_BROKEN
    notices = [f"{SEAL_BROKEN}."] if is_unsealed else []
    if document.detections and document.detections.is_first_look:
        notices.append(f"{FIRST_SEARCH}.")
    scoring = Scoring(
        stages=tuple(stages),
        statuses=tuple(statuses),
        events=events,
        start=document.recording.start,
        patient=document.recording.patient,
        probabilities=prediction.probabilities if prediction else None,
        scorer=document.scorer,
        earlier_scorers=tuple(sorted({each.scorer for each in document.decisions.values()} - {document.scorer, ""})),
        model=" and ".join(model for model in models if model),
        event_model=document.detections.event_model if document.detections else "",
        completed=entries.completed,
        sought=entries.sought | document.detections.sought if document.detections else entries.sought,
        detected=document.detections.passes if document.detections else frozenset(),
        rejected_event_count=rejected_count(document.events),
        spot_check_count=len(entries.event_spot_checks),
        notes=entries.notes,
        alpha=entries.alpha,
        arrhythmias=entries.arrhythmias,
        chosen_pages=entries.chosen_pages,
        blind=document.blind,
        study_key=document.recording.study_key,
        notices=tuple(notices),
        signature=document.signatures[-1] if document.signed else None,
        countersignatures=document.countersignatures,
        earlier_studies=document.earlier_studies if document.signed else (),
        amendments=tuple(f"{each.time:%Y-%m-%d %H:%M}, {each.scorer}: {each.text}" for each in document.amendments),
    )
    return scoring.with_study(entries.study).with_details(document.recording.patient, document.detail_changes)


def rejected_count(own: Sequence[Event]) -> int:
    """Count what a person turned down. The original of a changed event is on record as rejected too, and is not."""
    rejected = [event for event in own if event.status is Status.REJECTED]
    return len(new_suggestions(rejected, [event for event in own if event.status.by_person])) if rejected else 0
