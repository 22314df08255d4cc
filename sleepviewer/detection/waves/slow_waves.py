"""The slow waves that make an epoch N3, and K-complexes. Blinks, eye movements and body movements are neither."""

from collections.abc import Sequence

import numpy as np

from sleepviewer.core import Flags, Integers
from sleepviewer.detection.waves.eye_movements import are_ocular, gaze
from sleepviewer.detection.waves.pieces import (
    POWER_HZ,
    RATE_HZ,
    TOP_HZ,
    Piece,
    extremes_within,
    heights_within,
    means_within,
    medians_around,
    sums_within,
    touches,
    widened,
)
from sleepviewer.dsp.runs import runs
from sleepviewer.sensors.signal_loss import FAST_HZ

SLOWEST_HZ, FASTEST_HZ = 0.5, 2
# The height is the one that a scorer reads: the display's low filter keeps 86% at 0.5 Hz. The high filter keeps 99% at
# 2 Hz, and stops spindles and muscle from adding to the peaks.
_HEIGHT_BAND_HZ = (0.3, 5)
# Zero crossings need a smoother trace, or a ripple would cut a wave in two.
_TIMING_BAND_HZ = (0.3, 2.5)
_TOLERANCE = 1.03
_MUSCLE_UV = 6  # root mean square above FAST_HZ, during a wave
_HIGHEST_UV = 800
_LEAST_GAZE_SHARE = 0.3  # of a wave's height: a smaller movement of the eyes cannot have made it
_BETA_HZ, _THETA_HZ, _RHYTHMS_HZ = (18, TOP_HZ), (2.5, 8), (8, 16)
_WAKING_BETA_TO_THETA, _WAKING_BETA_TO_RHYTHMS = 0.02, 0.3  # in power
_LOW_UV = 25  # the median distance from zero, which a run of true slow waves exceeds however noisy it is
_BLINK_UV = 40
_BLINK_WIDTH_S = 0.3  # at half its height
_BLINK_TIMES_TROUGH = 2.2
_K_COMPLEX_UV, _K_TROUGH_UV = 75, 40
_K_TIMES_BACKGROUND = 1.7
_K_TIMES_USUAL = 8  # the median distance from zero: amid slow waves, none stands out
_K_BACKGROUND = 3 * RATE_HZ  # on each side
_K_LONGEST_TROUGH_S = 0.8


def slow_waves(eeg: Piece, eogs: Sequence[Piece], least_uv: float) -> Integers:
    """Return each 0.5 to 2 Hz wave above `least_uv`. A wave is a negative half and the positive half after it."""
    waves = _waves(eeg, least_uv)
    return waves[_are_cerebral(eeg, eogs, waves)]


def k_complexes(eeg: Piece, eogs: Sequence[Piece]) -> Integers:
    """Return the waves that begin with a sharp peak, and stand out from the seconds before and after.

    The peak should be negative, but many files hold their EEG upside down.
    """
    waves = np.concatenate([_outstanding(eeg, 1), _outstanding(eeg, -1)])
    waves = waves[np.argsort(waves[:, 0])]
    # Read the wrong way up, a complex's second half passes for the first of a lower one.
    heights_uv = heights_within(eeg.trace(*_HEIGHT_BAND_HZ), waves)
    overlapping = np.flatnonzero(waves[1:, 0] < waves[:-1, 1])
    waves = np.delete(waves, overlapping + (heights_uv[overlapping] >= heights_uv[overlapping + 1]), axis=0)
    return waves[_are_cerebral(eeg, eogs, waves)]


def blinks(eeg: Piece) -> Integers:
    """Return the narrow positive peaks that have no trough to match, as the cornea throws on the forehead."""
    trace = eeg.trace(*_HEIGHT_BAND_HZ)
    peaks = runs(trace > _BLINK_UV)
    around = widened(peaks, RATE_HZ // 2, RATE_HZ // 2)
    lows_uv, _ = extremes_within(trace, around)
    _, highs_uv = extremes_within(trace, peaks)
    nearby = trace[
        (peaks.mean(axis=1, keepdims=True).astype(int) + np.arange(-RATE_HZ // 2, RATE_HZ // 2)) % len(trace)
    ]
    widths_s = (nearby > highs_uv[:, None] / 2).sum(axis=1) / RATE_HZ
    return peaks[(widths_s <= _BLINK_WIDTH_S) & (highs_uv > -_BLINK_TIMES_TROUGH * lows_uv)]


def _outstanding(eeg: Piece, sign: int) -> Integers:
    waves, trace = _waves(eeg, _K_COMPLEX_UV, sign), sign * eeg.trace(*_HEIGHT_BAND_HZ)
    lows_uv, highs_uv = extremes_within(trace, waves)
    before = waves[:, :1] + np.array([-_K_BACKGROUND, -RATE_HZ // 2])
    after = waves[:, 1:] + np.array([RATE_HZ // 2, _K_BACKGROUND])
    background_uv = (heights_within(trace, before) + heights_within(trace, after)) / 2
    troughs_s = sums_within(sign * eeg.trace(*_TIMING_BAND_HZ) < 0, waves) / RATE_HZ
    is_sharp = (lows_uv < -_K_TROUGH_UV) & (troughs_s <= _K_LONGEST_TROUGH_S)
    least_uv = np.maximum(_K_TIMES_BACKGROUND * background_uv, _K_TIMES_USUAL * medians_around(np.abs(trace), waves))
    return waves[is_sharp & (highs_uv - lows_uv > least_uv)]


def _waves(eeg: Piece, least_uv: float, sign: int = 1) -> Integers:
    timing = sign * eeg.trace(*_TIMING_BAND_HZ)
    crossings = np.flatnonzero((timing[:-1] >= 0) & (timing[1:] < 0)) + 1
    waves = np.column_stack([crossings[:-1], crossings[1:]])
    lengths_s = np.diff(crossings) / RATE_HZ
    in_band = (lengths_s * FASTEST_HZ * _TOLERANCE >= 1) & (lengths_s * SLOWEST_HZ <= _TOLERANCE)
    return waves[in_band & (heights_within(eeg.trace(*_HEIGHT_BAND_HZ), waves) > least_uv)]


def _are_cerebral(eeg: Piece, eogs: Sequence[Piece], waves: Integers) -> Flags:
    heights_uv = heights_within(eeg.trace(*_HEIGHT_BAND_HZ), waves)
    muscle = means_within(eeg.power(FAST_HZ, TOP_HZ), waves * POWER_HZ // RATE_HZ)
    is_artefact = (heights_uv > _HIGHEST_UV) | (muscle > _MUSCLE_UV**2) | touches(waves, blinks(eeg))
    is_artefact |= _are_on_waking_background(eeg, waves)
    if eogs:
        is_large = heights_within(gaze(eogs, _HEIGHT_BAND_HZ), waves) > _LEAST_GAZE_SHARE * heights_uv
        is_artefact |= is_large & are_ocular(eogs, eeg, waves, _HEIGHT_BAND_HZ)
    return ~is_artefact


def _are_on_waking_background(eeg: Piece, waves: Integers) -> Flags:
    """Blinks and glances rise from a low, fast EEG, whichever way up it is and with no EOG to show them."""
    beta, theta, rhythms = (
        medians_around(eeg.power(*band_hz), waves, POWER_HZ) for band_hz in (_BETA_HZ, _THETA_HZ, _RHYTHMS_HZ)
    )
    usual_uv = medians_around(np.abs(eeg.trace(*_HEIGHT_BAND_HZ)), waves)
    return (beta > _WAKING_BETA_TO_THETA * theta) & (beta > _WAKING_BETA_TO_RHYTHMS * rhythms) & (usual_uv < _LOW_UV)
