"""Running means."""

import numpy as np

from sleepviewer.core import Floats


def moving_mean(values: Floats, width: int) -> Floats:
    """Return the centred mean along the first axis, over fewer values near the ends."""
    sums = np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, axis=0, dtype=float)])
    starts = np.arange(len(values)) - width // 2
    starts, stops = np.maximum(starts, 0), np.minimum(starts + width, len(values))
    return ((sums[stops] - sums[starts]).T / (stops - starts)).T
