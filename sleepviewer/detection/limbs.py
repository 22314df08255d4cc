"""Leg movements, and the periodic series that they form."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from scipy import ndimage

from sleepviewer.core import Derivation, Event, EventType, Floats, Kind, ModelError, Rules, Status
from sleepviewer.detection.levels import LEVEL_HZ, SLOWEST_RATE_HZ, fast_level, resting
from sleepviewer.detection.sources import Sources
from sleepviewer.dsp.runs import joined, runs
from sleepviewer.indices.plm import periodic_movements

_QUIET_S = 0.5
_FAINTEST_UV = 0.1  # below any amplifier's own noise, so the channel is flat or its unit is wrong
_STRIDE = 7  # a sample of the steps is enough
_HEARTBEAT_BLOCKS = 5  # a median over these leaves out the ECG's spikes
# On a noisy channel the rule's microvolts lie within the noise, so the thresholds are at least these shares of rest.
_LEAST_ONSET, _LEAST_END = 1.0, 0.35


def find_limb_movements(sources: Sources) -> list[Event]:
    legs = [leg for leg in sources.of_kind(Kind.EMG_LEG) if not leg.backup]
    if not legs:
        raise ModelError("the recording has no leg EMG")
    usable = [leg for leg in legs if leg.unit == "uV" and leg.rate_hz >= SLOWEST_RATE_HZ]
    if not usable:
        raise ModelError(f"the rule needs leg EMG in a unit of voltage, at {SLOWEST_RATE_HZ} Hz or more")
    found = [movements for leg in usable if (movements := _movements(sources, leg)) is not None]
    if not found:
        raise ModelError(f"no leg EMG holds a signal above {_FAINTEST_UV} µV; check its unit")
    return sorted((movement for movements in found for movement in movements), key=lambda event: event.onset_s)


def _movements(sources: Sources, leg: Derivation) -> list[Event] | None:
    rules = sources.scoring.rules
    samples_uv = sources.read(leg)
    level_uv = fast_level(samples_uv, leg.rate_hz, int(sources.recording.duration_s))
    if not np.any(level_uv > _FAINTEST_UV):
        return None
    rest_uv = np.maximum(resting(level_uv, 30), _flicker_uv(samples_uv))
    above_uv = ndimage.median_filter(np.nan_to_num(level_uv - rest_uv), _HEARTBEAT_BLOCKS)
    strong = above_uv >= np.maximum(rules.limb_onset_uv, _LEAST_ONSET * rest_uv)
    active = above_uv > np.maximum(rules.limb_end_uv, _LEAST_END * rest_uv)
    movements = []
    for first, stop in joined(runs(active | strong), round(_QUIET_S * LEVEL_HZ) - 1).tolist():
        first += int(strong[first:stop].argmax())
        duration_s = (stop - first) / LEVEL_HZ
        if strong[first] and rules.limb_min_s <= duration_s <= rules.limb_max_s:
            reason = f"the EMG rose {above_uv[first:stop].max():.0f} µV above rest"
            movements.append(
                Event(first / LEVEL_HZ, duration_s, EventType.LIMB_MOVEMENT, leg.label, Status.SUGGESTED, reason=reason)
            )
    return movements


def _flicker_uv(samples_uv: Floats) -> float:
    """Return half a digital step. In a coarse export, a still leg flickers between two values by this much."""
    steps_uv = np.abs(samples_uv[1::_STRIDE] - samples_uv[:-1:_STRIDE])
    steps_uv = steps_uv[steps_uv > 0]
    return float(steps_uv.min()) / 2 if len(steps_uv) else 0


def with_series(events: Sequence[Event], rules: Rules) -> list[Event]:
    """Return the events, which are in time order, with each PLM series added and named in its suggested movements."""
    series = periodic_movements(events, rules).series
    counts = {movement: len(movements) for movements in series for movement in movements}
    named = [
        replace(event, reason=f"{event.reason}; one of {counts[event]} in a PLM series")
        if event in counts and event.status is Status.SUGGESTED
        else event
        for event in events
    ]
    spans = [_series_event(movements) for movements in series]
    # A shorter one would be counted as a movement itself.
    return named + [span for span in spans if span.duration_s > rules.limb_max_s]


def _series_event(movements: list[Event]) -> Event:
    first, last = movements[0], movements[-1]
    reason = (
        f"{len(movements)} movements, {(last.onset_s - first.onset_s) / (len(movements) - 1):.0f} s apart on average"
    )
    return Event(
        first.onset_s, last.end_s - first.onset_s, EventType.PLMS, first.channel, Status.SUGGESTED, reason=reason
    )
