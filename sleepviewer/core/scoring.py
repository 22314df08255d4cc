"""A scoring as it is exported, imported, reported and compared."""

import datetime as dt
import math
from dataclasses import dataclass, field

from msgspec import Struct

from sleepviewer.core.arrays import Floats
from sleepviewer.core.events import Event, Pass
from sleepviewer.core.recording import Patient, Start
from sleepviewer.core.rules import Rules
from sleepviewer.core.stages import EPOCH_S, Stage, Status


class Lights(Struct, frozen=True):
    off_s: float | None = None
    on_s: float | None = None

    @property
    def in_order(self) -> bool:
        return self.off_s is None or self.on_s is None or self.off_s < self.on_s

    def filled_from(self, other: "Lights") -> "Lights":
        """Return these marks with the missing ones taken from `other`, unless that would put on before off."""
        filled = Lights(
            other.off_s if self.off_s is None else self.off_s, other.on_s if self.on_s is None else self.on_s
        )
        return filled if filled.in_order else self

    def epochs(self, epoch_count: int) -> range:
        """Return the epochs whose midpoint lies between the lights. A missing mark is that end of the night."""
        first = 0 if self.off_s is None else math.ceil(self.off_s / EPOCH_S - 0.5)
        stop = epoch_count if self.on_s is None else math.ceil(self.on_s / EPOCH_S - 0.5)
        return range(max(first, 0), min(stop, epoch_count))


class Signature(Struct, frozen=True):
    scorer: str
    time: dt.datetime


class AlphaFinding(Struct, frozen=True):
    """What the biocalibration showed when the patient closed their eyes."""

    has_rhythm: bool
    peak_hz: float | None
    closed_to_open_ratio: float  # of the power around the peak
    channel: str


@dataclass(frozen=True, eq=False)
class Scoring:
    """Epoch n starts 30 n seconds after `start`, and every other time counts from `start` too."""

    stages: tuple[Stage | None, ...] = ()
    statuses: tuple[Status, ...] = ()  # one for each epoch
    events: tuple[Event, ...] = ()  # in time order, without the rejected ones
    lights: Lights = field(default_factory=Lights)
    start: Start = field(default_factory=Start)
    patient: Patient = field(default_factory=Patient)
    probabilities: Floats | None = None  # epochs × MODEL_STAGES; NaN where the model gave none
    scorer: str = ""
    earlier_scorers: tuple[str, ...] = ()  # whose decisions the scorer took over
    model: str = ""  # what made the suggestions
    completed: frozenset[Pass] = frozenset()  # passes that a person marked complete
    detected: frozenset[Pass] = frozenset()  # passes that a detector has run for
    treatment_start_s: float | None = None  # where a split night changes to PAP
    notes: str = ""
    alpha: AlphaFinding | None = None
    rules: Rules = field(default_factory=Rules)
    blind: bool = False
    signature: Signature | None = None
    amendments: tuple[str, ...] = ()  # one line each: when, who and why
    notices: tuple[str, ...] = ()  # what a reader repaired or did not understand

    @property
    def reviewed_count(self) -> int:
        """The number of epochs that a person stands behind."""
        return sum(status.by_person for status in self.statuses)

    @property
    def suggested_count(self) -> int:
        """The number of epochs whose stage is automatic and unchecked."""
        return self.statuses.count(Status.SUGGESTED)
