"""Which epoch is most worth a look, and what still stands between a review and its end."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

import numpy as np

from sleepviewer.core import Integers, Stage, Status
from sleepviewer.indices.concordance import stage_codes
from sleepviewer.indices.landmarks import night_landmarks
from sleepviewer.indices.naps import landmarks, naps_of
from sleepviewer.indices.sleep import epoch_codes, summarise_codes
from sleepviewer.review.state import ReviewState

if TYPE_CHECKING:
    from sleepviewer.staging.remaining_errors import RemainingErrors

FEW_ERRORS_SHARE = 0.04


def most_doubtful(review: ReviewState, skip: Collection[int] = ()) -> int | None:
    """Return the undecided epoch between the lights that is most worth a look, by what has been learned so far."""
    suggestions, decisions = review.suggestions, review.manual.decisions
    waiting = [epoch for epoch in review.counted_epochs if epoch not in decisions and epoch not in skip]
    due = [epoch for _, epoch in unseen_landmarks(review)] if review.study.type.has_naps else []
    if not due and suggestions.adapted and errors_are_few(review, errors_left(review)):
        due = [*waiting_conflicts(review), *(epoch for _, epoch in unseen_landmarks(review))]
    for epoch in due:
        if epoch in waiting:
            return epoch
    if not waiting or not suggestions.adapted:
        return waiting[0] if waiting else None
    priority = np.nan_to_num(suggestions.adapted.priority, nan=-np.inf).tolist()

    def rank(epoch: int) -> tuple[bool, float]:
        stage = suggestions.stages[epoch]
        if stage == Stage.U:
            # One look at the start of a lost stretch shows whether the rest of it is lost too.
            return epoch == 0 or review.stage_of(epoch - 1) != Stage.U, -np.inf
        return stage is None or suggestions.favoured[epoch] not in (stage, None), priority[epoch]

    return max(waiting, key=rank)


def looked_at(review: ReviewState) -> dict[int, Stage]:
    """Return the decisions that were made one by one."""
    return {at: each.stage for at, each in review.manual.decisions.items() if each.status != Status.ACCEPTED_RANGE}


def errors_left(review: ReviewState) -> "RemainingErrors | None":
    """Estimate how many stages are wrong among those that nobody has looked at, accepted ranges included."""
    from sleepviewer.staging.remaining_errors import remaining_errors

    model, probabilities = review.suggestions.model, review.suggestions.probabilities
    if not model or probabilities is None:
        return None
    return remaining_errors(model.prediction, probabilities, review.hypnogram(), looked_at(review), review.spot_checks)


def errors_are_few(review: ReviewState, left: "RemainingErrors | None") -> bool:
    """Tell whether the `errors_left` are few enough for the review of stages to end."""
    return left is not None and left.expected <= FEW_ERRORS_SHARE * len(review.counted_epochs)


def unseen_landmarks(review: ReviewState) -> Iterator[tuple[str, int]]:
    """Yield the name and the epoch of each landmark of the night, or of the naps, that nobody has looked at."""
    codes, seen = epoch_codes(review.hypnogram()), looked_at(review)
    if review.study.type.has_naps:
        found = [(f"{nap.name}: {name}", at) for nap in naps_of(codes, review.study) for name, at in landmarks(nap)]
    else:
        found = list(night_landmarks(summarise_codes(codes, review.study.lights)))
    return ((name, epoch) for name, epoch in found if epoch not in seen)


def stage_conflicts(review: ReviewState) -> Integers:
    """Return the `Conflict` of each epoch's present stage. Beyond the lights there is none."""
    rules, conflicts = review.suggestions.rules, np.zeros(review.recording.epoch_count, np.int8)
    if rules:
        codes = stage_codes(review.hypnogram())
        counted = np.fromiter(review.counted_epochs, np.intp)
        staged = counted[(codes[counted] >= 0) & (codes[counted] < rules.conflicts.shape[1])]
        conflicts[staged] = rules.conflicts[staged, codes[staged]]
    return conflicts


def waiting_conflicts(review: ReviewState) -> list[int]:
    """Return the epochs that go against a rule, and that nobody has looked at."""
    seen = looked_at(review)
    return [epoch for epoch in np.flatnonzero(stage_conflicts(review)).tolist() if epoch not in seen]
