"""The scoring that a path stands for: a scoring file, a review file, or a recording."""

from dataclasses import replace
from pathlib import Path

from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.core import NIGHT_NOTES, FormatError, Recording, ReviewError, Scoring
from sleepviewer.formats.recordings import MNE_SUFFIXES, open_recording, open_recording_or_scoring
from sleepviewer.formats.scorings.finding import has_embedded_scoring, may_hold_signals
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.formats.scorings.reading import embedded_scoring, read_scoring
from sleepviewer.review.details import with_night_details
from sleepviewer.review.document import UnreadableReview, read_document
from sleepviewer.review.explaining import explained
from sleepviewer.review.file_index import REVIEW_SUFFIX
from sleepviewer.review.locating import is_scorers_file, read_review_of, recording_of_review
from sleepviewer.review.saved import saved_and_unreadable, scoring_of


class NotScored(FormatError):
    """A recording has neither a saved review nor a scoring in its annotations."""


def load_scoring(source: Path, recording: Recording | None = None, options: ReadOptions = NO_CHOICES) -> Scoring:
    """Return the scoring, on the time of `recording`. A recording gives its saved review, or else its own scoring."""
    if source.name.lower().endswith(REVIEW_SUFFIX):
        return explained(_of_review_file(source, recording), options.labels)
    scored = recording_at(source)
    if scored is None:
        return read_scoring(source, recording, options)
    review = _chosen_review(scored, options.scorer)
    if review and (options.scorer or _has_work(review) or not has_embedded_scoring(scored)):
        if recording and recording.fingerprint != scored.fingerprint:
            raise ReviewError(f"the review of {source.name} was made for another recording than {recording.path.name}")
        return explained(review, options.labels)
    if not has_embedded_scoring(scored):
        raise NotScored(
            f"{source.name} has no saved review and carries no scoring; score it in the window, run "
            "`sleepviewer stage`, or name a scoring file"
        )
    return embedded_scoring(scored, recording, options)


def counted_scoring(source: Path, analysis: NightAnalysis, options: ReadOptions) -> Scoring:
    """Return the scoring that a path stands for. A file gets the recording's marks, which a review already has.

    Either gets the details that were typed for the night.
    """
    scoring = load_scoring(source, analysis.recording, options)
    is_review = source.name.lower().endswith(REVIEW_SUFFIX) or source.resolve() == analysis.recording.path.resolve()
    scoring = with_night_details(scoring, analysis.recording)
    return scoring if is_review or scoring.signature else analysis.with_night_marks(scoring)


def recording_at(source: Path) -> Recording | None:
    """Return the recording at a path, or None where that is a scoring or a review."""
    if source.name.lower().endswith(MNE_SUFFIXES):
        return open_recording(source)
    if may_hold_signals(source):
        scored = open_recording_or_scoring(source)
        return scored if scored.channels else None
    return None


def _of_review_file(path: Path, recording: Recording | None) -> Scoring:
    """The patient is the one in the recording's header today, where the recording can be found."""
    recording = recording or recording_of_review(path)
    return scoring_of(read_review_of(recording, path) if recording else read_document(path))


def _chosen_review(recording: Recording, scorer: str) -> Scoring | None:
    """A file that cannot be read stops the work only where it might be the review that is wanted."""
    documents, unreadable = saved_and_unreadable(recording)
    reviews = [scoring_of(document) for document in documents]
    if scorer:
        name = " ".join(scorer.split())
        blocking = [error for path, error in unreadable.items() if is_scorers_file(path, name)]
        if blocking:
            raise blocking[0]
        return _named(reviews, name, recording.path)
    blocking = [error for path, error in unreadable.items() if path.stat().st_size]
    if blocking and not any(review.signature for review in reviews):
        raise UnreadableReview(f"{blocking[0]}. Name whose review is wanted with --scorer")
    chosen = _foremost(reviews)
    if unreadable and not chosen:
        raise next(iter(unreadable.values()))
    return chosen and replace(
        chosen, notices=(*chosen.notices, *(f"Passed over: {each}." for each in unreadable.values()))
    )


def _named(reviews: list[Scoring], scorer: str, source: Path) -> Scoring:
    for review in reviews:
        if review.scorer.casefold() == scorer.casefold():
            return review
    others = ", ".join(review.scorer for review in reviews) or "nobody"
    raise ReviewError(f"{source.name} has no review by {scorer!r}; it was reviewed by {others}")


def _foremost(reviews: list[Scoring]) -> Scoring | None:
    """The signed review comes first. Someone who merely opened the night does not displace the one who scored it."""
    worked_on = [review for review in reviews if _has_work(review)]
    chosen = next(iter(worked_on or [review for review in reviews if any(review.stages) or review.events]), None)
    if chosen and len(worked_on) > 1:
        others = ", ".join(review.scorer for review in worked_on[1:])
        which = "signed" if chosen.signature else "amended" if chosen.amendments else "latest"
        notice = f"This is the {which} review, by {chosen.scorer}. There are also reviews by {others}."
        return replace(chosen, notices=(*chosen.notices, notice))
    return chosen


def _has_work(review: Scoring) -> bool:
    scored = (event.status.by_person and event.type not in NIGHT_NOTES for event in review.events)
    return bool(review.reviewed_count or review.completed or review.signature) or any(scored)
