"""Work that the window hands to a process of its own. Each loads its models there, and none imports Qt."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sleepviewer.core import Lights, ModelError, Monitor, Prediction, Recording, Scoring
from sleepviewer.review.document import Detections

if TYPE_CHECKING:
    from sleepviewer.formats.scorings.options import ReadOptions
    from sleepviewer.training.lab.train import LabReport


def stage(
    recording: Recording,
    lights: Lights,
    eeg: Sequence[str],
    eog: Sequence[str],
    model: Path | None,
    *,
    monitor: Monitor,
    preview: Callable[[Prediction], object] | None = None,
) -> Prediction:
    from sleepviewer.staging.stager import stage_recording

    return stage_recording(recording, lights=lights, eeg=eeg, eog=eog, model=model, monitor=monitor, preview=preview)


def detect(recording: Recording, scoring: Scoring, *, monitor: Monitor) -> Detections:
    from sleepviewer.detection.detect import detect_events
    from sleepviewer.detection.one_sensor.minutes import apnea_minutes

    found = detect_events(recording, scoring, monitor.part(0, 0.7))
    try:
        minutes, notices = apnea_minutes(recording, scoring, monitor.part(0.7, 1)), found.notices
    except ModelError as error:
        minutes, notices = None, (*found.notices, f"Apnea was not estimated from one sensor: {error}")
    return Detections(tuple(found.events), found.passes, tuple(notices), minutes)


def write_demo(*, monitor: Monitor) -> Path:
    from sleepviewer.simulation.demo import demo_night

    return demo_night(monitor)


def train(nights: Path, model: Path, tune: bool, options: "ReadOptions", *, monitor: Monitor) -> "LabReport":
    from sleepviewer.training.lab.train import train_lab_model

    return train_lab_model(nights, model, tune, options, monitor)
