"""The stretches in which a flow sensor, a belt or the oximeter failed, as events that a person can see."""

from sleepviewer.core import EFFORT_KINDS, FLOW_KINDS, Event, EventType, Kind, Monitor, Status
from sleepviewer.detection.detector import Detector, Found
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.dsp.runs import joined, runs

_SHORTEST_S = 20
_LONGEST_FLICKER_S = 3
_REASONS = {
    **dict.fromkeys((*FLOW_KINDS, *EFFORT_KINDS, Kind.FLOW_RIP), "the sensor shows no breathing, and seems to be off"),
    Kind.SPO2: "the oximeter gives no valid reading",
}


def _find(night: DetectorInput, monitor: Monitor) -> Found:
    signals, events = night.signals, []
    for sensor in signals.of_kinds(_REASONS):
        if sensor.working.any() or sensor.kind is Kind.SPO2:
            failed = ~sensor.working & signals.recorded & signals.in_use(sensor.kind, night.timeline.pap_flow_from_s)
            events += [
                Event(
                    start,
                    stop - start,
                    EventType.BAD_SIGNAL,
                    sensor.label,
                    Status.SUGGESTED,
                    reason=_REASONS[sensor.kind],
                )
                for start, stop in joined(runs(failed), _LONGEST_FLICKER_S).astype(float).tolist()
                if stop - start >= _SHORTEST_S
            ]
    return Found(events)


DETECTOR = Detector("bad signal", _find, is_in_first_look=True)
