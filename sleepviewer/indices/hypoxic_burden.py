"""The hypoxic burden (Azarbarzin 2019): the area of the falls in SpO2 that go with breathing events.

SpO2 is averaged around the events' ends, and the peaks on each side of that curve's nadir give the patient's window.
The window for a flat curve is Sleepviewer's choice. An event's baseline is the highest SpO2 in the 100 s before its
end. The sum is divided by the time with valid SpO2, and is n/a where that is under half.
"""

from typing import NamedTuple

import numpy as np
from msgspec import structs
from numpy.lib.stride_tricks import sliding_window_view

from sleepviewer.core import Floats, Integers
from sleepviewer.indices.figure import Figure
from sleepviewer.indices.periods import FigureMaker
from sleepviewer.indices.spans import spans

_BASELINE_S = 100
_REACH_S = 120  # of the mean curve, on each side of an event's end
_NADIR_S = (-10, 60)  # from an event's end; a nadir further off is another event's
_RIPPLE = 0.1  # a dip under this share of the rise so far does not end the climb to a peak
_LEAST_RIPPLE_PCT = 0.1
_LEAST_DIP_PCT = 1  # the peaks of a flatter mean curve lie where chance puts them
_USUAL_WINDOW_S = (-5, 45)


class Burden(NamedTuple):
    area_pct_min: float
    window_s: tuple[int, int]  # the two peaks, from an event's end


def burden_figure(maker: FigureMaker) -> Figure:
    """Return a period's hypoxic burden, over the apneas and hypopneas of rule 1A."""
    spo2, tally = maker.timeline.spo2, maker.tallies["ahi_1a"]

    def figure(value: float | None, words: str) -> Figure:
        return maker.figure("hypoxic_burden", "Hypoxic burden", value, "%·min/h", words)

    if spo2 is None:
        return figure(None, "there is no oximetry" if maker.timeline.signals else "it needs the recording")
    if tally.missing or not maker.time.any():
        return figure(None, tally.missing or f"there is no {maker.time_name}")
    valid_s = int(np.count_nonzero(maker.time & np.isfinite(spo2)))
    if 2 * valid_s < np.count_nonzero(maker.time):
        return figure(None, f"the oximeter works for under half of the {maker.time_name}")
    events = tally.during(maker.time)
    burden = event_burden(spo2, spans(events)[1])
    found = figure(
        3600 * burden.area_pct_min / valid_s, f"{valid_s / 60:.1f} min of {maker.time_name} with valid oximetry"
    )
    return structs.replace(found, events=events, provisional=found.provisional or tally.provisional)


def event_burden(spo2_pct: Floats, ends_s: Floats) -> Burden:
    """Sum the areas under each event's baseline. SpO2 has a value a second, and NaN adds nothing."""
    ends = np.rint(ends_s).astype(np.intp).clip(0, len(spo2_pct) - 1)
    padded = np.pad(spo2_pct.astype(float), _REACH_S, constant_values=np.nan)
    curves = sliding_window_view(padded, 2 * _REACH_S + 1)[ends]
    counts = np.isfinite(curves).sum(axis=0)
    if not counts.any():
        return Burden(0, (0, 0))
    known = np.flatnonzero(counts)
    first, last = _peaks(np.interp(np.arange(len(counts)), known, np.nansum(curves, axis=0)[known] / counts[known]))
    baselines = np.fmax.reduce(curves[:, _REACH_S - _BASELINE_S : _REACH_S + 1], axis=1)
    depths = np.nan_to_num(baselines[:, None] - curves[:, first : last + 1])
    # Where windows overlap, a second counts once, under the higher baseline.
    deepest = np.zeros(len(padded))
    seconds: Integers = ends[:, None] + np.arange(first, last + 1)
    np.maximum.at(deepest, seconds.ravel(), depths.ravel())
    return Burden(float(deepest.sum()) / 60, (first - _REACH_S, last - _REACH_S))


def _peaks(curve: Floats) -> tuple[int, int]:
    earliest, latest = (_REACH_S + offset_s for offset_s in _NADIR_S)
    nadir = earliest + int(curve[earliest : latest + 1].argmin())
    first, last = nadir - _steps_to_peak(curve[nadir::-1]), nadir + _steps_to_peak(curve[nadir:])
    if max(curve[first], curve[last]) - curve[nadir] < _LEAST_DIP_PCT:
        return _REACH_S + _USUAL_WINDOW_S[0], _REACH_S + _USUAL_WINDOW_S[1]
    return first, last


def _steps_to_peak(curve: Floats) -> int:
    highest = np.maximum.accumulate(curve)
    has_turned = highest - curve > np.maximum(_RIPPLE * (highest - curve[0]), _LEAST_RIPPLE_PCT)
    return int(curve[: has_turned.argmax() if has_turned.any() else len(curve)].argmax())
