"""What a drag of the mouse across a pane does."""

from dataclasses import dataclass
from typing import Literal

from sleepviewer.core import Event
from sleepviewer.lanes.lane import Lane
from sleepviewer.review.event_edits import changed_event

Grip = Literal["new", "start", "end", "whole", "ruler"]
_SHORTEST_S = 0.1


@dataclass
class Drag:
    grip: Grip
    lane: Lane | None
    event: Event  # as it was when the drag began
    from_s: float
    to_s: float
    moved: bool = False

    def result(self, duration_s: float) -> Event:
        """Return the event as the drag leaves it, inside a recording of this length."""
        event, shift_s = self.event, self.to_s - self.from_s
        start_s, stop_s = event.onset_s, event.end_s
        match self.grip:
            case "start":
                start_s = min(start_s + shift_s, stop_s - _SHORTEST_S)
            case "end":
                stop_s = max(stop_s + shift_s, start_s + _SHORTEST_S)
            case "whole":
                shift_s = min(max(shift_s, -start_s), duration_s - stop_s)
                start_s, stop_s = start_s + shift_s, stop_s + shift_s
            case _:
                start_s, stop_s = sorted((self.from_s, self.to_s))
        start_s, stop_s = (min(max(time_s, 0), duration_s) for time_s in (start_s, stop_s))
        return changed_event(event, onset_s=round(start_s, 2), duration_s=round(stop_s - start_s, 2))
