"""Where a technician stands who has reviewed only part of the night."""

from typing import NamedTuple

from sleepviewer.formats.spelling import counted
from sleepviewer.review.review import Review
from sleepviewer.review.rule_conflicts import waiting_conflicts
from sleepviewer.review.stage_queue import errors_are_few, errors_left, most_doubtful, unseen_landmarks
from sleepviewer.staging.remaining_errors import spot_check

__all__ = ["StoppingAdvice", "draw_spot_check", "errors_left", "stopping_advice"]


class StoppingAdvice(NamedTuple):
    can_stop: bool
    text: str  # empty where there is no advice, as before staging and in a blind review
    epoch: int | None = None  # the next place that stands in the way


def stopping_advice(review: Review) -> StoppingAdvice:
    """Say whether the review of stages can end: few errors are left, and the conflicts and landmarks were seen."""
    left = errors_left(review)
    if review.blind or left is None:
        return StoppingAdvice(False, "")
    if review.has_first_look:
        return StoppingAdvice(False, "These are first suggestions; staging is not finished.")
    unstaged = [epoch for epoch in review.counted_epochs if review.stage_of(epoch) is None]
    if unstaged:
        return StoppingAdvice(False, f"Go on: {counted(len(unstaged), 'epoch')} without a stage.", unstaged[0])
    if not errors_are_few(review, left):
        return StoppingAdvice(False, "Go on: too many may be wrong.", most_doubtful(review, in_ranges=True))
    conflicts = waiting_conflicts(review)
    if conflicts:
        return StoppingAdvice(False, f"Nearly done: {counted(len(conflicts), 'rule conflict')} to see.", min(conflicts))
    for name, epoch in unseen_landmarks(review):
        return StoppingAdvice(False, f"Nearly done. {name} is still to be seen.", epoch)
    seen = review.manual.looked_at
    for epoch in review.spot_checks:
        if epoch not in seen and epoch in review.counted_epochs:
            return StoppingAdvice(False, "Nearly done: finish the spot check.", epoch)
    return StoppingAdvice(True, "You can stop: few stages are likely to be wrong.")


def draw_spot_check(review: Review) -> None:
    """Add a random handful of confident epochs to the spot check."""
    if review.prediction:
        outside = set(range(review.recording.epoch_count)).difference(review.counted_epochs)
        drawn = spot_check(review.prediction, outside.union(review.manual.decisions, review.spot_checks))
        review.set_spot_checks([*review.spot_checks, *drawn])
