"""Run every detector that a recording has the signals for."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from msgspec import Struct

from sleepviewer.core import (
    SILENT,
    Cancelled,
    Event,
    EventType,
    Floats,
    ModelError,
    Monitor,
    Pass,
    Recording,
    Scoring,
)
from sleepviewer.core.errors import SleepviewerError, describe
from sleepviewer.detection.arousals import find_arousals
from sleepviewer.detection.breathing.events import breathing_events
from sleepviewer.detection.breathing.ventilation import bad_signal, read_ventilation
from sleepviewer.detection.desaturations import Desaturation, find_desaturations
from sleepviewer.detection.limbs import find_limb_movements, with_series
from sleepviewer.detection.merging import new_suggestions
from sleepviewer.detection.positions import find_positions
from sleepviewer.detection.snoring import find_snoring
from sleepviewer.detection.sources import Sources
from sleepviewer.indices.signals import read_signals, seconds_within

_SHORTEST_S = 20


class Detection(Struct, frozen=True):
    events: tuple[Event, ...] = ()  # suggestions in time order, none of which overlaps a person's of its family
    passes: frozenset[Pass] = frozenset()  # those whose detector ran
    notices: tuple[str, ...] = ()


def detect_events(recording: Recording, scoring: Scoring, monitor: Monitor = SILENT) -> Detection:
    """Suggest events for the whole recording, wake included. A detector that cannot run leaves a notice."""
    if recording.duration_s < _SHORTEST_S:
        return Detection(notices=(f"No events were looked for: the recording is shorter than {_SHORTEST_S} s",))
    night = _Night(Sources(recording, scoring), monitor)
    with night.attempt(0, "desaturations"):
        night.find_desaturations()
    with night.attempt(0.05, "body position"):
        night.find_positions()
    with night.attempt(0.1, "arousals", Pass.AROUSALS):
        night.add(find_arousals(night.sources, monitor.part(0.15, 0.75)))
    with night.attempt(0.75, "breathing events", Pass.BREATHING):
        night.find_breathing_events()
    with night.attempt(0.85, "limb movements", Pass.LIMBS):
        night.add(find_limb_movements(night.sources))
    with night.attempt(0.95, "snoring"):
        night.add(find_snoring(night.sources))
    events = with_series(night.events, scoring.rules) if Pass.LIMBS in night.passes else night.events
    suggested = new_suggestions((event for event in events if not event.status.by_person), scoring.events)
    return Detection(tuple(_in_order(suggested)), frozenset(night.passes), tuple(night.notices))


def _in_order(events: list[Event]) -> list[Event]:
    return sorted(events, key=lambda event: event.onset_s)


class _Night:
    """What is known so far, since later detectors build on earlier ones and on a person's events."""

    def __init__(self, sources: Sources, monitor: Monitor) -> None:
        self.sources = sources
        self.events = [event for event in sources.scoring.events if event.status.by_person]
        self.passes: set[Pass] = set()
        self.notices: list[str] = []
        self._monitor = monitor
        self._rules = sources.scoring.rules
        self._signals = read_signals(sources.recording, monitor.part(0, 0))
        self._spo2: Floats | None = None
        self._desaturations: list[Desaturation] = []

    @contextmanager
    def attempt(self, done: float, what: str, scored_pass: Pass | None = None) -> Iterator[None]:
        self._monitor.step(done, f"Finding {what}")
        try:
            yield
        except Cancelled:
            raise
        except Exception as error:
            if not isinstance(error, SleepviewerError):
                logging.getLogger(__name__).info("The detector of %s failed", what, exc_info=True)
            self.notices.append(f"Could not look for {what}: {describe(error)}")
        else:
            self.passes |= {scored_pass} if scored_pass else set()

    def add(self, found: list[Event]) -> None:
        self.events = _in_order(self.events + new_suggestions(found, self.events))

    def find_desaturations(self) -> None:
        oximeter = self._signals.spo2
        spo2 = self._signals.readings(oximeter, self.events)
        if oximeter is None or spo2 is None or np.isnan(spo2).all():
            raise ModelError("the recording has no valid SpO2, so only an arousal can confirm a hypopnea")
        least_pct = min(self._rules.desaturation_1a_pct, self._rules.desaturation_1b_pct)
        self._spo2, self._desaturations = spo2, find_desaturations(spo2, least_pct)
        self.add([fall.event(oximeter.label) for fall in self._desaturations])
        invalid = np.isnan(oximeter.values) & ~seconds_within(self._signals.gaps, len(spo2))
        self.add(bad_signal(invalid, 1, oximeter.label, "the oximeter gives no valid reading"))

    def find_positions(self) -> None:
        sensor = self._signals.position
        if sensor and (values := self._signals.readings(sensor, self.events)) is not None:
            self.add(find_positions(sensor, values, self._rules))

    def find_breathing_events(self) -> None:
        ventilation = read_ventilation(self.sources, self._spo2)
        arousals = [event for event in self.events if event.type is EventType.AROUSAL]
        if Pass.AROUSALS in self.sources.scoring.completed:
            arousals = [arousal for arousal in arousals if arousal.status.by_person]
        self.add(breathing_events(ventilation, self._desaturations, arousals, self._spo2, self._rules))
        self.add(ventilation.losses)
        self.notices += ventilation.notices
