"""The scoring that a path stands for: a scoring file, a review file, or a recording."""

from dataclasses import replace
from pathlib import Path

from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.core import FormatError, Recording, ReviewError, Scoring
from sleepviewer.formats.recordings import MNE_SUFFIXES, open_recording, open_recording_or_scoring
from sleepviewer.formats.scorings.finding import has_embedded_scoring, may_hold_signals
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.formats.scorings.reading import embedded_scoring, read_scoring
from sleepviewer.review.details import with_night_details
from sleepviewer.review.document import ReviewDocument, UnreadableReview, read_document
from sleepviewer.review.explaining import explained
from sleepviewer.review.file_index import REVIEW_SUFFIX
from sleepviewer.review.locating import is_scorers_file, read_review_of, recording_of_review
from sleepviewer.review.precedence import holds_work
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
    if review:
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
    if scorer:
        name = " ".join(scorer.split())
        blocking = [error for path, error in unreadable.items() if is_scorers_file(path, name)]
        if blocking:
            raise blocking[0]
        return scoring_of(_named(documents, name, recording.path))
    blocking = [error for path, error in unreadable.items() if path.stat().st_size]
    if blocking and not any(document.signed for document in documents):
        raise UnreadableReview(f"{blocking[0]}. Name whose review is wanted with --scorer")
    chosen = _foremost(documents)
    if unreadable and not chosen:
        raise next(iter(unreadable.values()))
    if not chosen or (not holds_work(documents[0]) and has_embedded_scoring(recording)):
        return None
    return replace(chosen, notices=(*chosen.notices, *(f"Passed over: {each}." for each in unreadable.values())))


def _named(documents: list[ReviewDocument], scorer: str, source: Path) -> ReviewDocument:
    for document in documents:
        if document.scorer.casefold() == scorer.casefold():
            return document
    others = ", ".join(document.scorer for document in documents) or "nobody"
    raise ReviewError(f"{source.name} has no review by {scorer!r}; it was reviewed by {others}")


def _foremost(documents: list[ReviewDocument]) -> Scoring | None:
    """Where nobody has scored anything, it is the first review with suggestions."""
    worked_on = list(filter(holds_work, documents))
    if not worked_on:
        return next((review for review in map(scoring_of, documents) if any(review.stages) or review.events), None)
    chosen = scoring_of(worked_on[0])
    if len(worked_on) == 1:
        return chosen
    others = ", ".join(document.scorer for document in worked_on[1:])
    which = "signed" if chosen.signature else "amended" if chosen.amendments else "latest"
    notice = f"This is the {which} review, by {chosen.scorer}. There are also reviews by {others}."
    return replace(chosen, notices=(*chosen.notices, notice))
