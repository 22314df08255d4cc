"""A night second by second: which time counts, and what the sensors read."""

from dataclasses import dataclass

import numpy as np

from sleepviewer.core import EPOCH_S, Flags, Floats, Integers, Lights, Scoring, Status
from sleepviewer.indices.positions import body_positions
from sleepviewer.indices.signals import Signals, Trend, fitted, seconds_within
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
    valid_flow: Flags | None
    spo2: Floats | None
    pulse: Floats | None
    pressure: Floats | None
    leak: Floats | None

    @property
    def time_name(self) -> str:
        return "valid recording" if self.without_eeg else "sleep"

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

    if not without_eeg:
        counts = (codes > WAKE) & (codes <= REM)
    elif valid_flow is not None and valid_flow.any():
        counts = valid_flow
    else:
        counts = (
            fitted(~seconds_within(signals.gaps, signals.second_count), length, False) if signals else between_lights
        )
    trends = (signals.spo2, signals.pulse, signals.pressure, signals.leak) if signals else (None,) * 4
    spo2, pulse, pressure, leak = map(readings, trends)
    return Timeline(
        scoring,
        sleep,
        by_epoch,
        codes,
        without_eeg,
        between_lights,
        between_lights & counts,
        not without_eeg and Status.SUGGESTED in scoring.statuses[sleep.epochs.start : sleep.epochs.stop],
        body_positions(events, signals, scoring.rules, length),
        valid_flow,
        spo2,
        pulse,
        pressure,
        leak,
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


def _is_home_study(scoring: Scoring, signals: Signals | None) -> bool:
    """Without its recording, a scoring with no stages tells its length only by its lights."""
    if signals:
        return not signals.has_eeg
    return bool(scoring.events) and scoring.lights.off_s is not None and scoring.lights.on_s is not None
