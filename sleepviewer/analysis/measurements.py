"""What the report measures in the recording where the scoring, or a sensor, is silent."""

from dataclasses import replace

import numpy as np
from msgspec import structs
from numpy.lib.stride_tricks import sliding_window_view

from sleepviewer.core import NIGHT_NOTES, AgeGroup, EventType, Floats, Kind, Monitor, Pass, Recording, Study
from sleepviewer.core.estimate import OneSensorEstimate
from sleepviewer.core.events import event_order
from sleepviewer.detection.desaturations import deep_falls, desaturation_event
from sleepviewer.detection.heartbeats import LOWEST_RATE_HZ, find_heartbeats
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.indices.figure import Figure
from sleepviewer.indices.figures import timeline_figures
from sleepviewer.indices.timeline import Timeline
from sleepviewer.sensors.oximetry import clean_pulse
from sleepviewer.sensors.signals import Trend

_BEATS_IN_A_READING = 9  # their median passes over a missed, false or ectopic beat
_LONGEST_BEAT_S = 3


def automatic_odi(timeline: Timeline) -> dict[str, Figure]:
    """Return the ODIs of the falls that the detector finds in the SpO2 signal, by the keys of the scored ODIs."""
    if timeline.spo2 is None:
        return {}
    scoring = timeline.scoring
    falls = [desaturation_event(fall, "") for fall in deep_falls(timeline.oximetry, timeline.study.rules)]
    # Marks and notes decide which time counts.
    noted = timeline.events_of(NIGHT_NOTES | {EventType.BAD_SIGNAL, EventType.AWAKE})
    marks = [event for event in noted if not event.unexplained]
    events = tuple(sorted([*falls, *marks], key=event_order))
    # That the detector ran tells "none found" from "not scored".
    detected = replace(scoring, events=events, detected=frozenset({Pass.BREATHING}))
    periods = timeline_figures(replace(timeline, scoring=detected)).breathing_periods
    indices = (period.figures[name] for period in periods for name in ("odi3", "odi4"))
    return {
        index.key: structs.replace(index, provisional=timeline.stages_suggested)
        for index in indices
        if index.value is not None
    }


def ecg_heart_rate(recording: Recording, second_count: int, monitor: Monitor) -> Trend | None:
    """Return the heart rate of the first ECG that shows beats."""
    for position, channel in enumerate(recording.channels):
        if channel.kind is Kind.ECG and channel.usable and channel.rate_hz >= LOWEST_RATE_HZ:
            beats_s = find_heartbeats(recording.read(position, 0, second_count, np.float32), channel.rate_hz, monitor)
            if len(beats_s) > _BEATS_IN_A_READING:
                return Trend(channel.label, "bpm", _rate_per_second(beats_s, second_count))
    return None


def one_sensor_estimate(recording: Recording, timeline: Timeline, monitor: Monitor) -> OneSensorEstimate | None:
    """Estimate breathing from SpO2 or the ECG, where a flow sensor worked for under half of the recording time."""
    if timeline.signals is None or timeline.valid_flow is None or not _is_adults_night(timeline.study):
        return None
    valid = timeline.valid_flow[timeline.between_lights] if timeline.between_lights.any() else timeline.valid_flow
    if valid.mean() >= 0.5:
        return None
    from sleepviewer.detection.one_sensor.minutes import LEAST_MINUTES_FOR_INDEX, apnea_minutes

    if recording.duration_s < 60 * LEAST_MINUTES_FOR_INDEX:
        return None
    found = apnea_minutes(DetectorInput(recording, timeline.signals, timeline.scoring), monitor)
    return found.estimate if found else None


def _is_adults_night(study: Study) -> bool:
    return study.age_group is AgeGroup.ADULT and not study.type.has_naps


def _rate_per_second(beats_s: Floats, second_count: int) -> Floats:
    intervals_s = np.diff(beats_s)
    padded = np.pad(intervals_s, _BEATS_IN_A_READING // 2, "reflect")
    rates_bpm = 60 / np.median(sliding_window_view(padded, _BEATS_IN_A_READING), axis=1)
    rates_bpm[intervals_s > _LONGEST_BEAT_S] = np.nan
    return clean_pulse(np.pad(rates_bpm, 1, constant_values=np.nan)[np.searchsorted(beats_s, np.arange(second_count))])
