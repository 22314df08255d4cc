"""Desaturations: the falls in SpO2 that are deep enough for a rule."""

from sleepviewer.core import Event, EventType, ModelError, Monitor, Rules, Status
from sleepviewer.detection.detector import Detector, Found
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.indices.links import Oximetry
from sleepviewer.sensors.falls import Fall


def deep_falls(oximetry: Oximetry | None, rules: Rules) -> list[Fall]:
    return [fall for fall in oximetry.falls if fall.depth_pct >= rules.least_desaturation_pct] if oximetry else []


def desaturation_event(fall: Fall, channel: str) -> Event:
    reason = f"SpO2 fell {fall.depth_pct:g}%, to {fall.to_pct:.0f}%"
    length_s = float(fall.nadir_s - fall.onset_s)
    return Event(float(fall.onset_s), length_s, EventType.DESATURATION, channel, Status.SUGGESTED, reason=reason)


def _find(night: DetectorInput, monitor: Monitor) -> Found:
    oximeter, oximetry = night.signals.spo2, night.timeline.oximetry
    if oximeter is None or oximetry is None:
        confirms = "only an arousal" if night.timeline.is_staged else "nothing"
        raise ModelError(f"the recording has no valid SpO2, so {confirms} can confirm a hypopnea")
    return Found([desaturation_event(fall, oximeter.label) for fall in deep_falls(oximetry, night.rules)])


DETECTOR = Detector("desaturations", _find, is_in_first_look=True)
