"""Trains of the alpha rhythm."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sleepviewer.core import Integers
from sleepviewer.detection.eyes.alpha import SEGMENT_S, STEP_S, alpha_dominates
from sleepviewer.detection.waves.pieces import RATE_HZ, Piece, touches, widened
from sleepviewer.dsp.runs import runs

_SEGMENT, _STEP = SEGMENT_S * RATE_HZ, round(STEP_S * RATE_HZ)
_SHORTEST_STEPS = 3  # chance alone makes shorter trains
_WIDE_OPEN_HZ = (0.3, 100)


def alpha_trains(eeg: Piece, spindles: Integers) -> Integers:
    """Return where alpha dominates, other than at a spindle, whose slower kind lies in the same band."""
    segments = sliding_window_view(eeg.trace(*_WIDE_OPEN_HZ), _SEGMENT)[::_STEP]
    steps = np.arange(len(segments))[:, None] * _STEP + (_SEGMENT - _STEP) // 2 + np.array([0, _STEP])
    trains = runs(alpha_dominates(segments, RATE_HZ) & ~touches(widened(steps, _STEP, _STEP), spindles))
    return steps[0, 0] + trains[np.diff(trains)[:, 0] >= _SHORTEST_STEPS] * _STEP
