"""The steps in which a breathing trace's scale follows its sensor through the night.

A cannula that slips, or a turn in bed, changes the breaths' size tenfold. A scale that glided would hide the falls
that are scored, so it holds for minutes at least and each change is marked.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.dsp.smoothing import line_over_peaks, moving_quantile

if TYPE_CHECKING:
    from sleepviewer.sensors.excursions import Excursion

_SHORTEST_S = 300
_LONGEST_DIP_S = 180
_JOLT_S = 9
_LEAST_CHANGE = 1.7


class GainStep(NamedTuple):
    """A stretch of one sensor that is drawn at one scale."""

    start_s: int
    breath_size: float  # of a full breath, in the signal's unit


def gain_steps(sensor: "Excursion") -> tuple[GainStep, ...]:
    """Return a sensor's steps in time order; none where it shows no breaths."""
    times_s = np.flatnonzero((sensor.sizes > 0) & sensor.working_seconds)
    if not len(times_s):
        return ()
    # Closing fills the events in up to the breaths between them, and leaves a lasting change where it is.
    levels = line_over_peaks(moving_quantile(np.log(sensor.sizes[times_s]), _JOLT_S), _LONGEST_DIP_S)
    cuts = _cuts(levels)
    steps: list[GainStep] = []
    for start_s, part in zip([0, *times_s[cuts].tolist()], np.split(levels, cuts), strict=True):
        size = float(np.exp(np.median(part)))
        if not steps or abs(np.log(size / steps[-1].breath_size)) >= np.log(_LEAST_CHANGE) * 0.7:
            steps.append(GainStep(start_s, size))
    return tuple(steps)


def steps_within(steps: Sequence[GainStep], start_s: float, stop_s: float) -> tuple[GainStep, ...]:
    """Return the step in force at a span's start, and those that begin within it."""
    first = max(sum(step.start_s <= start_s for step in steps) - 1, 0)
    return tuple(step for step in steps[first:] if step.start_s < stop_s)


def _cuts(levels: Floats) -> list[int]:
    """Cut where the two sides differ most, and again in each side, for as long as one scale does not fit it."""
    if len(levels) < 2 * _SHORTEST_S:
        return []
    sums = np.cumsum(levels - levels.mean())
    lasting = (sums[_SHORTEST_S:] - sums[:-_SHORTEST_S]) / _SHORTEST_S
    if np.abs(lasting).max() < np.log(_LEAST_CHANGE):
        return []
    places = np.arange(_SHORTEST_S, len(levels) - _SHORTEST_S + 1)
    cut = int(places[(sums[places - 1] ** 2 / places / (len(levels) - places)).argmax()])
    return [*_cuts(levels[:cut]), cut, *(cut + later for later in _cuts(levels[cut:]))]
