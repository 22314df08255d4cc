"""Running means, quantiles and extremes, on numpy alone: scipy.ndimage would cost a report a fifth of its time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sleepviewer.core import Floats

_GAUSSIAN_REACH = 4  # in standard deviations


def moving_mean(values: Floats, width: int) -> Floats:
    """Return the centred mean along the first axis, over fewer values near the ends."""
    sums = np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, axis=0, dtype=float)])
    starts = np.arange(len(values)) - width // 2
    starts, stops = np.maximum(starts, 0), np.minimum(starts + width, len(values))
    return ((sums[stops] - sums[starts]).T / (stops - starts)).T


def gaussian_mean(values: Floats, spread: float) -> Floats:
    """Return the mean under a bell curve, whose standard deviation is `spread` values."""
    reach = int(_GAUSSIAN_REACH * spread + 0.5)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread) ** 2)
    return np.convolve(np.pad(values, reach, "edge"), weights / weights.sum(), "valid").astype(values.dtype)


def moving_quantile(values: Floats, width: int, share: float = 0.5) -> Floats:
    """Return the value that this share of an odd number of centred ones lie below. It is for short series."""
    rank = int(share * width)
    return np.partition(sliding_window_view(np.pad(values, width // 2, "symmetric"), width), rank)[:, rank]


def line_over_peaks(values: Floats, width: int) -> Floats:
    """Fill in every dip that is narrower than `width`."""
    highs = _window_maxima(np.pad(values, ((width - 1) // 2, width // 2), "symmetric"), width)
    return -_window_maxima(-np.pad(highs, (width // 2, (width - 1) // 2), "symmetric"), width)


def _window_maxima(values: Floats, width: int) -> Floats:
    covered = 1
    while covered < width:
        step = min(covered, width - covered)
        values, covered = np.maximum(values[:-step], values[step:]), covered + step
    return values
