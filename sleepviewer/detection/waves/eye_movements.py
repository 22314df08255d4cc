"""Rapid and slow eye movements, told from the EEG that an EOG also sees.

Two EOGs show a movement out of phase and EEG in phase. With one, a movement is much larger there than in the EEG.
"""

from collections.abc import Sequence

import numpy as np

from sleepviewer.core import Flags, Floats, Integers
from sleepviewer.detection.waves.pieces import (
    RATE_HZ,
    Piece,
    extremes_within,
    heights_within,
    medians_around,
    sums_within,
    touches,
    widened,
)
from sleepviewer.dsp.runs import joined, runs

_RAPID_BAND_HZ = (0.3, 5)
_SLOW_BAND_HZ = (0.1, 1)
_RISE = round(0.15 * RATE_HZ)  # samples in which a rapid movement makes much of its way
_RAPID_UV, _SLOW_UV = 30, 30  # in each EOG, on average
_LONGEST_RISE = round(0.5 * RATE_HZ)  # the manual's line between rapid and slow
_ABRUPT_SHARE = 0.5  # of the whole way, made in one rise: a large slow movement is as steep, but goes on
_SLOW_SWING = (round(0.75 * RATE_HZ), 5 * RATE_HZ)  # from one side to the other
_AROUND = round(0.4 * RATE_HZ)
_SETTLING = 2 * RATE_HZ  # in which the amplifier lets a steady gaze fade, as if the eye drifted back
_OUT_OF_PHASE = -0.6  # a correlation
_LEAST_BALANCE = 0.25  # of the smaller EOG's height to the larger's
_TIMES_EEG = 1.5
_TIMES_CHANCE = 5  # the median rise, on top of the eyes' own drift


def are_ocular(eogs: Sequence[Piece], eeg: Piece | None, spans: Integers, band_hz: tuple[float, float]) -> Flags:
    """Tell for each span whether the eyes moved in it. One EOG needs an EEG to be compared with."""
    traces = [eog.trace(*band_hz) for eog in eogs]
    heights_uv = np.array([heights_within(trace, spans) for trace in traces])
    if len(traces) == 2:
        is_balanced = heights_uv.min(axis=0) > _LEAST_BALANCE * heights_uv.max(axis=0)
        return is_balanced & (_correlations(traces[0], traces[1], spans) < _OUT_OF_PHASE)
    if not eeg:
        return np.zeros(len(spans), bool)
    return heights_uv[0] > _TIMES_EEG * heights_within(eeg.trace(*band_hz), spans)


def gaze(eogs: Sequence[Piece], band_hz: tuple[float, float]) -> Floats:
    """Return the movement that an EOG shows, in µV; from two, without what they share."""
    first = eogs[0].trace(*band_hz)
    return (first - eogs[1].trace(*band_hz)) / 2 if len(eogs) == 2 else first


def rapid_eye_movements(eogs: Sequence[Piece], eeg: Piece | None) -> Integers:
    """Return the span of each movement's first deflection, blinks included."""
    trace = gaze(eogs, _RAPID_BAND_HZ)
    rises_uv = _rises_uv(trace)
    least_uv = _RAPID_UV if len(eogs) == 2 else _TIMES_EEG * _RAPID_UV
    spans = runs(rises_uv > least_uv)
    spans = widened(spans[np.diff(spans)[:, 0] <= _LONGEST_RISE], 0, _RISE)
    # What two EOGs share shows how far EEG and noise reach by chance. A single one must show that itself.
    chance = eogs[0].trace(*_RAPID_BAND_HZ) - trace if len(eogs) == 2 else trace
    _, steepest_uv = extremes_within(rises_uv, spans)
    stands_out = steepest_uv - medians_around(rises_uv, spans) > _TIMES_CHANCE * medians_around(
        _rises_uv(chance), spans
    )
    around = widened(spans, _AROUND, _AROUND)
    is_abrupt = steepest_uv > _ABRUPT_SHARE * heights_within(trace, around)
    return joined(spans[stands_out & is_abrupt & are_ocular(eogs, eeg, around, _RAPID_BAND_HZ)], 0)


def slow_eye_movements(eogs: Sequence[Piece], eeg: Piece | None) -> Integers:
    """Return the stretches in which the eyes roll: at least to one side and back."""
    trace = gaze(eogs, _SLOW_BAND_HZ)
    turns = np.flatnonzero(np.diff(np.diff(trace) > 0)) + 1
    swings = np.column_stack([turns[:-1], turns[1:]])
    lengths = np.diff(turns)
    least_uv = _SLOW_UV if len(eogs) == 2 else _TIMES_EEG * _SLOW_UV
    swings = swings[
        (lengths >= _SLOW_SWING[0]) & (lengths <= _SLOW_SWING[1]) & (np.abs(np.diff(trace[turns])) > least_uv)
    ]
    swings = swings[are_ocular(eogs, eeg, swings, _SLOW_BAND_HZ)]
    swings = swings[~touches(swings, widened(rapid_eye_movements(eogs, eeg), _SETTLING // 2, _SETTLING))]
    rolls = joined(swings, RATE_HZ)
    return rolls[np.diff(np.searchsorted(swings[:, 0], rolls))[:, 0] >= 2]


def _rises_uv(trace: Floats) -> Floats:
    return np.abs(trace[_RISE:] - trace[:-_RISE])


def _correlations(left: Floats, right: Floats, spans: Integers) -> Floats:
    lengths = np.maximum(np.diff(spans.clip(0, len(left)))[:, 0], 1)
    left_sums, right_sums = sums_within(left, spans), sums_within(right, spans)
    shared = sums_within(left * right, spans) - left_sums * right_sums / lengths
    left_own = sums_within(left**2, spans) - left_sums**2 / lengths
    right_own = sums_within(right**2, spans) - right_sums**2 / lengths
    return shared / np.sqrt(np.maximum(left_own * right_own, 1e-12))
