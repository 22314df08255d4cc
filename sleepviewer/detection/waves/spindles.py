"""Sleep spindles. Every threshold is a ratio, so the EEG's scale does not matter."""

import numpy as np

from sleepviewer.core import EPOCH_S, Floats, Integers
from sleepviewer.detection.waves.pieces import MARGIN_S, POWER_HZ, RATE_HZ, TOP_HZ, Piece, extremes_within, means_within
from sleepviewer.dsp.runs import joined, runs
from sleepviewer.dsp.smoothing import moving_mean

_SIGMA_HZ = (11, 16)
_BROAD_HZ = (4.5, TOP_HZ)  # without the slow waves that spindles ride on
_SMOOTHING = round(0.3 * POWER_HZ) | 1
_PEAK_TIMES_USUAL, _EDGE_TIMES_USUAL = 7, 3  # in sigma power
_PEAK_TIMES_MEAN = 4.5  # as in Luna
_LEAST_SHARE = 0.4  # of the broad band's power
_MUSCLE_HZ, _TIMES_MUSCLE = (18, TOP_HZ), 3
_SHORTEST_S, _LONGEST_S = 0.5, 3
_LONGEST_DIP_S = 0.1


def spindles(eeg: Piece) -> Integers:
    """Return the bursts of 11 to 16 Hz that stand out from the usual sigma power, and from the other frequencies."""
    if not eeg.usable.any():
        return np.empty((0, 2), int)
    smooth = moving_mean(eeg.power(*_SIGMA_HZ), _SMOOTHING)
    times_usual = smooth / _usual(eeg, smooth)
    bursts = joined(runs(times_usual > _EDGE_TIMES_USUAL), _LONGEST_DIP_S * POWER_HZ)
    lengths_s = np.diff(bursts)[:, 0] / POWER_HZ
    _, peaks = extremes_within(times_usual, bursts)
    own, broad, muscle = (means_within(eeg.power(*band), bursts) for band in (_SIGMA_HZ, _BROAD_HZ, _MUSCLE_HZ))
    is_pure = (own > _LEAST_SHARE * broad) & (own > _TIMES_MUSCLE * muscle)
    is_spindle = (lengths_s >= _SHORTEST_S) & (lengths_s <= _LONGEST_S) & (peaks > _PEAK_TIMES_USUAL) & is_pure
    return bursts[is_spindle] * (RATE_HZ // POWER_HZ)


def _usual(eeg: Piece, power: Floats) -> Floats:
    """Return the piece's median, or more where it is rich in spindles, or where alpha or muscle fills an epoch."""
    epochs = eeg.by_epoch(power)
    medians = np.median(epochs, axis=1)
    # The middle epoch's mean, which no movement can raise.
    mean = np.median(epochs[eeg.usable].mean(axis=1))
    usual = np.maximum(medians, max(np.median(medians[eeg.usable]), mean * _PEAK_TIMES_MEAN / _PEAK_TIMES_USUAL))
    return np.pad(usual.repeat(EPOCH_S * POWER_HZ), MARGIN_S * POWER_HZ, "edge")
