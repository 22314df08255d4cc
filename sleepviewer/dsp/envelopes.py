"""A signal reduced to what a screen can show."""

import numpy as np

from sleepviewer.core import Floats, Integers


def envelope(samples: Floats, columns: int) -> tuple[Floats, Floats]:
    """Return the places, in samples, and the values of a line that touches each column's lowest and highest sample."""
    count = len(samples)
    if count <= 2 * columns:
        return np.arange(count, dtype=np.float64), samples
    starts: Integers = np.arange(columns) * count // columns
    lows, highs = np.minimum.reduceat(samples, starts), np.maximum.reduceat(samples, starts)
    # Going through a column the way that the signal does keeps a slope a thin line.
    rising = samples[starts] <= samples[np.append(starts[1:], count) - 1]
    values = np.empty(2 * columns, samples.dtype)
    values[::2], values[1::2] = np.where(rising, lows, highs), np.where(rising, highs, lows)
    return (np.arange(2 * columns) + 0.5) * (count / columns / 2) - 0.5, values
