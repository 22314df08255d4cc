"""Stretches of consecutive samples."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sleepviewer.core import Flags, Integers

Number = TypeVar("Number", bound=np.integer[Any] | np.floating[Any])


def runs(flags: Flags) -> Integers:
    """Return a row of start and stop for each stretch of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def joined(spans: NDArray[Number], longest_gap: float) -> NDArray[Number]:
    """Return ordered rows of start and stop, with those that lie at most `longest_gap` apart made one."""
    if not len(spans):
        return spans
    apart = spans[1:, 0] - spans[:-1, 1] > longest_gap
    return np.column_stack([spans[np.append(True, apart), 0], spans[np.append(apart, True), 1]])
