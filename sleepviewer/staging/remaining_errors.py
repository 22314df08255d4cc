"""How many of the undecided epochs are probably still wrong.

Calibrated probabilities give the number for an average night. Any one night is easier or harder than they say, by an
unknown shift of the log odds of every error. That shift makes most of the interval, and a spot check narrows it.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sleepviewer.core import MODEL_STAGES, Floats, Prediction, Stage

SPOT_CHECK_EPOCHS = 20
CONFIDENT = 0.8
COVERAGE = 0.9
_SHIFTS = np.linspace(-3, 5, 81)
_SHIFT_SPREAD = 0.33  # between nights; the tails are heavy, as a stager can fail outright on an unusual recording
_RUN_LENGTH = 2  # errors come in runs, which widens their count
_DRAWS = np.random.default_rng(0).standard_normal(64)


class RemainingErrors(NamedTuple):
    expected: float
    low: int  # with `high`, holds the true number on nine nights of ten
    high: int
    undecided: int  # the epochs that the figures are about


def spot_check(prediction: Prediction, decided: Collection[int], count: int = SPOT_CHECK_EPOCHS) -> list[int]:
    """Draw undecided epochs that the model is confident of, in order of time. The same state gives the same draw."""
    confident = np.flatnonzero(prediction.probabilities.max(axis=1) >= CONFIDENT)
    waiting = np.setdiff1d(confident, list(decided))
    return sorted(np.random.default_rng(len(decided)).permutation(waiting)[:count].tolist())


def remaining_errors(
    prediction: Prediction,
    probabilities: Floats,
    suggestions: Sequence[Stage | None],
    decisions: Mapping[int, Stage],
    spot_checks: Collection[int] = (),
) -> RemainingErrors:
    """Estimate how many suggestions the technician would still change.

    `probabilities` and `suggestions` are the present ones, after learning. Of `spot_checks`, the decided ones count.
    """
    columns: dict[Stage | None, int] = {stage: column for column, stage in enumerate(MODEL_STAGES)}
    waiting = [epoch for epoch, stage in enumerate(suggestions) if stage in columns and epoch not in decisions]
    doubts = 1 - probabilities[waiting, [columns[suggestions[epoch]] for epoch in waiting]]
    chances = _shifted(doubts[~np.isnan(doubts)])
    means, variances = chances.sum(axis=1), _RUN_LENGTH * (chances * (1 - chances)).sum(axis=1)
    belief = _belief_in_shifts(prediction, {epoch: decisions[epoch] for epoch in spot_checks if epoch in decisions})
    counts = (means[:, None] + np.sqrt(variances)[:, None] * _DRAWS).ravel().clip(0, chances.shape[1])
    ends = [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]
    low, high = np.quantile(counts, ends, weights=belief.repeat(len(_DRAWS)), method="inverted_cdf")
    return RemainingErrors(float(belief @ means), round(low), round(high), chances.shape[1])


def _shifted(doubts: Floats) -> Floats:
    """Return the chance of each error, in a row for each shift."""
    doubts = doubts.astype(np.float64).clip(1e-4, 1 - 1e-4)
    odds = doubts / (1 - doubts) * np.exp(_SHIFTS)[:, None]
    return odds / (1 + odds)


def _belief_in_shifts(prediction: Prediction, checked: Mapping[int, Stage]) -> Floats:
    known = ~np.isnan(prediction.probabilities[:, 0])
    staged = {epoch: stage for epoch, stage in checked.items() if stage in MODEL_STAGES and known[epoch]}
    rows = prediction.probabilities[list(staged)]
    wrong = rows.argmax(axis=1) != [MODEL_STAGES.index(stage) for stage in staged.values()]
    chances = _shifted(1 - rows.max(axis=1))
    log_belief = np.log(np.where(wrong, chances, 1 - chances)).sum(axis=1)
    log_belief -= 3 * np.log1p((_SHIFTS / _SHIFT_SPREAD) ** 2 / 5)  # Student's t with five degrees of freedom
    belief = np.exp(log_belief - log_belief.max())
    return belief / belief.sum()
