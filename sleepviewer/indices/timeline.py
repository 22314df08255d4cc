"""A night second by second: which time counts, and what the sensors read."""

from dataclasses import dataclass

import numpy as np

from sleepviewer.core import BREATHING_EVENTS, EPOCH_S, EventType, Flags, Floats, Integers, Lights, Scoring, Status
from sleepviewer.indices.positions import body_positions
from sleepviewer.indices.pressure import treatment_onset_s
from sleepviewer.indices.signals import Signals, Trend, fitted
from sleepviewer.indices.sleep import NOT_SCORED, REM, UNSCORABLE, WAKE, SleepSummary, epoch_codes, summarise_codes

_LONGEST_NIGHT_S = 30 * 86_400  # keeps a mistyped lights mark from filling the memory


@dataclass(frozen=True, eq=False)
class Timeline:
    """Apart from `epoch_codes`, every array has one value a second. What no sensor gives is None."""

    scoring: Scoring
    sleep: SleepSummary
    epoch_codes: Integers
    codes: Integers
    without_eeg: bool  # a home study: valid recording takes the place of sleep
    between_lights: Flags
    counted: Flags  # sleep between the lights
    stages_suggested: bool
    positions: Integers
    has_position_sensor: bool
    treatment_start_s: float | None  # as it is marked, or else as the pressure shows it
    valid_flow: Flags | None
    spo2: Floats | None
    pulse: Floats | None
    pressure: Floats | None
    leak: Floats | None

    @property
    def time_name(self) -> str:
        return "valid recording" if self.without_eeg else "sleep"

    @property
    def has_recording(self) -> bool:
        return self.valid_flow is not None

    @property
    def has_time(self) -> bool:
        """Whether it is known which time counts, even if none does."""
        return self.without_eeg or self.sleep.tst_min is not None


def build_timeline(scoring: Scoring, signals: Signals | None) -> Timeline:
    by_epoch = epoch_codes(scoring.stages)
    lights, events = scoring.lights, scoring.events
    without_eeg = not (by_epoch < UNSCORABLE).any() and _is_home_study(scoring, signals)
    if without_eeg and signals:
        lights = Lights(lights.off_s or 0, signals.second_count if lights.on_s is None else lights.on_s)
    sleep = summarise_codes(by_epoch, lights)
    length = max(len(by_epoch) * EPOCH_S, signals.second_count if signals else 0, 1)
    if without_eeg and not signals:
        length = max(length, min(round(sleep.stop_s), _LONGEST_NIGHT_S))
    codes = fitted(np.repeat(by_epoch, EPOCH_S), length, NOT_SCORED)
    between_lights = period_seconds(sleep, without_eeg, length)
    valid_flow = fitted(signals.valid_flow(events), length, False) if signals else None

    def readings(trend: Trend | None) -> Floats | None:
        values = signals.readings(trend, events) if signals else None
        return None if values is None else fitted(values, length, np.nan)

    counted = between_lights & (
        _valid_recording(signals, valid_flow, length) if without_eeg else (codes > WAKE) & (codes <= REM)
    )
    trends = (signals.spo2, signals.pulse, signals.pressure, signals.leak) if signals else (None,) * 4
    spo2, pulse, pressure, leak = map(readings, trends)
    marked_s = scoring.treatment_start_s
    return Timeline(
        scoring=scoring,
        sleep=sleep,
        epoch_codes=by_epoch,
        codes=codes,
        without_eeg=without_eeg,
        between_lights=between_lights,
        counted=counted,
        stages_suggested=not without_eeg
        and Status.SUGGESTED in scoring.statuses[sleep.epochs.start : sleep.epochs.stop],
        positions=body_positions(events, signals, scoring.rules, length),
        has_position_sensor=bool(signals and signals.position),
        treatment_start_s=treatment_onset_s(pressure, counted) if marked_s is None else marked_s,
        valid_flow=valid_flow,
        spo2=spo2,
        pulse=pulse,
        pressure=pressure,
        leak=leak,
    )


def period_seconds(sleep: SleepSummary, without_eeg: bool, length: int) -> Flags:
    """Flag the period's seconds: whole epochs where there are stages, so that all figures share their minutes."""
    if without_eeg:
        start, stop = round(sleep.start_s), round(sleep.stop_s)
    else:
        epochs = Lights(sleep.start_s, sleep.stop_s).epochs(length // EPOCH_S + 1)
        start, stop = epochs.start * EPOCH_S, epochs.stop * EPOCH_S
    flags = np.zeros(length, bool)
    flags[max(start, 0) : max(stop, 0)] = True
    return flags


def _valid_recording(signals: Signals | None, valid_flow: Flags | None, length: int) -> Flags:
    """The time with working airflow, or all that was recorded where no flow sensor ever worked."""
    if valid_flow is not None and valid_flow.any():
        return valid_flow
    if signals:
        return signals.recorded(length)
    return np.ones(length, bool)


def _is_home_study(scoring: Scoring, signals: Signals | None) -> bool:
    """Without its recording, a scoring with no stages tells its length only by its lights."""
    if signals:
        return not signals.has_eeg
    has_breathing = any(event.type in BREATHING_EVENTS | {EventType.DESATURATION} for event in scoring.events)
    return has_breathing and scoring.lights.off_s is not None and scoring.lights.on_s is not None
