"""The one shape that every format is read into and written from."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sleepviewer.core import EPOCH_S, FormatError, Lights, Patient, Scoring, Start, Status
from sleepviewer.core.recording import DAY_S
from sleepviewer.formats.recording_checks import MAX_DAYS
from sleepviewer.formats.scorings.details import ExportDetails, decode_details
from sleepviewer.formats.scorings.own_types import own_label
from sleepviewer.formats.scorings.vocabulary import STAGE_TEXTS, Mark

MAX_SECONDS = MAX_DAYS * DAY_S
MAX_ROWS = 100_000
_STATUSES = {status.value: status for status in Status}


class Row(NamedTuple):
    onset_s: float
    duration_s: float | None
    label: str
    channel: str = ""
    among_stages: bool = False  # it stands where the format keeps stages
    status: Status = Status.IMPORTED
    text: str = ""
    reason: str = ""
    desaturation_pct: float | None = None
    probabilities: tuple[float, ...] | None = None  # of the stages
    event_probability: float | None = None
    own_type: str = ""


class Untimed(NamedTuple):
    """Marks rows that only their order places. They are laid out 30 s apart until their true length is settled."""

    stated_step_s: float | None = None  # what the header says
    has_blank_lines: bool = False  # the rows without a label may be no epochs at all


@dataclass
class ParsedScoring:
    """A file's rows, with what it says of itself."""

    rows: list[Row]
    start: Start = field(default_factory=Start)  # of onset 0
    by_clock: bool = False  # the file gives times of day, so its start is no placeholder
    from_recording_start: bool = False  # its onsets count from the recording's start, whatever `start` says
    patient: Patient = field(default_factory=Patient)
    details: ExportDetails = field(default_factory=ExportDetails)
    notices: list[str] = field(default_factory=list)
    untimed: Untimed | None = None
    has_utc_offsets: bool = False  # its times of day carry them, so no clock change is left in its onsets
    format_labels: tuple[str, ...] = ()  # each "TEXT=Event type", for what a label means in this format alone

    def restore(self, encoded_details: str) -> bool:
        """Take back what one of our exports says of itself, and return whether that could be read."""
        details = decode_details(encoded_details)
        if details is None:
            self.notices.append("The file's record of its scorer, notes and completed passes is damaged and left out.")
            return False
        self.details, self.start = details, details.start or self.start
        self.rows += _light_rows(details.lights or Lights())
        return True

    @property
    def own_types(self) -> dict[str, str]:
        """The names of the lab's own types that one of our exports holds, by their labels."""
        return {own_label(name): name for name in self.details.own_types}


def check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise FormatError(f"it has {count:,} rows, and a scoring may have {MAX_ROWS:,}")


def status_of(cell: str) -> Status:
    """Return the status that one of our exports names. Any other row is another program's."""
    return _STATUSES.get(cell.lower(), Status.IMPORTED)


def stage_rows(scoring: Scoring) -> list[Row]:
    """Return a row for each epoch, scored or not, under its EDF+ standard text."""
    return [
        Row(
            epoch * EPOCH_S,
            EPOCH_S,
            STAGE_TEXTS[stage] if stage else Mark.NOT_SCORED,
            among_stages=True,
            status=status,
            probabilities=_probabilities(scoring, epoch),
        )
        for epoch, (stage, status) in enumerate(zip(scoring.stages, scoring.statuses, strict=True))
    ]


def event_rows(scoring: Scoring) -> list[Row]:
    """Return the lights and the events in time order, under their EDF+ standard texts."""
    rows = _light_rows(scoring.lights)
    rows += (
        Row(
            e.onset_s,
            e.duration_s,
            own_label(e.own_type) if e.own_type else e.type,
            e.channel,
            False,
            e.status,
            e.text,
            e.reason,
            e.stated_depth_pct,
            None,
            e.probability,
            e.own_type,
        )
        for e in scoring.events
    )
    return in_time_order(rows)


def scored_rows(scoring: Scoring) -> list[Row]:
    """Return the epochs that have a stage, the lights and the events."""
    staged = [row for row in stage_rows(scoring) if row.label is not Mark.NOT_SCORED]
    return in_time_order(staged + event_rows(scoring))


def in_time_order(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: row.onset_s)


def _probabilities(scoring: Scoring, epoch: int) -> tuple[float, ...] | None:
    if scoring.probabilities is None or np.isnan(scoring.probabilities[epoch, 0]):
        return None
    return tuple(scoring.probabilities[epoch].tolist())


def _light_rows(lights: Lights) -> list[Row]:
    marks = [mark for one in lights.periods for mark in ((one.off_s, Mark.LIGHTS_OFF), (one.on_s, Mark.LIGHTS_ON))]
    return [Row(onset_s, 0, mark, status=Status.SCORED) for onset_s, mark in marks if onset_s is not None]
