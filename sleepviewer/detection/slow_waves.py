"""The slow waves that make an epoch N3. It needs numpy alone, so the window can mark them on any page."""

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.dsp.filters import band_filtered

SLOWEST_HZ, FASTEST_HZ = 0.5, 2
# The height is the one that a scorer reads: the display's low filter keeps 86% at 0.5 Hz. The high filter keeps 99% at
# 2 Hz, and stops spindles and muscle from adding to the peaks.
_HEIGHT_BAND_HZ = (0.3, 5)
# Zero crossings need a smoother trace, or a ripple would cut a wave in two.
_TIMING_BAND_HZ = (0.3, 2.5)
_TOLERANCE = 1.03


def slow_wave_spans(samples_uv: Floats, rate_hz: float, min_uv: float = 75) -> Floats:
    """Return a row of start and stop, in seconds from the first sample, for each 0.5 to 2 Hz wave above `min_uv`.

    A wave is a negative half and the positive half after it. Pass 5 s more on each side than is wanted.
    """
    if len(samples_uv) < rate_hz / FASTEST_HZ:
        return np.empty((0, 2))
    trace = band_filtered(samples_uv, rate_hz, *_HEIGHT_BAND_HZ)
    timing = band_filtered(samples_uv, rate_hz, *_TIMING_BAND_HZ)
    crossings = np.flatnonzero((timing[:-1] >= 0) & (timing[1:] < 0)) + 1
    if len(crossings) < 2:
        return np.empty((0, 2))
    heights_uv = (np.maximum.reduceat(trace, crossings) - np.minimum.reduceat(trace, crossings))[:-1]
    lengths_s = np.diff(crossings) / rate_hz
    in_band = (lengths_s * FASTEST_HZ * _TOLERANCE >= 1) & (lengths_s * SLOWEST_HZ <= _TOLERANCE)
    return np.column_stack([crossings[:-1], crossings[1:]])[in_band & (heights_uv > min_uv)] / rate_hz
