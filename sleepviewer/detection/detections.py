"""What the detectors said about a night."""

from msgspec import Struct

from sleepviewer.core import Event, EventType, Floats, Integers, Pass
from sleepviewer.core.prediction import ApneaMinutes
from sleepviewer.detection.candidates import Candidates


class RaisedChin(Struct, frozen=True, eq=False):
    """Where the chin EMG is above the level of atonia, in any stage."""

    label: str
    rate_hz: int
    spans: Integers  # rows of start and stop, in steps of that rate


class Detections(Struct, frozen=True, eq=False):
    """It is saved with the review. `suggesting.current_events` tells which of the events are suggested now."""

    events: tuple[Event, ...] = ()  # those without a probability, in time order
    passes: frozenset[Pass] = frozenset()  # those whose detector ran
    notices: tuple[str, ...] = ()
    minutes: ApneaMinutes | None = None
    candidates: dict[Pass, Candidates] = {}
    is_outgrown: bool = False  # the recording has grown since
    bound_to_stages: bool = False  # from review format 1: the events fit only the stages that they were found under
    breath_sizes: Floats | None = None  # one a second, as a share of the baseline
    chin: RaisedChin | None = None
    is_first_look: bool = False  # only the quick detectors have run

    @property
    def sought(self) -> frozenset[EventType]:
        """The findings without a pass that were looked for."""
        measured = {EventType.CHEYNE_STOKES: self.breath_sizes, EventType.R_WITHOUT_ATONIA: self.chin}
        return frozenset(finding for finding, measure in measured.items() if measure is not None)

    @property
    def event_model(self) -> str:
        """The lab's model that ranked the suggestions, if one did."""
        return " and ".join(each.ranked_by for each in self.candidates.values() if each.ranked_by)

    @property
    def are_outdated(self) -> bool:
        """Whether the detectors should run again."""
        return self.is_outgrown or self.bound_to_stages or self.is_first_look
