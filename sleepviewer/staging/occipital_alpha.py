"""Alpha at the back of the head counts for wake against N1. No staging model reads that site.

It counts one way only: without alpha the eyes may just be open.
"""

import numpy as np

from sleepviewer.core import EPOCH_S, MODEL_STAGES, Flags, Floats, Stage

_W, _N1 = MODEL_STAGES.index(Stage.W), MODEL_STAGES.index(Stage.N1)
_LEAST_DOUBT = 0.1  # the probability of N1, below which alpha would add little
# The manual scores W where alpha fills more than half of the epoch. The weight is a judgement, and so is kept small.
_ALPHA_S = (EPOCH_S / 2, 2 * EPOCH_S / 3)
_ODDS_FACTORS = (1, 4)


def between_wake_and_n1(probabilities: Floats) -> Flags:
    """Flag the epochs whose two likeliest stages are W and N1, and in which N1 is a real possibility."""
    others = np.delete(probabilities, [_W, _N1], axis=1).max(axis=1)
    return (probabilities[:, [_W, _N1]].min(axis=1) > others) & (probabilities[:, _N1] >= _LEAST_DOUBT)


def weighed_by_alpha(probabilities: Floats, alpha_s: Floats) -> Floats:
    """Move probability from N1 to W in those epochs. `alpha_s` is NaN where it was not measured."""
    factors = np.interp(np.nan_to_num(alpha_s), _ALPHA_S, _ODDS_FACTORS)
    moved = between_wake_and_n1(probabilities) & (factors > 1)
    wake, n1 = probabilities[moved, _W], probabilities[moved, _N1]
    weighed = probabilities.copy()
    weighed[moved, _N1] = (wake + n1) * n1 / (factors[moved] * wake + n1)
    weighed[moved, _W] = wake + n1 - weighed[moved, _N1]
    return weighed
