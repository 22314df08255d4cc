"""Leg movements, and bursts that are nearly strong enough, or of nearly the right length, to be one."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sleepviewer.core import Derivation, Event, EventType, Floats, Kind, ModelError, Monitor, Pass, Rules, Status
from sleepviewer.detection.candidates import CLEAR_OF_LINE, LINE_LOGIT, Candidates
from sleepviewer.detection.detector import Detector, Found
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.detection.levels import LEVEL_HZ, SLOWEST_RATE_HZ, fast_level, resting
from sleepviewer.dsp.runs import joined, runs

_QUIET_S = 0.5
_STRIDE = 7  # a sample of the steps is enough
_HEARTBEAT_BLOCKS = 5  # a median over these leaves out the ECG's spikes
# On a noisy channel the rule's microvolts lie within the noise, so the thresholds are at least these shares of rest.
_LEAST_ONSET, _LEAST_END = 1.0, 0.35
# How near to the rule a possible miss comes, as shares of its limits.
_WEAKEST, _SHORTEST, _LONGEST = 0.6, 0.7, 1.2
_MOST_MISSES_PER_H = 15  # in each leg
# Set by reason, not fitted: a burst is at the line where it just meets the rule, and 95% sure at these multiples.
_SURE_STRENGTH, _SURE_ABOVE_SHORTEST, _SURE_BELOW_LONGEST = 2, 2, 1.3
_SURE_LOGIT, _SUREST_LOGIT = 3, 4
_FULL_STRENGTH, _FULL_NOISE_UV = 8, 10


class _Burst(NamedTuple):
    label: str
    onset_s: float
    duration_s: float
    rise_uv: float
    strength: float  # as a multiple of the rise that a movement needs there
    rest_uv: float


def _find(night: DetectorInput, monitor: Monitor) -> Found:
    legs = [leg for leg in night.of_kind(Kind.EMG_LEG) if not leg.backup]
    if not legs:
        raise ModelError("the recording has no leg EMG")
    usable = [leg for leg in legs if leg.unit == "uV" and leg.rate_hz >= SLOWEST_RATE_HZ]
    if not usable:
        raise ModelError(f"the rule needs leg EMG in a unit of voltage, at {SLOWEST_RATE_HZ} Hz or more")
    faults = {sensor.label: sensor.fault for sensor in night.signals.of_kinds({Kind.EMG_LEG}) if sensor.fault}
    working = [leg for leg in usable if leg.label not in faults]
    if not working:
        raise ModelError(faults[usable[0].label])
    rules = night.rules
    bursts = [burst for leg in working for burst in _with_few_misses(_bursts(night, leg), night)]
    candidates = Candidates.of(
        [_movement(burst, rules) for burst in bursts],
        np.array([LINE_LOGIT + _margin(burst, rules) for burst in bursts]),
        _features(bursts, rules),
        np.array([not rules.limb_min_s <= burst.duration_s <= rules.limb_max_s for burst in bursts], bool),
    )
    return Found(notices=list(faults.values()), candidates=candidates)


def _bursts(night: DetectorInput, leg: Derivation) -> list[_Burst]:
    rules = night.rules
    samples_uv = night.read(leg)
    level_uv = fast_level(samples_uv, leg.rate_hz, night.recording.second_count)
    rest_uv = np.maximum(resting(level_uv, 30), _flicker_uv(samples_uv))
    above_uv = ndimage.median_filter(np.nan_to_num(level_uv - rest_uv), _HEARTBEAT_BLOCKS)
    strengths = np.nan_to_num(above_uv / np.maximum(rules.limb_onset_uv, _LEAST_ONSET * rest_uv))
    active = (above_uv > np.maximum(rules.limb_end_uv, _LEAST_END * rest_uv)) | (strengths >= 1)
    spans = joined(runs(active), round(_QUIET_S * LEVEL_HZ) - 1)
    peaks = np.maximum.reduceat(strengths * active, spans[:, 0])
    spans, peaks = spans[peaks >= _WEAKEST], peaks[peaks >= _WEAKEST]
    next_starts = np.append(spans[:, 0], len(active))[1:]
    bursts = []
    for (first, stop), peak, next_start in zip(spans.tolist(), peaks.tolist(), next_starts.tolist(), strict=True):
        first += int((strengths[first:stop] >= (1 if peak >= 1 else _WEAKEST)).argmax())
        duration_s = (stop - first) / LEVEL_HZ
        has_room = next_start - first >= rules.limb_min_s * LEVEL_HZ
        if has_room and _SHORTEST * rules.limb_min_s <= duration_s <= _LONGEST * rules.limb_max_s:
            rise_uv = float(above_uv[first:stop].max())
            bursts.append(_Burst(leg.label, first / LEVEL_HZ, duration_s, rise_uv, peak, float(rest_uv[first])))
    return bursts


def _with_few_misses(bursts: list[_Burst], night: DetectorInput) -> list[_Burst]:
    """Keep all that meet the rule and the nearest of the others, of which a restless channel has thousands."""
    margins = np.array([_margin(burst, night.rules) for burst in bursts])
    most_misses = math.ceil(_MOST_MISSES_PER_H * max(night.recording.duration_s / 3600, 1))
    kept = np.argsort(-margins, kind="stable")[: np.count_nonzero(margins >= 0) + most_misses]
    return [bursts[row] for row in kept.tolist()]


def _margin(burst: _Burst, rules: Rules) -> float:
    """Return the log-odds by which a burst clears the nearest of the rule's three limits; below zero it fails one."""
    clearance = min(
        math.log(burst.strength, _SURE_STRENGTH),
        math.log(burst.duration_s / rules.limb_min_s, _SURE_ABOVE_SHORTEST),
        math.log(rules.limb_max_s / burst.duration_s, _SURE_BELOW_LONGEST),
    )
    margin = min(clearance * (_SURE_LOGIT - LINE_LOGIT), _SUREST_LOGIT - LINE_LOGIT)
    return margin if margin >= 0 else min(margin, -CLEAR_OF_LINE)


def _movement(burst: _Burst, rules: Rules) -> Event:
    """One that is a little too short or long is offered at the rule's limit, so that it counts once accepted."""
    duration_s = min(max(burst.duration_s, rules.limb_min_s), rules.limb_max_s)
    reason = f"the EMG rose {burst.rise_uv:.0f} µV above rest"
    if burst.strength < 1:
        reason += f"; that is {math.floor(100 * burst.strength)}% of what a movement needs"
    if duration_s != burst.duration_s:
        reason += f"; it lasted {burst.duration_s:.2f} s, and the rule's limit is {duration_s:g} s"
    return Event(burst.onset_s, duration_s, EventType.LIMB_MOVEMENT, burst.label, Status.SUGGESTED, reason=reason)


def _features(bursts: list[_Burst], rules: Rules) -> Floats:
    """Return each burst's strength, its length, the noise around it, and whether it is in the first leg."""
    strengths = np.array([burst.strength for burst in bursts])
    lengths_s = np.array([burst.duration_s for burst in bursts])
    rests_uv = np.array([burst.rest_uv for burst in bursts])
    columns: list[Floats] = [
        np.interp(np.log(strengths), np.log([_WEAKEST, _FULL_STRENGTH]), (0, 1)),
        np.interp(np.log(lengths_s), np.log([rules.limb_min_s, rules.limb_max_s]), (0, 1)),
        np.interp(rests_uv, (0, _FULL_NOISE_UV), (0, 1)),
        np.array([burst.label == bursts[0].label for burst in bursts], float),
    ]
    return np.column_stack(columns)


def _flicker_uv(samples_uv: Floats) -> float:
    """Return half a digital step. In a coarse export, a still leg flickers between two values by this much."""
    steps_uv = np.abs(samples_uv[1::_STRIDE] - samples_uv[:-1:_STRIDE])
    steps_uv = steps_uv[steps_uv > 0]
    return float(steps_uv.min()) / 2 if len(steps_uv) else 0


DETECTOR = Detector("limb movements", _find, Pass.LIMBS, effort=2, stands_alone=True)
