"""Slow versions of fast signals."""

import numpy as np

from sleepviewer.core import Floats


def block_means(samples: Floats, rate_hz: float, block_hz: int, second_count: int) -> Floats:
    """Return `block_hz` means for each second. A signal that is slower than that has its samples repeated."""
    starts = (np.arange(second_count * block_hz) * (rate_hz / block_hz)).astype(np.intp).clip(max=len(samples) - 1)
    samples = samples[: max(round(second_count * rate_hz), starts[-1] + 1)]
    return np.add.reduceat(samples, starts, dtype=np.float64) / np.maximum(np.diff(starts, append=len(samples)), 1)
