"""Which epoch is most worth a look, and what still stands between a review and its end."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

import numpy as np

from sleepviewer.core import Stage
from sleepviewer.indices.landmarks import night_landmarks
from sleepviewer.indices.naps import landmarks, naps_of
from sleepviewer.indices.sleep import epoch_codes, summarise_codes
from sleepviewer.review.state import ReviewState

if TYPE_CHECKING:
    from sleepviewer.staging.remaining_errors import RemainingErrors

# Of the epochs between the lights. The upper end of the interval matters in a short recording, where luck counts more.
FEW_ERRORS_SHARE, _MOST_ERRORS_SHARE = 0.04, 0.08
# A look near the last one is quicker, since its surroundings are fresh in the mind.
STRETCH_EPOCHS = 10
_STRETCH_BONUS = 1.8
_TOSS_UP = 0.6  # an epoch of less confidence does not wait behind the landmarks


def most_doubtful(
    review: ReviewState, skip: Collection[int] = (), near: int | None = None, *, in_ranges: bool = False
) -> int | None:
    """Return the undecided epoch between the lights that is most worth a look, by what has been learned so far.

    Epochs around `near`, which is the latest decision unless given, come sooner. With `in_ranges`, those accepted
    without a look are offered too.
    """
    from sleepviewer.review.rule_conflicts import waiting_conflicts
    from sleepviewer.staging.stage_rules import CONFLICT_ERROR_SHARES

    suggestions, decisions = review.suggestions, review.manual.decisions
    done = review.manual.looked_at if in_ranges else decisions
    waiting = [epoch for epoch in review.counted_epochs if epoch not in done and epoch not in skip]
    if review.study.type.has_naps:
        for _, epoch in unseen_landmarks(review):
            if epoch in waiting:
                return epoch
    if not waiting or not suggestions.adapted:
        return waiting[0] if waiting else None
    conflicts, worth = waiting_conflicts(review), np.nan_to_num(suggestions.adapted.priority, nan=-np.inf)
    for epoch, conflict in conflicts.items():
        worth[epoch] = max(worth[epoch], CONFLICT_ERROR_SHARES[conflict])
    near = next(reversed(decisions), None) if near is None else near
    if near is not None:
        worth[max(near - STRETCH_EPOCHS, 0) : near + STRETCH_EPOCHS + 1] *= _STRETCH_BONUS
    due: set[int] = set()
    if errors_are_few(review, errors_left(review)):
        due = {*conflicts, *(epoch for _, epoch in unseen_landmarks(review))}
        due.update(np.flatnonzero(suggestions.adapted.probabilities.max(axis=1) < _TOSS_UP).tolist())
    worths = worth.tolist()

    def rank(epoch: int) -> tuple[bool, bool, float]:
        stage = suggestions.stages[epoch]
        if stage == Stage.U:
            # One look at the start of a lost stretch shows whether the rest of it is lost too.
            return epoch == 0 or review.stage_of(epoch - 1) != Stage.U, epoch in due, -np.inf
        return stage is None or suggestions.favoured[epoch] not in (stage, None), epoch in due, worths[epoch]

    return max(waiting, key=rank)


def errors_left(review: ReviewState) -> "RemainingErrors | None":
    """Estimate how many stages are wrong among those that nobody has looked at, accepted ranges included."""
    from sleepviewer.staging.remaining_errors import remaining_errors

    model, probabilities = review.suggestions.model, review.suggestions.probabilities
    if not model or probabilities is None:
        return None
    return remaining_errors(
        model.prediction, probabilities, review.hypnogram(), review.manual.looked_at, review.spot_checks
    )


def errors_are_few(review: ReviewState, left: "RemainingErrors | None") -> bool:
    """Tell whether the `errors_left` are few enough for the review of stages to end."""
    count = len(review.counted_epochs)
    return left is not None and left.expected <= FEW_ERRORS_SHARE * count and left.high <= _MOST_ERRORS_SHARE * count


def unseen_landmarks(review: ReviewState) -> Iterator[tuple[str, int]]:
    """Yield the name and the epoch of each landmark of the night, or of the naps, that nobody has looked at."""
    codes, seen = epoch_codes(review.hypnogram()), review.manual.looked_at
    if review.study.type.has_naps:
        found = [(f"{nap.name}: {name}", at) for nap in naps_of(codes, review.study) for name, at in landmarks(nap)]
    else:
        found = list(night_landmarks(summarise_codes(codes, review.study.lights)))
    return ((name, epoch) for name, epoch in found if epoch not in seen)
