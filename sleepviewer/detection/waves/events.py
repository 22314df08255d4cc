"""Spindles, K-complexes and rapid eye movements as events, for other programs to read."""

from dataclasses import replace

from sleepviewer.core import EPOCH_S, Event, EventType, Scoring, Stage, Status
from sleepviewer.core.events import event_order
from sleepviewer.core.waves import WaveKind, Waves
from sleepviewer.detection.merging import new_suggestions

_EVENT_TYPES = {
    WaveKind.SPINDLE: EventType.SPINDLE,
    WaveKind.K_COMPLEX: EventType.K_COMPLEX,
    WaveKind.RAPID_EYE_MOVEMENT: EventType.RAPID_EYE_MOVEMENT,
}
_DECIMALS = 3


def with_wave_events(scoring: Scoring, waves: Waves, recorded_s: float) -> Scoring:
    """Return a scoring with an event for each wave, and a notice for what could not be measured.

    No spindle or K-complex is given where a person scored W. An automatic stage removes none: it may be wrong, and
    those very waves would show it.
    """
    if recorded_s < EPOCH_S:
        notice = "Waves were not looked for: the recording is shorter than an epoch"
        return replace(scoring, notices=(*scoring.notices, notice))
    awake = {at for at, stage in enumerate(scoring.stages) if stage is Stage.W and scoring.statuses[at].by_person}
    found, notices = [], []
    for kind, event_type in _EVENT_TYPES.items():
        track = waves.tracks.get(kind)
        if not track or not track.measured.any():
            notices.append(f"{event_type} was not looked for: no channel can show it")
            continue
        if not track.measured.all():
            lost = f"{(~track.measured).sum()} of {len(track.measured)} epochs"
            notices.append(f"{event_type} was not looked for in {lost}, where {track.channel} is lost or noisy")
        for start_s, stop_s in track.spans_s.round(_DECIMALS).tolist():
            epoch = int((start_s + stop_s) / 2 // EPOCH_S)
            if kind is WaveKind.RAPID_EYE_MOVEMENT or epoch not in awake:
                duration_s = round(stop_s - start_s, _DECIMALS)
                found.append(Event(start_s, duration_s, event_type, track.channel_at(epoch), Status.SUGGESTED))
    rest_s = int(recorded_s % EPOCH_S)
    if rest_s and waves.tracks:
        notices.append(f"Waves were not looked for in the last {rest_s} s, which are less than an epoch")
    events = sorted([*scoring.events, *new_suggestions(found, scoring.events)], key=event_order)
    return replace(scoring, events=tuple(events), notices=(*scoring.notices, *notices))
