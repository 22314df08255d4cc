"""Stretches of consecutive samples."""

import numpy as np

from sleepviewer.core import Flags, Integers


def runs(flags: Flags) -> Integers:
    """Return a row of start and stop for each stretch of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
