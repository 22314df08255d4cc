"""Run every detector that a recording has the signals for."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

from msgspec import structs

from sleepviewer.core import SILENT, Cancelled, Monitor, Status
from sleepviewer.core.errors import SleepviewerError, describe
from sleepviewer.core.events import event_order
from sleepviewer.core.threads import thread_team, wait_for
from sleepviewer.detection import arousals, bad_signal, breath_sizes, chin, desaturations, limbs, positions, snoring
from sleepviewer.detection.breathing import events as breathing
from sleepviewer.detection.breathing import periodic
from sleepviewer.detection.candidates import offered_events
from sleepviewer.detection.detections import Detections
from sleepviewer.detection.detector import Detector, Found
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.detection.merging import new_suggestions

# Each sees what those before it found, unless it stands alone.
DETECTORS = [
    bad_signal.DETECTOR,
    desaturations.DETECTOR,
    positions.DETECTOR,
    arousals.DETECTOR,
    breathing.DETECTOR,
    periodic.DETECTOR,
    limbs.DETECTOR,
    snoring.DETECTOR,
    breath_sizes.DETECTOR,
    chin.DETECTOR,
]
_SHORTEST_S = 20


def detect_events(night: DetectorInput, monitor: Monitor = SILENT) -> Detections:
    """Find events in the whole recording, wake included. A detector that cannot run leaves a notice."""
    detectors = [detector for detector in DETECTORS if detector.applies(night.scoring.study)]
    return _detections(night, detectors, monitor)


def first_look(night: DetectorInput, monitor: Monitor = SILENT) -> Detections:
    """Find breathing events from flow, belts and SpO2, without waiting for the arousals or for a lab's model."""
    detectors = [each for each in DETECTORS if each.is_in_first_look and each.applies(night.scoring.study)]
    found = _detections(replace(night, lab_model=None), detectors, monitor)
    return structs.replace(found, notices=(), is_first_look=True)


def _detections(night: DetectorInput, detectors: Sequence[Detector], monitor: Monitor) -> Detections:
    if night.recording.duration_s < _SHORTEST_S:
        return Detections(notices=(f"No events were looked for: the recording is shorter than {_SHORTEST_S} s",))
    outcomes: dict[Detector, Found | str] = {}
    total, done = sum(detector.effort for detector in detectors), 0.0
    with thread_team() as team:
        alone = _with_suggestions(night, Detections())
        beside = {each: team.submit(_outcome, each, alone, team.monitor) for each in detectors if each.stands_alone}
        for detector in sorted(detectors, key=lambda each: each.stands_alone):
            part, step = monitor.part(done / total, (done + detector.effort) / total), f"Finding {detector.name}"
            part.step(0, step)
            done += detector.effort
            if detector.stands_alone:
                wait_for([beside[detector]], part, step)
                outcomes[detector] = beside[detector].result()
            else:
                outcomes[detector] = _outcome(detector, _with_suggestions(night, _gathered(outcomes)), part)
    return _gathered({detector: outcomes[detector] for detector in detectors})


def _outcome(detector: Detector, night: DetectorInput, monitor: Monitor) -> Found | str:
    """Return what a detector finds, or why it could not look."""
    try:
        return detector.find(night, monitor)
    except Cancelled:
        raise
    except Exception as error:
        if not isinstance(error, SleepviewerError):
            logging.getLogger(__name__).info("The detector of %s failed", detector.name, exc_info=True)
        return f"Could not look for {detector.name}: {describe(error)}"


def _with_suggestions(night: DetectorInput, so_far: Detections) -> DetectorInput:
    own = [event for event in night.scoring.events if event.status.by_person]
    offered = [event for each in so_far.candidates.values() for event in offered_events(each)]
    suggested = [event for event in (*so_far.events, *offered) if event.status is Status.SUGGESTED]
    known = tuple(sorted([*own, *new_suggestions(suggested, own)], key=event_order))
    return replace(night, scoring=replace(night.scoring, events=known, detected=so_far.passes))


def _gathered(outcomes: Mapping[Detector, Found | str]) -> Detections:
    found = {detector: outcome for detector, outcome in outcomes.items() if isinstance(outcome, Found)}
    of_passes = {detector.scored_pass: each for detector, each in found.items() if detector.scored_pass}
    notices = ([outcome] if isinstance(outcome, str) else outcome.notices for outcome in outcomes.values())
    return Detections(
        tuple(sorted((event for each in found.values() for event in each.events), key=event_order)),
        frozenset(of_passes),
        tuple(chain.from_iterable(notices)),
        candidates={which: each.candidates for which, each in of_passes.items() if each.candidates},
        breath_sizes=next((each.breath_sizes for each in found.values() if each.breath_sizes is not None), None),
        chin=next((each.chin for each in found.values() if each.chin), None),
    )
