"""What the whole night's signals add to a page. It is worked out in the background, a moment after an edit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sleepviewer.core import FLOW_KINDS, Derivation, Event, EventType, Flags, Kind, StudyType
from sleepviewer.dsp.runs import runs
from sleepviewer.indices.time_off import TimeOff
from sleepviewer.lanes.gains import GainStep, gain_steps, steps_within
from sleepviewer.lanes.lane import Lane, spo2_fit
from sleepviewer.sensors.signals import Sensor, Signals

if TYPE_CHECKING:
    from sleepviewer.core.pap.setting import SettingSpan
    from sleepviewer.indices.timeline import Timeline
    from sleepviewer.sensors.excursions import Excursion


class InvalidStretch(NamedTuple):
    """Seconds of one signal that do not count."""

    label: str
    start_s: int
    stop_s: int


class StretchOff(NamedTuple):
    """Seconds of a home test that are no monitoring time."""

    cause: TimeOff
    start_s: int
    stop_s: int


@dataclass(frozen=True)
class Findings:
    """Empty until the signals are read."""

    invalid: tuple[InvalidStretch, ...] = ()
    depths_pct: dict[tuple[float, float, bool], float] = field(default_factory=dict)
    split_s: float | None = None  # where a split night changes to PAP, marked or inferred
    signals: Signals | None = None
    gains: dict[tuple[str, Kind], tuple[GainStep, ...]] = field(default_factory=dict)  # by a sensor's label and kind
    pap_settings: tuple["SettingSpan", ...] = ()
    is_under_mask: bool = False  # a titration in which no other flow sensor stands in for the device's
    taken_off: tuple[StretchOff, ...] = ()

    @cached_property
    def _lowest_spo2_pct(self) -> float | None:
        values = self.signals.spo2.values if self.signals and self.signals.spo2 else np.empty(0)
        return float(np.nanmin(values)) if np.isfinite(values).any() else None

    def refitted(self, lane: Lane) -> Lane:
        """Return a lane with room for the night's lowest SpO2, which the first page could only guess at."""
        if lane.kind != Kind.SPO2 or not lane.trace.fitted or self._lowest_spo2_pct is None:
            return lane
        return lane._replace(fit=spo2_fit(self._lowest_spo2_pct - 1))

    def excursion_of(self, derivation: Derivation) -> "Excursion | None":
        """Return the breaths of a flow sensor or a belt."""
        sensors = self.signals.excursions if self.signals else ()
        return next((one for one in sensors if (one.label, one.kind) == (derivation.label, derivation.kind)), None)

    def gains_within(self, derivation: Derivation, start_s: float, stop_s: float) -> tuple[GainStep, ...]:
        """Return the scales of a breathing trace within a span; none for any other trace."""
        return steps_within(self.gains.get((derivation.label, derivation.kind), ()), start_s, stop_s)

    def depth_pct(self, event: Event) -> float | None:
        """Return the depth of a desaturation, or of the one that follows a breathing event."""
        return self.depths_pct.get(_extent(event), event.stated_depth_pct)

    def pap_settings_within(self, start_s: float, stop_s: float) -> list["SettingSpan"]:
        """Return the settings that touch a span."""
        return [span for span in self.pap_settings if span.start_s < stop_s and start_s < span.stop_s]

    def taken_off_within(self, start_s: float, stop_s: float) -> list[StretchOff]:
        """Return the stretches that are taken off a home test and touch a span."""
        return [stretch for stretch in self.taken_off if stretch.start_s < stop_s and start_s < stretch.stop_s]

    def invalid_within(self, start_s: float, stop_s: float) -> tuple[InvalidStretch, ...]:
        """Return the stretches that touch a span."""
        return tuple([stretch for stretch in self.invalid if stretch.start_s < stop_s and start_s < stretch.stop_s])


def findings_of(timeline: "Timeline", signals: Signals, sensors: Sequence[Sensor]) -> Findings:
    """Work out a settled night's findings, with those of these sensors. One that is not yet judged is read for it."""
    from sleepviewer.indices.links import event_depths

    events = timeline.scoring.events
    invalid = [
        InvalidStretch(label, start_s, stop_s)
        for label, valid in dict(_valid_seconds(signals, sensors, events)).items()
        for start_s, stop_s in runs(signals.recorded & ~valid).tolist()
    ]
    depths_pct = event_depths(events, timeline.study.rules, timeline.oximetry)
    return Findings(
        tuple(invalid),
        {_extent(event): depth for event, depth in depths_pct.items()},
        timeline.split_s,
        signals,
        # Labels may repeat, and the first sensor is the one that a trace shows.
        {(sensor.label, sensor.kind): gain_steps(sensor) for sensor in reversed(signals.excursions)},
        taken_off=tuple(_taken_off(timeline)),
        pap_settings=timeline.pap_settings,
        is_under_mask=_is_under_mask(timeline),
    )


def _is_under_mask(timeline: "Timeline") -> bool:
    if timeline.study.type is not StudyType.TITRATION:
        return False
    others = timeline.valid(FLOW_KINDS - {Kind.PAP_FLOW})
    return others is not None and not (others & timeline.asleep).any()


def _taken_off(timeline: "Timeline") -> Iterator[StretchOff]:
    if not timeline.is_staged:
        for cause, seconds in timeline.taken_off.items():
            yield from (StretchOff(cause, *run) for run in runs(seconds).tolist())


def _valid_seconds(signals: Signals, sensors: Sequence[Sensor], events: Sequence[Event]) -> Iterator[tuple[str, Flags]]:
    for sensor in sensors:
        yield sensor.label, signals.valid(sensor, events)
    for trend in (signals.spo2, signals.pulse, signals.pressure, signals.ipap, signals.leak, *signals.co2):
        readings = signals.readings(trend, events)
        if trend and readings is not None:
            yield trend.label, np.isfinite(readings)


def _extent(event: Event) -> tuple[float, float, bool]:
    """An event that is accepted or retyped keeps its depth, so that its label does not flicker."""
    return event.onset_s, event.duration_s, event.type is EventType.DESATURATION
