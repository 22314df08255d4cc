"""Which of a review's stages go against a rule, and which of those are worth a person's time."""

import numpy as np

from sleepviewer.core import EPOCH_S, Integers, Status
from sleepviewer.indices.concordance import stage_codes
from sleepviewer.review.state import ReviewState
from sleepviewer.staging.stage_rules import CLEAR_CONFLICTS, CONFLICT_NAMES, Conflict

# A scorer who has gone against a rule this often means it, or its measurement is off for this sleeper.
MOST_UPHELD = 3
_NAMED_EPOCHS = 4


def stage_conflicts(review: ReviewState) -> dict[int, Conflict]:
    """Return the epochs between the lights whose present stage goes against a rule, in order."""
    rules = review.suggestions.rules
    if not rules:
        return {}
    counted = review.counted_epochs
    epochs = [epoch for epoch in np.flatnonzero(rules.conflicts.any(axis=1)).tolist() if epoch in counted]
    codes = stage_codes(map(review.stage_of, epochs))
    found: Integers = np.where(codes >= 0, rules.conflicts[epochs, codes], Conflict.NONE)
    return {epochs[index]: Conflict(found[index]) for index in np.flatnonzero(found)}


def waiting_conflicts(review: ReviewState) -> dict[int, Conflict]:
    """Return the conflicts that nobody has looked at, less the kinds that this scorer keeps upholding."""
    conflicts, seen = stage_conflicts(review), review.manual.looked_at
    upheld = [conflict for epoch, conflict in conflicts.items() if epoch in seen]
    waived = {conflict for conflict in Conflict if upheld.count(conflict) >= MOST_UPHELD}
    return {epoch: conflict for epoch, conflict in conflicts.items() if epoch not in seen and conflict not in waived}


def possible_slips(review: ReviewState) -> dict[int, Conflict]:
    """Return the corrections that go against clear evidence. Only a suggestion's conflict shows beforehand."""
    decisions = review.manual.decisions
    return {
        epoch: conflict
        for epoch, conflict in stage_conflicts(review).items()
        if conflict in CLEAR_CONFLICTS and epoch in decisions and decisions[epoch].status is Status.CORRECTED
    }


def conflict_checks(review: ReviewState) -> list[tuple[str, float]]:
    """Return each kind of conflict in words, with the time to look at. Decided and unseen epochs are named apart."""
    seen = review.manual.looked_at
    groups: dict[tuple[Conflict, bool], list[int]] = {}
    for epoch, conflict in stage_conflicts(review).items():
        groups.setdefault((conflict, epoch in seen), []).append(epoch)
    return [
        (f"{CONFLICT_NAMES[conflict]}: {'decided' if was_seen else 'unseen'} {_named(epochs)}", epochs[0] * EPOCH_S)
        for (conflict, was_seen), epochs in sorted(groups.items())
    ]


def _named(epochs: list[int]) -> str:
    numbers = ", ".join(str(epoch + 1) for epoch in epochs[:_NAMED_EPOCHS])
    more = f" and {len(epochs) - _NAMED_EPOCHS} more" if len(epochs) > _NAMED_EPOCHS else ""
    return f"epochs {numbers}{more}" if len(epochs) > 1 else f"epoch {numbers}"
