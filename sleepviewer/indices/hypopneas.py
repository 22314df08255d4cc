"""Which hypopnea rules an event meets."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sleepviewer.core import Event, EventType, Floats, Rules
from sleepviewer.indices.oximetry import largest_falls, whole_pct
from sleepviewer.indices.spans import spans

_SLACK_S = 2  # a span drawn by hand may just miss the reading before the fall, or the nadir


class Consequences(NamedTuple):
    """What followed a breathing event."""

    desaturation_pct: float | None  # None where the depth is not known
    desaturation_scored: bool  # a desaturation event belongs to it, whatever its depth
    arousal: bool

    def meets(self, rule: str, rules: Rules) -> bool | None:
        """Tell whether it meets rule "1A" or "1B"; None where that cannot be known without oximetry."""
        if rule == "1A" and (self.arousal or (self.desaturation_scored and self.desaturation_pct is None)):
            return True
        if self.desaturation_pct is None:
            return None
        return self.desaturation_pct >= (rules.desaturation_1a_pct if rule == "1A" else rules.desaturation_1b_pct)


def desaturation_depths(desaturations: Sequence[Event], spo2: Floats | None = None) -> list[float | None]:
    """Return each one's depth as it was scored, or else as `spo2`, one value a second, shows it."""
    onsets_s, ends_s = spans(desaturations)
    measured = _falls(spo2, onsets_s - _SLACK_S, ends_s + _SLACK_S)
    return [
        fall if event.desaturation_pct is None else round(event.desaturation_pct, 1)
        for event, fall in zip(desaturations, measured, strict=True)
    ]


def consequences(
    breathing: Sequence[Event], events: Sequence[Event], rules: Rules, spo2: Floats | None = None
) -> list[Consequences]:
    """Find what followed each breathing event among the night's `events`, which are in time order.

    The depth is the larger of the event's own and that of a desaturation that starts after its onset and reaches its
    nadir, taken as its end, in time. Without either it is measured in `spo2`.
    """
    desaturations = [event for event in events if event.type is EventType.DESATURATION]
    depths = desaturation_depths(desaturations, spo2)
    falls_from_s = [event.onset_s for event in desaturations]
    arousals_s = [event.onset_s for event in events if event.type is EventType.AROUSAL]
    onsets_s, ends_s = spans(breathing)
    found = []
    for event, measured in zip(breathing, _falls(spo2, onsets_s, ends_s + rules.desaturation_lag_s), strict=True):
        latest_s = event.end_s + rules.desaturation_lag_s
        nearby = range(bisect_left(falls_from_s, event.onset_s), bisect_right(falls_from_s, latest_s))
        linked = [depths[index] for index in nearby if desaturations[index].end_s <= latest_s]
        known = [depth for depth in (event.desaturation_pct, *linked) if depth is not None]
        arousal = bisect_left(arousals_s, event.onset_s) < bisect_right(arousals_s, event.end_s + rules.arousal_lag_s)
        found.append(Consequences(round(max(known), 1) if known else measured, bool(linked), arousal))
    return found


def _falls(spo2: Floats | None, starts_s: Floats, stops_s: Floats) -> list[float | None]:
    falls = whole_pct(largest_falls(np.empty(0) if spo2 is None else spo2, starts_s, stops_s))
    return [None if math.isnan(fall) else fall for fall in falls.tolist()]
