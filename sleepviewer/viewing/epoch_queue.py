"""Which epoch to look at next."""

from typing import NamedTuple

from sleepviewer.core import Status
from sleepviewer.review.review import Review
from sleepviewer.review.stage_queue import most_doubtful
from sleepviewer.viewing.notifier import Notifier


def epoch_after(review: Review, epoch: int) -> int:
    """Return the next in time. After a nap's last epoch, that is the first of the next nap."""
    if review.study.type.has_naps and epoch in review.counted_epochs:
        return next((later for later in review.counted_epochs if later > epoch), epoch + 1)
    return epoch + 1


class _Plan(NamedTuple):
    """The epoch that follows another, and how the review stood when it was chosen."""

    left: int
    following: int | None
    revision: int
    adapted: object
    was_undecided: bool


class EpochQueue:
    """The epochs of a spot check, corrections that may be slips, and then the others from the most doubtful down."""

    def __init__(self, review: Review) -> None:
        self.changed = Notifier[()]()
        self.doubtful_only = False  # whether a decision advances to the next doubtful epoch
        self._review = review
        self._passed_over: set[int] = set()
        self._offered: int | None = None
        self._plan: _Plan | None = None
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

    def likely_after(self, epoch: int) -> int | None:
        """Choose the epoch that is worth drawing beforehand. This never waits, and has none until all is learned."""
        review, adapted = self._review, self._review.suggestions.adapted
        if not self.is_planned_from(epoch):
            is_learned = adapted and not review.pending_learning()
            following = most_doubtful(review, {*self._passed_over, epoch}, near=epoch) if is_learned else None
            is_undecided = epoch not in review.manual.decisions
            self._plan = _Plan(epoch, following, review.revision, adapted, is_undecided) if is_learned else None
        return self._plan.following if self._plan else None

    def is_planned_from(self, epoch: int) -> bool:
        """Tell whether the choice of `likely_after` still stands.

        It outlasts accepting this epoch, which teaches little, so such a step need not wait. It outlasts no correction.
        """
        review, plan = self._review, self._plan
        if not plan or plan.left != epoch or plan.adapted is not review.suggestions.adapted:
            return False
        decision = review.manual.decisions.get(epoch)
        is_accepted = plan.was_undecided and decision is not None and decision.status is Status.ACCEPTED
        return review.revision == plan.revision + (1 if is_accepted else 0)

    def _first_waiting(self, skip: set[int], left: int) -> int | None:
        review = self._review
        counted, decided = review.counted_epochs, review.manual.decisions
        for epoch in review.spot_checks:
            if epoch in counted and epoch not in decided and epoch not in skip:
                return epoch
        slip = self._take_possible_slip(left)
        if slip is not None:
            return slip
        planned = self.likely_after(left) if self.is_planned_from(left) else None
        self._plan = None
        return review.next_doubtful(skip, near=left) if planned is None else planned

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
