"""The alpha rhythm: whether closing the eyes brings one, and how much of an epoch holds it. Numpy only."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view

from sleepviewer.core import EPOCH_S, AlphaFinding, Derivation, Event, Flags, Floats, Recording
from sleepviewer.detection.eyes.channels import MOST_IN_A_ROW, rows_from_the_back
from sleepviewer.detection.eyes.marks import marked_windows
from sleepviewer.dsp.smoothing import moving_mean
from sleepviewer.dsp.spectra import band_power, power_spectrum

SEGMENT_S = 2
STEP_S = 0.5
_LEAST_SEGMENTS = 5  # which span four seconds
_MOST_SEGMENTS = 600
_SHOWN_HZ = 25
_ALPHA_HZ = (8, 13)
_PEAK_HALF_WIDTH_HZ = 1
_LEAST_RATIO = 1.5  # of the peak to the background, and of closed to open
_RHYTHM_SHARE = 0.4  # of a segment's power up to 25 Hz
_DELTA_WEIGHT = 0.25  # in that power: an eye movement must not hide the rhythm, but slow-wave sleep has none
T = TypeVar("T")


class Biocalibration(Struct, frozen=True, eq=False):
    frequencies_hz: Floats
    open_density: Floats  # in µV² per Hz
    closed_density: Floats
    finding: AlphaFinding


def biocalibration(recording: Recording, events: Iterable[Event]) -> Biocalibration | None:
    """Compare the marked spans on the hindmost EEG that works. None without four seconds of each state."""
    onsets_s = np.arange(0, recording.duration_s - SEGMENT_S + 1e-6, STEP_S)
    states = [onsets_s[marked][:_MOST_SEGMENTS] for marked in marked_windows(events, onsets_s, SEGMENT_S)]
    if min(map(len, states)) < _LEAST_SEGMENTS:
        return None
    found = _in_hindmost_row(recording, lambda derivation: _compared(recording, derivation, states))
    return max(found, key=lambda one: one.finding.has_rhythm, default=None)


def alpha_share(recording: Recording, epoch: int, peak_hz: float | None = None) -> float | None:
    """Return the share of an epoch in which alpha dominates the hindmost EEG; None where no EEG works for half of it.

    With the patient's own peak, the rhythm is looked for within 2 Hz of that.
    """
    band_hz = _ALPHA_HZ if peak_hz is None else (peak_hz - 2, peak_hz + 2)
    shares = _in_hindmost_row(recording, lambda derivation: _share(recording, derivation, epoch, *band_hz))
    return max(shares, default=None)


def _in_hindmost_row(recording: Recording, measure: Callable[[Derivation], T | None]) -> list[T]:
    """Measure both sides of the head: an electrode that has come off is seldom quite flat, but it shows no rhythm."""
    for row in rows_from_the_back(recording.channels):
        found = list(islice((one for one in map(measure, row) if one is not None), MOST_IN_A_ROW))
        if found:
            return found
    return []


def _compared(recording: Recording, derivation: Derivation, states: list[Floats]) -> Biocalibration | None:
    segments = [_working(_read_segments(recording, derivation, starts_s)) for starts_s in states]
    count = min(map(len, segments))
    if count < _LEAST_SEGMENTS:
        return None
    (hz, opened), (_, closed) = (_typical_spectrum(rows, derivation.rate_hz) for rows in segments)
    return Biocalibration(hz, opened, closed, _finding(hz, opened, closed, count, derivation.label))


def _share(recording: Recording, derivation: Derivation, epoch: int, low_hz: float, high_hz: float) -> float | None:
    samples = recording.read_derivation(derivation, epoch * EPOCH_S, (epoch + 1) * EPOCH_S)
    rate_hz = derivation.rate_hz
    everything = sliding_window_view(samples, round(SEGMENT_S * rate_hz))[:: round(STEP_S * rate_hz)]
    segments = _working(everything)
    if 2 * len(segments) < len(everything):
        return None
    return float(np.mean(alpha_dominates(segments, rate_hz, low_hz, high_hz)))


def alpha_dominates(
    segments: Floats, rate_hz: float, low_hz: float = _ALPHA_HZ[0], high_hz: float = _ALPHA_HZ[1]
) -> Flags:
    """Tell for each row of SEGMENT_S seconds whether the rhythm dominates it."""
    spectrum = power_spectrum(segments, rate_hz, SEGMENT_S)
    alpha = band_power(*spectrum, low_hz - 0.25, high_hz + 0.25)
    total = band_power(*spectrum, 3, _SHOWN_HZ) + _DELTA_WEIGHT * band_power(*spectrum, 0.75, 3)
    return alpha > _RHYTHM_SHARE * total


def _read_segments(recording: Recording, derivation: Derivation, starts_s: Floats) -> Floats:
    length = round(SEGMENT_S * derivation.rate_hz)
    return np.stack([recording.read_derivation(derivation, at, at + SEGMENT_S + 0.1)[:length] for at in starts_s])


def _working(segments: Floats) -> Floats:
    return segments[np.ptp(segments, axis=1) > 0]


def _typical_spectrum(segments: Floats, rate_hz: float) -> tuple[Floats, Floats]:
    """Average the segments' spectra, without those that a movement has swamped."""
    hz, densities = power_spectrum(segments.astype(float), rate_hz, SEGMENT_S)
    beside_alpha = band_power(hz, densities, 3, 7) + band_power(hz, densities, 15, _SHOWN_HZ)
    shown = (hz > 0) & (hz <= _SHOWN_HZ)
    return hz[shown], densities[beside_alpha <= 4 * np.median(beside_alpha)].mean(axis=0)[shown] + 1e-30


def _finding(hz: Floats, opened: Floats, closed: Floats, segment_count: int, channel: str) -> AlphaFinding:
    """A rhythm is a peak that stands above the background, and that opening the eyes damps."""
    flanks = ((hz >= 3) & (hz <= 6)) | ((hz >= 14) & (hz <= 18))
    background = np.exp(np.polyval(np.polyfit(np.log(hz[flanks]), np.log(closed[flanks]), 1), np.log(hz)))
    # The rhythm slows with age, to below the band's usual edge.
    candidates = (hz >= _ALPHA_HZ[0] - 0.6) & (hz <= _ALPHA_HZ[1] + 0.1)
    peak_hz = float(hz[candidates][(moving_mean(closed - background, 3) + closed - background)[candidates].argmax()])
    around = np.abs(hz - peak_hz) <= _PEAK_HALF_WIDTH_HZ + 0.1
    ratio, prominence = (float(closed[around].sum() / other[around].sum()) for other in (opened, background))
    # Short spans differ by chance, so they must differ by more.
    least = max(_LEAST_RATIO, float(np.exp(2.8 / np.sqrt(segment_count + 3))))
    has_rhythm = min(ratio, prominence) >= least
    return AlphaFinding(has_rhythm, round(peak_hz, 1) if has_rhythm else None, round(ratio, 2), channel)
