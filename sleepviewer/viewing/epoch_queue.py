"""Which epoch to look at next."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from sleepviewer.core import Status
from sleepviewer.review import edits
from sleepviewer.review.manual import Edit
from sleepviewer.review.review import Review
from sleepviewer.review.stage_queue import most_doubtful
from sleepviewer.review.state import ReviewState
from sleepviewer.viewing.notifier import Notifier

if TYPE_CHECKING:
    from sleepviewer.review.suggestions import LearningInput
    from sleepviewer.staging.learning import AdaptedPrediction


def epoch_after(review: Review, epoch: int) -> int:
    """Return the next in time. After a nap's last epoch, that is the first of the next nap."""
    if review.study.type.has_naps and epoch in review.counted_epochs:
        return next((later for later in review.counted_epochs if later > epoch), epoch + 1)
    return epoch + 1


class QueueStep(NamedTuple):
    """The epoch that follows another, should the review stand as it did when this was chosen."""

    standing: tuple[object, ...]
    following: int | None
    lesson: "tuple[LearningInput, AdaptedPrediction] | None"  # what had to be learned for it


def _plan_in(review: ReviewState, left: int, skip: set[int], standing: tuple[object, ...]) -> QueueStep:
    learning_input, lesson = review.suggestions.pending_learning(review.manual), None
    if learning_input:
        lesson = learning_input, learning_input.learn()
        review.suggestions.set_adapted(*lesson)
        review.suggestions.update(review.manual)
    return QueueStep(standing, most_doubtful(review, skip, near=left), lesson)


class EpochQueue:
    """The epochs of a spot check, corrections that may be slips, and then the others from the most doubtful down."""

    def __init__(self, review: Review) -> None:
        self.changed = Notifier[()]()
        self.planned = Notifier[()]()
        self.doubtful_only = False  # whether a decision advances to the next doubtful epoch
        self._review = review
        self._passed_over: set[int] = set()
        self._offered: int | None = None
        self._if_passed: QueueStep | None = None
        self._if_accepted: QueueStep | None = None
        self._decided_earlier = frozenset(review.manual.decisions)
        self._asked_again: dict[int, int] = {}  # each epoch's kind of conflict

    def toggle_doubtful_only(self) -> None:
        """Let a decision advance to the next doubtful epoch, or again to the next in time."""
        self.doubtful_only = not self.doubtful_only
        self.changed.notify()

    def leads_on_from(self, epoch: int) -> bool:
        """Tell whether a decision on this epoch is followed by the queue's next one."""
        return self.doubtful_only or epoch in self._review.spot_checks

    def advance_from(self, epoch: int) -> int | None:
        """Pass over an epoch and return the next, if any. Those left undecided come round again after all others."""
        if epoch == self._offered:  # one that merely was on the screen, as the first is, keeps its turn
            self._passed_over.add(epoch)
        self._offered = self._first_waiting({*self._passed_over, epoch}, epoch)
        if self._offered is None:
            self._passed_over = {epoch}
            self._offered = self._first_waiting(self._passed_over, epoch)
        return self._offered

    def likely_after(self, epoch: int) -> list[int]:
        """Return the epochs that are worth drawing beforehand. This never waits for learning."""
        if not self._is_learned:
            return []
        if not self.plan_from(epoch):
            self._if_passed = _plan_in(self._review, epoch, {*self._passed_over, epoch}, self._standing(epoch))
        plans = (self._if_accepted if self._is_acceptance_planned(epoch) else None, self._if_passed)
        return [plan.following for plan in plans if plan and plan.following is not None]

    def pending_plan(self, epoch: int) -> Callable[[], QueueStep] | None:
        """Return the work that accepting this epoch would wait for. Any thread may do it, for `set_plan`."""
        acceptance = self._acceptance(epoch)
        if not acceptance or not self._is_learned or self._is_acceptance_planned(epoch):
            return None
        future, standing = self._review.copy_after(acceptance), self._standing(epoch, acceptance)
        return partial(_plan_in, future, epoch, {*self._passed_over, epoch}, standing)

    def set_plan(self, plan: QueueStep) -> None:
        """Keep the result of a `pending_plan` for the key that it foresees."""
        self._if_accepted = plan
        self.planned.notify()

    def plan_from(self, epoch: int) -> QueueStep | None:
        """Return the plan that was made for the review as it stands now, if one was."""
        standing = self._standing(epoch)
        return next((plan for plan in (self._if_passed, self._if_accepted) if plan and plan.standing == standing), None)

    @property
    def _is_learned(self) -> bool:
        return bool(self._review.suggestions.adapted) and not self._review.pending_learning()

    def _acceptance(self, epoch: int) -> Edit | None:
        """Return the likeliest edit here, if it would lead to the next of the queue."""
        review = self._review
        is_open = self.leads_on_from(epoch) and epoch in review.counted_epochs and epoch not in review.manual.decisions
        stage = review.stage_of(epoch) if is_open and not review.read_only else None
        return edits.decide(review, epoch, stage) if stage else None

    def _is_acceptance_planned(self, epoch: int) -> bool:
        acceptance, plan = self._acceptance(epoch), self._if_accepted
        return bool(acceptance and plan and plan.standing == self._standing(epoch, acceptance))

    def _standing(self, left: int, edit: Edit | None = None) -> tuple[object, ...]:
        """Return what the choice depends on, now or after an edit of the stages."""
        review, skip = self._review, {*self._passed_over, left}
        decisions = review.manual.decisions | (edit.decisions if edit else {})
        return left, skip, review.revision + (1 if edit else 0), review.suggestions.learning, decisions

    def _first_waiting(self, skip: set[int], left: int) -> int | None:
        review = self._review
        counted, decided = review.counted_epochs, review.manual.decisions
        for epoch in review.spot_checks:
            if epoch in counted and epoch not in decided and epoch not in skip:
                return epoch
        slip = self._take_possible_slip(left)
        if slip is not None:
            return slip
        undecided = self._most_doubtful(skip, left)
        return self._unseen(skip, left) if self._must_reopen_ranges() else undecided

    def _most_doubtful(self, skip: set[int], left: int) -> int | None:
        review = self._review
        plan = self.plan_from(left)
        if not plan or plan.following is None:
            return review.next_doubtful(skip, near=left)
        if plan.lesson:
            review.set_adapted(*plan.lesson)
        return plan.following

    def _must_reopen_ranges(self) -> bool:
        """What was accepted without a look comes up for as long as the advice is to go on."""
        from sleepviewer.review.assurance import stopping_advice

        review = self._review
        has_ranges = any(decision.status is Status.ACCEPTED_RANGE for decision in review.manual.decisions.values())
        return has_ranges and not review.read_only and stopping_advice(review).epoch is not None

    def _unseen(self, skip: set[int], left: int) -> int | None:
        review = self._review
        seen, counted = review.manual.looked_at, review.counted_epochs
        drawn = (epoch for epoch in review.spot_checks if epoch in counted and epoch not in seen and epoch not in skip)
        return next(drawn, most_doubtful(review, skip, near=left, in_ranges=True))

    def _take_possible_slip(self, left: int) -> int | None:
        """Each comes back once, and not straight away, or the key would seem not to have turned the page."""
        from sleepviewer.review.rule_conflicts import MOST_UPHELD, possible_slips

        slips = possible_slips(self._review)
        upheld = [conflict for epoch, conflict in self._asked_again.items() if epoch in slips]
        for epoch, conflict in slips.items():
            is_new = epoch not in self._decided_earlier and epoch not in self._asked_again
            if is_new and epoch != left and upheld.count(conflict) < MOST_UPHELD:
                self._asked_again[epoch] = conflict
                return epoch
        return None
