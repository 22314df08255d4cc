"""Tell an oximeter's readings from its artefact, and measure falls in saturation."""

import numpy as np

from sleepviewer.core import Floats

VALID_SPO2_PCT = (50, 100)
VALID_PULSE_BPM = (25, 250)
_JUMP_PCT = 4  # blood does not change by more in a second
_GLITCH_S = 10
_LONGEST_FALL_S = 240


def per_second(samples: Floats, rate_hz: float) -> Floats:
    """Return the reading at the middle of each second. A mean would blend a dropout into a believable value."""
    seconds = np.arange(int(len(samples) / rate_hz + 1e-6))
    return samples[((seconds + 0.5) * rate_hz).astype(np.intp)].astype(np.float64)


def clean_spo2(samples: Floats, rate_hz: float = 1) -> Floats:
    """Return SpO2 in per cent, one value a second, with artefact as NaN.

    Artefact is a reading outside 50 to 100%, or a stretch under 10 s that lies between two jumps and either borders
    on a dropout or falls out of the blue.
    """
    spo2 = per_second(samples, rate_hz)
    if np.count_nonzero((spo2 > 0.5) & (spo2 < 1.005)) > np.count_nonzero(spo2 > 1.5):
        spo2 *= 100  # stored as a fraction
    # The file's digital steps turn 90 into 89.998, which must not count as below 90.
    spo2 = spo2.round(1)
    lowest, highest = VALID_SPO2_PCT
    spo2 = np.where((spo2 >= lowest) & (spo2 <= highest + 0.5), np.minimum(spo2, highest), 0)
    jumps = np.flatnonzero(np.abs(np.diff(spo2)) > _JUMP_PCT) + 1
    short = np.diff(jumps) < _GLITCH_S
    glitches = [
        slice(start, stop)
        for start, stop in zip(jumps[:-1][short], jumps[1:][short], strict=True)
        if _is_glitch(spo2, start, stop)
    ]
    for glitch in glitches:
        spo2[glitch] = 0
    return np.where(spo2 > 0, spo2, np.nan)


def clean_pulse(samples: Floats, rate_hz: float = 1) -> Floats:
    """Return the pulse in beats a minute, one value a second, with dropouts and error codes as NaN."""
    pulse = per_second(samples, rate_hz)
    return np.where((pulse >= VALID_PULSE_BPM[0]) & (pulse < VALID_PULSE_BPM[1]), pulse, np.nan)


def whole_pct(falls_pct: Floats) -> Floats:
    """Return falls as an oximeter's display shows them: its analogue output turns 3 into 2.9."""
    return np.floor(falls_pct + 0.25)


def largest_falls(spo2: Floats, starts_s: Floats, stops_s: Floats) -> Floats:
    """Return the largest fall from an earlier reading within each span; NaN where most of it has no readings."""
    if not len(starts_s) or not len(spo2):
        return np.full(len(starts_s), np.nan)
    first = np.floor(starts_s).astype(np.intp)
    lengths = np.clip(np.floor(stops_s) - first + 1, 1, _LONGEST_FALL_S)
    steps = np.arange(int(lengths.max()))[:, None]
    seconds = first + steps
    inside = (steps < lengths) & (seconds >= 0) & (seconds < len(spo2))
    readings = np.where(inside, spo2.take(seconds, mode="clip"), np.nan)
    falls = np.fmax.reduce(np.fmax.accumulate(readings) - readings)
    return np.where(2 * np.isfinite(readings).sum(axis=0) >= lengths, falls.round(1), np.nan)


def _is_glitch(spo2: Floats, start: int, stop: int) -> bool:
    """An oximeter that updates slowly shows a steep, true desaturation as steps, but after unsteady readings."""
    before = spo2[max(start - _GLITCH_S, 0) : start]
    return bool(before[-1] == 0 or spo2[stop] == 0 or before[-1] - spo2[start] > _JUMP_PCT + np.ptp(before))
