"""The slow trends of a whole night, read once and then shared by the figures, the checks and the charts."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from sleepviewer.core import (
    APNEAS,
    EFFORT_KINDS,
    FLOW_KINDS,
    SILENT,
    Event,
    EventType,
    Flags,
    Floats,
    Gap,
    Kind,
    Monitor,
    Recording,
)
from sleepviewer.indices.oximetry import clean_pulse, clean_spo2, per_second
from sleepviewer.indices.pressure import clean_pressure
from sleepviewer.indices.sensors import is_alive, shows_breathing

_FAST_KINDS = frozenset({Kind.EEG, Kind.EOG, Kind.EMG_CHIN, Kind.EMG_LEG, Kind.ECG})
_CLEANERS = {Kind.SPO2: clean_spo2, Kind.HEART_RATE: clean_pulse, Kind.PAP_PRESSURE: clean_pressure}


class Trend(NamedTuple):
    label: str
    unit: str
    values: Floats  # NaN where there is no valid reading


class Sensor(NamedTuple):
    label: str
    kind: Kind
    working: Flags


class Signals(Struct, frozen=True, eq=False):
    """Every array has one value for each of the recording's whole seconds. A trend that it lacks is None."""

    second_count: int
    has_eeg: bool = True
    spo2: Trend | None = None
    pulse: Trend | None = None
    position: Trend | None = None  # the device's own codes; see indices.positions
    pressure: Trend | None = None
    leak: Trend | None = None
    sensors: tuple[Sensor, ...] = ()
    gaps: tuple[Gap, ...] = ()

    def readings(self, trend: Trend | None, events: Sequence[Event]) -> Floats | None:
        """Return a trend's values, without those in spans that are marked as bad signal."""
        return None if trend is None else np.where(self._marked_bad(trend.label, events), np.nan, trend.values)

    def recorded(self, length: int) -> Flags:
        """Tell for each of so many seconds whether the recording has it."""
        return fitted(~seconds_within(self.gaps, self.second_count), length, False)

    def valid_flow(self, events: Sequence[Event] = ()) -> Flags:
        """Tell for each second whether any flow sensor worked, and is not marked as bad signal."""
        valid = np.zeros(self.second_count, bool)
        # A very long apnea looks like a lost sensor, until somebody scores it.
        long_apneas = (event for event in events if event.duration_s > 90 and event.type in APNEAS)
        in_apnea = seconds_within(long_apneas, self.second_count)
        for sensor in self.sensors:
            if sensor.kind in FLOW_KINDS and sensor.working.any():
                valid |= (sensor.working | in_apnea) & ~self._marked_bad(sensor.label, events)
        return valid

    def _marked_bad(self, label: str, events: Sequence[Event]) -> Flags:
        marks = (event for event in events if event.type is EventType.BAD_SIGNAL and event.channel in (label, ""))
        return seconds_within(marks, self.second_count)


def seconds_within(stretches: Iterable[Event | Gap], second_count: int) -> Flags:
    flags = np.zeros(second_count, bool)
    for stretch in stretches:
        flags[max(math.floor(stretch.onset_s), 0) : max(math.ceil(stretch.onset_s + stretch.duration_s), 0)] = True
    return flags


def fitted(values: NDArray[Any], length: int, filler: float) -> NDArray[Any]:
    """Cut an array to a length, or fill it up."""
    if len(values) >= length:
        return values[:length]
    return np.concatenate([values, np.full(length - len(values), filler, values.dtype)])


def read_signals(recording: Recording, monitor: Monitor = SILENT) -> Signals:
    second_count = int(recording.duration_s + 1e-6)
    trends: dict[Kind, list[Trend]] = {}
    sensors = []
    for position, channel in enumerate(recording.channels):
        monitor.step(position / len(recording.channels), "Reading the night's trends")
        kind = channel.kind
        if not channel.usable:
            continue
        if kind in _FAST_KINDS:
            sensors.append(Sensor(channel.label, kind, fitted(is_alive(recording, position), second_count, False)))
        elif kind in FLOW_KINDS | EFFORT_KINDS:
            working = shows_breathing(recording.read(position, 0, second_count, np.float32), channel.rate_hz)
            sensors.append(Sensor(channel.label, kind, fitted(working, second_count, False)))
        elif kind in (Kind.SPO2, Kind.HEART_RATE, Kind.POSITION, Kind.PAP_PRESSURE) or (
            kind is Kind.PAP_OTHER and "leak" in channel.label.lower()
        ):
            samples = recording.read(position, 0, second_count, np.float32)
            values = fitted(_CLEANERS.get(kind, per_second)(samples, channel.rate_hz), second_count, np.nan)
            trends.setdefault(kind, []).append(Trend(channel.label, channel.unit, values))
    best = {kind: _best(candidates) for kind, candidates in trends.items()}
    if spo2 := best.get(Kind.SPO2):
        sensors.append(Sensor(spo2.label, Kind.SPO2, np.isfinite(spo2.values)))
    return Signals(
        second_count,
        any(sensor.kind is Kind.EEG and sensor.working.any() for sensor in sensors),
        spo2,
        best.get(Kind.HEART_RATE),
        best.get(Kind.POSITION),
        best.get(Kind.PAP_PRESSURE),
        best.get(Kind.PAP_OTHER),
        tuple(sensors),
        recording.gaps,
    )


def _best(trends: list[Trend]) -> Trend:
    """Choose the first that has nearly the most readings, and an averaged one before a beat-to-beat one."""
    counts = [np.isfinite(trend.values).sum() for trend in trends]
    complete = [trend for trend, count in zip(trends, counts, strict=True) if count >= 0.8 * max(counts)]
    return min(complete, key=lambda trend: trend.label.upper().endswith(("B-B", "BB")))
