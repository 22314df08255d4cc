"""Short ways through the analysis path, under the default rules unless a test says otherwise."""

from msgspec.structs import replace

from sleepviewer.analysis.lab import NO_CHOICE, Lab
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.analysis.studies import settled
from sleepviewer.core import SILENT, Rules, Scoring
from sleepviewer.detection import detect
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.indices import checks, figures

LAB = Lab(Rules())


def counted(scoring, signals=None):
    """Return the scoring with its study filled in."""
    return settled(scoring, LAB, NO_CHOICE, None, signals)


def night_figures(scoring, signals=None):
    return figures.night_figures(counted(scoring, signals), signals)


def sign_off_checks(scoring, signals=None):
    return checks.sign_off_checks(counted(scoring, signals), signals)


def detector_input(recording, scoring=None):
    analysis = NightAnalysis(recording, LAB)
    return DetectorInput(recording, analysis.signals(), analysis.settled(scoring or Scoring()))


def detect_events(recording, scoring, monitor=SILENT):
    """Return the detections, with the events that are then suggested."""
    night = detector_input(recording, scoring)
    found = detect.detect_events(night, monitor)
    events = NightAnalysis(recording, LAB).with_suggestions(night.scoring, found).events
    return replace(found, events=tuple(event for event in events if not event.status.by_person))
