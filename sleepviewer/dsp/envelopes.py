"""A signal reduced to what a screen can show."""

from functools import lru_cache

import numpy as np

from sleepviewer.core import Floats, Integers

_MOST_GATHERED = 24  # samples a column; `reduceat` pays for each column, and is the quicker only for deep ones


def envelope(samples: Floats, columns: int) -> tuple[Floats, Floats]:
    """Return the places, in samples, and the values of a line that touches each column's lowest and highest sample."""
    count = len(samples)
    if count <= 2 * columns:
        return np.arange(count, dtype=np.float64), samples
    starts, lasts, places = _columns(count, columns)
    depth = -(-count // columns)
    if depth <= _MOST_GATHERED:
        table = samples.take(np.minimum(starts + np.arange(depth)[:, None], lasts))
        lows, highs = table.min(axis=0), table.max(axis=0)
    else:
        lows, highs = np.minimum.reduceat(samples, starts), np.maximum.reduceat(samples, starts)
    # Going through a column the way that the signal does keeps a slope a thin line.
    rising = samples.take(starts) <= samples.take(lasts)
    values = np.empty(2 * columns, samples.dtype)
    values[::2], values[1::2] = np.where(rising, lows, highs), np.where(rising, highs, lows)
    return places, values


@lru_cache(maxsize=32)
def _columns(count: int, columns: int) -> tuple[Integers, Integers, Floats]:
    """Return each column's first and last sample, and its two places. One page after another has the same."""
    edges = np.arange(columns + 1) * count // columns
    places = (np.arange(2 * columns) + 0.5) * (count / columns / 2) - 0.5
    places.flags.writeable = False
    return edges[:-1], edges[1:] - 1, places
