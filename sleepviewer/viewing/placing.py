"""Which lane an event belongs on, and which event belongs on a lane."""

from collections.abc import Sequence

from sleepviewer.core import APNEAS, HYPOPNEAS, POSITIONS, EventType, Kind, Stage
from sleepviewer.lanes.lane import Lane

CARDIAC_EVENTS = (
    EventType.SINUS_TACHYCARDIA,
    EventType.BRADYCARDIA,
    EventType.ASYSTOLE,
    EventType.WIDE_COMPLEX_TACHYCARDIA,
    EventType.NARROW_COMPLEX_TACHYCARDIA,
    EventType.ATRIAL_FIBRILLATION,
)
_OTHER_FLOW = (Kind.FLOW, Kind.PAP_FLOW, Kind.FLOW_RIP, Kind.EFFORT_SUM, Kind.EFFORT_THORAX, Kind.EFFORT_ABDOMEN)
_HOME_KINDS: dict[EventType, tuple[Kind, ...]] = {
    **dict.fromkeys(
        (*APNEAS, EventType.CHEYNE_STOKES, EventType.PERIODIC_BREATHING),
        (Kind.FLOW_THERMAL, Kind.FLOW_PRESSURE, *_OTHER_FLOW),
    ),
    **dict.fromkeys((*HYPOPNEAS, EventType.RERA), (Kind.FLOW_PRESSURE, Kind.FLOW_THERMAL, *_OTHER_FLOW)),
    EventType.HYPOVENTILATION: (Kind.CO2, Kind.SPO2),
    EventType.DESATURATION: (Kind.SPO2,),
    EventType.SNORING: (Kind.SNORE, Kind.FLOW_PRESSURE),
    **dict.fromkeys((EventType.AROUSAL, EventType.SPINDLE, EventType.K_COMPLEX), (Kind.EEG,)),
    EventType.RAPID_EYE_MOVEMENT: (Kind.EOG,),
    **dict.fromkeys((EventType.LIMB_MOVEMENT, EventType.PLMS), (Kind.EMG_LEG,)),
    **dict.fromkeys((EventType.R_WITHOUT_ATONIA, EventType.BRUXISM), (Kind.EMG_CHIN,)),
    **dict.fromkeys(CARDIAC_EVENTS, (Kind.ECG, Kind.HEART_RATE)),
    **dict.fromkeys(POSITIONS, (Kind.POSITION,)),
}
_DRAWN_TYPES = {
    **dict.fromkeys((Kind.EEG, Kind.EOG, Kind.EMG_CHIN), EventType.AROUSAL),
    **dict.fromkeys((Kind.FLOW_THERMAL, Kind.FLOW, Kind.PAP_FLOW), EventType.OBSTRUCTIVE_APNEA),
    **dict.fromkeys((Kind.FLOW_PRESSURE, Kind.FLOW_RIP, Kind.EFFORT_SUM), EventType.HYPOPNEA),
    **dict.fromkeys((Kind.EFFORT_THORAX, Kind.EFFORT_ABDOMEN), EventType.CENTRAL_APNEA),
    **dict.fromkeys((Kind.ECG, Kind.HEART_RATE), EventType.SINUS_TACHYCARDIA),
    **dict.fromkeys((Kind.EMG_LEG, Kind.EMG_OTHER), EventType.LIMB_MOVEMENT),
    Kind.SPO2: EventType.DESATURATION,
    Kind.SNORE: EventType.SNORING,
    Kind.CO2: EventType.HYPOVENTILATION,
    Kind.POSITION: EventType.SUPINE,
}


def type_drawn_on(kind: Kind, stage: Stage | None) -> EventType:
    if kind == Kind.EMG_CHIN and stage == Stage.R:
        return EventType.R_WITHOUT_ATONIA
    return _DRAWN_TYPES.get(kind, EventType.BAD_SIGNAL)


def lane_of(event_type: EventType, channel: str, lanes: Sequence[Lane]) -> Lane | None:
    """Return the lane of the event's channel, or else the first lane that such events are scored on."""
    named = (lane for lane in lanes if lane.derivation.label == channel)
    fitting = (lane for kind in _HOME_KINDS.get(event_type, ()) for lane in lanes if lane.kind == kind)
    return next(named, None) or next(fitting, None)
