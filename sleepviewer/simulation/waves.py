"""The building blocks of every simulated signal."""

import numpy as np
from numpy.random import Generator

from sleepviewer.core import Floats

# The rate of the electrical signals, and that of the slow curves that steer their amplitude.
RATE_HZ = 200
CONTROL_HZ = 10


def seconds(duration_s: float) -> Floats:
    """Return the sample times of a waveform."""
    return np.arange(round(duration_s * RATE_HZ)) / RATE_HZ


def bump(time_s: Floats, centre_s: float, width_s: float) -> Floats:
    return np.exp(-0.5 * ((time_s - centre_s) / width_s) ** 2)


def plateau(count: int, edge_share: float = 0.15) -> Floats:
    """Return a curve that rises from 0 to 1, stays there and falls again."""
    return np.interp(np.linspace(0, 1, count), [0, edge_share, 1 - edge_share, 1], [0, 1, 1, 0])


def add_at(signal: Floats, onset_s: float, wave: Floats, rate_hz: float = RATE_HZ) -> None:
    """Add as much of a waveform as fits."""
    part = signal[round(onset_s * rate_hz) :][: len(wave)]
    part += wave[: len(part)]


def wander(rng: Generator, count: int, knot_spacing: float) -> Floats:
    """Return a smooth random curve with a spread of about 1, which turns every `knot_spacing` samples."""
    knot, share = np.divmod(np.arange(count) / knot_spacing, 1)
    values = 1.15 * rng.standard_normal(int(count / knot_spacing) + 2)
    left = knot.astype(int)
    return values[left] + (values[left + 1] - values[left]) * share**2 * (3 - 2 * share)


def smoothed(control: Floats, width_s: float) -> Floats:
    """Return a control curve with its steps spread over `width_s`."""
    half = round(width_s * CONTROL_HZ / 2)
    window = np.hanning(2 * half + 3)[1:-1]
    return np.convolve(np.pad(control, half, mode="edge"), window / window.sum(), "valid")


def at_full_rate(control: Floats) -> Floats:
    steps = RATE_HZ // CONTROL_HZ
    level = control.astype(np.float32)
    slope = np.diff(level, append=level[-1])
    return (level[:, None] + slope[:, None] * (np.arange(steps, dtype=np.float32) / steps)).ravel()


def hiss(rng: Generator, count: int) -> Floats:
    """Return noise with a spread of 1 and little below 10 Hz, as in a muscle's signal."""
    white = rng.standard_normal(count + 2, dtype=np.float32)
    return (white[2:] - white[:-2]) * np.float32(0.5**0.5)
