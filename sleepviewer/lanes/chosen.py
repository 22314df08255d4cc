"""A lane as a review keeps it for the report, and back."""

from collections.abc import Sequence

from sleepviewer.core import Recording
from sleepviewer.core.chosen_pages import ChosenLane
from sleepviewer.core.montage import derivation_of
from sleepviewer.lanes.gains import GainStep
from sleepviewer.lanes.lane import Fit, Lane


def kept_lane(lane: Lane, steps: Sequence[GainStep]) -> ChosenLane:
    """Return all that it takes to draw the lane again."""
    gains = tuple((int(start_s), float(size)) for start_s, size in steps)
    return ChosenLane(lane.trace, (float(lane.fit.middle), float(lane.fit.span)), lane.weight, lane.shrinkage, gains)


def restored_lane(kept: ChosenLane, recording: Recording) -> tuple[Lane, list[GainStep]]:
    """Return the lane with its gains. Raises where the recording no longer has its signal."""
    middle, span = kept.fit
    derivation = derivation_of(kept.trace, recording.channels)
    lane = Lane(kept.trace, derivation, Fit(middle, span or 1), 0, kept.weight, kept.shrinkage)
    return lane, [GainStep(*step) for step in kept.gains]
