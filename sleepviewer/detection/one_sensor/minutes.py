"""A probability of apnea for each minute from SpO2, the ECG or both, for home studies and failed flow sensors."""

from functools import cache

import numpy as np

from sleepviewer.core import EPOCH_S, SILENT, Flags, Kind, Monitor, Stage
from sleepviewer.core.estimate import class_within
from sleepviewer.core.prediction import ApneaMinutes
from sleepviewer.detection.heartbeats import LOWEST_RATE_HZ
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.detection.one_sensor.features import minute_inputs
from sleepviewer.detection.one_sensor.index import ECG_FIT, SPO2_FIT, falls_per_hour
from sleepviewer.detection.one_sensor.model import SHIPPED, ApneaModel, IndexCurve
from sleepviewer.detection.one_sensor.traces import (
    INPUTS,
    MINUTE_S,
    ApneaSensor,
    Intervals,
    SensorMinutes,
    interval_trace,
    spo2_trace,
)
from sleepviewer.dsp.seconds import fitted
from sleepviewer.indices.time_off import TimeOff
from sleepviewer.indices.timeline import Timeline

LEAST_MINUTES_FOR_INDEX = 60
_LOST_SENSORS = (TimeOff.FLOW, TimeOff.OXIMETRY)
_GOOD_ENOUGH = 0.9  # a channel that works for this share of the night ends the search for a better one


def apnea_minutes(night: DetectorInput, monitor: Monitor = SILENT) -> ApneaMinutes | None:
    """Judge each minute by the sensors that worked in it. Returns None where neither SpO2 nor an ECG ever did.

    The scoring tells which spans a person marked as bad signal, and which minutes count for the index.
    """
    minutes = night.recording.epoch_count // 2
    found = {sensor: _trace(night, sensor, minutes, monitor) for sensor in ApneaSensor}
    traces = {sensor: trace for sensor, trace in found.items() if trace and trace.known_minutes.any()}
    if not traces:
        return None
    p_apnea = np.full(minutes, np.nan)
    for name, sensors in INPUTS.items():
        if set(sensors) <= set(traces):
            due = np.all([np.isnan(p_apnea), *(traces[sensor].known_minutes for sensor in sensors)], axis=0)
            if due.any():
                model = ApneaModel.load(SHIPPED / name)
                p_apnea[due] = model.p_apnea(minute_inputs({sensor: traces[sensor] for sensor in sensors}))[due]
    monitor.step(1)
    return with_index(ApneaMinutes(p_apnea, tuple(sensor.value for sensor in traces), None, None), night.timeline)


def with_index(minutes: ApneaMinutes, timeline: Timeline) -> ApneaMinutes:
    """Estimate the index over the minutes that count now. It has a class only if its whole interval lies in one."""
    p_apnea, study = minutes.p_apnea, timeline.study
    counted = np.isfinite(p_apnea) & _counted_minutes(timeline, len(p_apnea))
    if np.count_nonzero(counted) < LEAST_MINUTES_FOR_INDEX:
        return ApneaMinutes(p_apnea, minutes.sensors, None, None)
    has_spo2 = timeline.spo2 is not None and spo2_trace(timeline.spo2, len(p_apnea)).known_minutes[counted].mean() > 0.5
    fit = SPO2_FIT if has_spo2 else ECG_FIT
    falls = falls_per_hour(timeline.oximetry.falls if timeline.oximetry else (), study.rules, counted)
    index = round(fit.per_hour(_index_curve().estimate(p_apnea[counted]), falls), 1)
    interval = fit.interval(index)
    has_classes = not (study.is_child or study.why_no_classes)
    return ApneaMinutes(p_apnea, minutes.sensors, index, class_within(interval) if has_classes else None, interval)


@cache
def _index_curve() -> IndexCurve:
    """All the shipped models have the same curve."""
    return ApneaModel.load(SHIPPED / "spo2").curve


def _trace(night: DetectorInput, sensor: ApneaSensor, minutes: int, monitor: Monitor) -> SensorMinutes | None:
    """Return the valid SpO2, or the beats of the ECG channel that knows the most minutes."""
    if sensor is ApneaSensor.SPO2:
        return None if night.timeline.spo2 is None else spo2_trace(night.timeline.spo2, minutes)
    best, most = None, 0
    for channel in night.of_kind(Kind.ECG):
        if most < _GOOD_ENOUGH * minutes and channel.rate_hz >= LOWEST_RATE_HZ:
            beats_s = night.heartbeats_s(channel, monitor.part(0, 0.9))
            trace = interval_trace(Intervals.between(beats_s), minutes)
            if trace.known_minutes.sum() > most:
                best, most = trace, int(trace.known_minutes.sum())
    return best


def _counted_minutes(timeline: Timeline, minutes: int) -> Flags:
    """An index leaves out wake, the time beyond the lights, and the treatment of a split night."""
    scoring, counted = timeline.scoring, np.zeros(2 * minutes, bool)
    counted[list(scoring.lights.epochs(len(counted)))] = True
    counted[[epoch for epoch, stage in enumerate(scoring.stages[: len(counted)]) if stage is Stage.W]] = False
    if not timeline.is_staged:
        # A lost sensor is what the estimate is for, so only the other causes take time off.
        off = [seconds for cause, seconds in timeline.taken_off.items() if cause not in _LOST_SENSORS]
        counted &= fitted(~np.logical_or.reduce(off), minutes * MINUTE_S, False).reshape(-1, EPOCH_S).mean(axis=1) > 0.5
    untreated = np.arange(minutes) * MINUTE_S < (timeline.split_s or np.inf)
    return counted.reshape(-1, 2).any(axis=1) & untreated
