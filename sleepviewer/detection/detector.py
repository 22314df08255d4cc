"""What a detector is. A new one is a file that makes a `Detector`, and its name in `detect.DETECTORS`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sleepviewer.core import Event, Floats, Monitor, Pass, Study
from sleepviewer.detection.candidates import Candidates
from sleepviewer.detection.detections import RaisedChin
from sleepviewer.detection.inputs import DetectorInput


class Found(NamedTuple):
    events: Sequence[Event] = ()
    notices: Sequence[str] = ()
    candidates: Candidates | None = None  # in place of events, from the detector of a pass
    # Measurements, from which events follow as the scoring changes: see `Detections`.
    breath_sizes: Floats | None = None
    chin: RaisedChin | None = None


class Detector(NamedTuple):
    name: str  # of what it finds, such as "arousals"
    find: Callable[[DetectorInput, Monitor], Found]  # raises `ModelError` where it lacks its signals
    scored_pass: Pass | None = None  # the pass that has been looked at once it has run
    effort: float = 1  # its share of the progress bar
    stands_alone: bool = False  # it needs no other's suggestions, and none needs its, so it runs beside them
    is_in_first_look: bool = False  # it is quick, and its suggestions are shown while the night is being staged
    applies: Callable[[Study], bool] = lambda study: True
