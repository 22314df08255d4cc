"""Simulated EEG and EOG, in microvolts. Surface-negative waves are negative."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from sleepviewer.core import EPOCH_S, Floats
from sleepviewer.simulation.plan import BLINK_S, EYES_CLOSED, EYES_OPEN, LIGHTS_OFF_S, LOOK_AROUND_S, Plan
from sleepviewer.simulation.waves import (
    CONTROL_HZ,
    RATE_HZ,
    add_at,
    at_full_rate,
    bump,
    hiss,
    plateau,
    seconds,
    smoothed,
    wander,
)

# The central background in µV²/Hz, without the waves that are drawn one by one. Columns are W, N1, N2, N3 and R.
_SPECTRUM = {
    0.25: (20, 30, 50, 120, 22),
    0.5: (30, 55, 120, 380, 42),
    1.0: (22, 50, 125, 480, 42),
    2.0: (10, 28, 62, 200, 25),
    4.0: (4.5, 15, 21, 38, 12),
    6.0: (3.6, 11, 11, 14, 8.5),
    8.0: (3.6, 5.5, 6, 7, 5),
    10.0: (3, 2.8, 3.6, 4, 2.4),
    13.0: (1.8, 1.4, 2, 1.6, 0.95),
    16.0: (1.3, 0.85, 0.6, 0.36, 0.58),
    20.0: (1.1, 0.55, 0.26, 0.15, 0.42),
    30.0: (0.55, 0.2, 0.08, 0.05, 0.15),
    50.0: (0.15, 0.04, 0.02, 0.015, 0.02),
}
_HOP_S = 2
# How strongly a site shows the background, slow waves, central waves, alpha, blinks, and muscle.
_SITES = {
    "F": (1.05, 1.0, 0.75, 0.3, 0.25, 0.5),
    "C": (1.0, 0.78, 1.0, 0.5, 0.07, 0.4),
    "O": (0.72, 0.35, 0.3, 1.0, 0.0, 0.45),
    "E": (0.5, 0.38, 0.2, 0.1, 0.0, 0.45),
}


def head_signals(rng: Generator, plan: Plan, sites: list[str], muscle_uv: Floats) -> Iterator[Floats]:
    """Yield the derivation of each electrode in turn, such as "C4" or "E1". `muscle_uv` is a control curve."""
    aroused = smoothed(plan.during(plan.arousals), 0.6)
    spectra = _spectra(plan, aroused)
    blinks, gaze = _blinks(rng, plan), _gaze(rng, plan)
    sources = (
        _background(rng, spectra),
        _slow_waves(rng, plan, aroused),
        _central_waves(rng, plan, aroused),
        _alpha(rng, plan, aroused),
        blinks,
    )
    muscle = at_full_rate(muscle_uv) * hiss(rng, len(gaze))
    for site in sites:
        *weights, muscle_weight = (weight * rng.uniform(0.94, 1.06) for weight in _SITES[site[0]])
        signal = 0.55 * weights[0] * _background(rng, spectra) + muscle_weight * muscle
        weights[0] *= 0.83
        for weight, source in zip(weights, sources, strict=True):
            signal += weight * source
        if site[0] == "E":
            # One electrode lies below an eye and the other above, so every movement is out of phase.
            signal += -gaze - 0.8 * blinks if site == "E1" else gaze + 0.6 * blinks
        yield signal


def _spectra(plan: Plan, aroused: Floats) -> Floats:
    """Return the amplitude of each frequency in each half-overlapping frame."""
    frequencies_hz = np.arange(1, max(_SPECTRUM) * 2 * _HOP_S) / (2 * _HOP_S)
    by_stage = np.array([np.interp(frequencies_hz, list(_SPECTRUM), row) for row in np.log(list(_SPECTRUM.values())).T])
    frames = slice(None, None, _HOP_S * CONTROL_HZ)
    shares = np.array([smoothed(plan.by_stage(*row), 12)[frames] for row in np.eye(len(by_stage))]).T
    wakeful = 0.9 * aroused[frames, None]
    log_density = (1 - wakeful) * (shares @ by_stage) + wakeful * (by_stage[0] + 0.7)
    return (np.exp(log_density / 2) * RATE_HZ * (_HOP_S / 2) ** 0.5).astype(np.float32)


def _background(rng: Generator, spectra: Floats) -> Floats:
    hop = _HOP_S * RATE_HZ
    coefficients = np.zeros((len(spectra), hop + 1), np.complex64)
    noise = rng.standard_normal((len(spectra), 2 * spectra.shape[1]), dtype=np.float32).view(np.complex64)
    coefficients[:, 1 : spectra.shape[1] + 1] = noise * spectra
    frames = np.fft.irfft(coefficients) * np.sin(np.pi * np.arange(2 * hop) / (2 * hop)).astype(np.float32)
    return (frames[:, hop:] + np.roll(frames[:, :hop], -1, axis=0)).ravel()


def _moments(rng: Generator, per_min: Floats, apart_s: float) -> list[float]:
    """Return random times, as frequent as a control curve says and at least `apart_s` from each other."""
    moments_s: list[float] = []
    for time_s in np.flatnonzero(rng.random(len(per_min)) < per_min / 60 / CONTROL_HZ) / CONTROL_HZ:
        if not moments_s or time_s > moments_s[-1] + apart_s:
            moments_s.append(float(time_s))
    return moments_s


def _silence(plan: Plan) -> Floats:
    return np.zeros(plan.duration_s * RATE_HZ, np.float32)


def _slow_waves(rng: Generator, plan: Plan, aroused: Floats) -> Floats:
    """Trains of slow waves in N3, which build up before it, and K-complexes in N2."""
    signal = _silence(plan)
    calm = smoothed(aroused, 6) == 0
    for onset_s in _moments(rng, smoothed(plan.by_stage(0, 0, 0, 30, 0), 40) * calm, 2.5):
        for _ in range(rng.integers(2, 5)):
            period_s = rng.uniform(0.7, 1.5)
            phase = seconds(period_s) / period_s
            add_at(signal, onset_s, -rng.uniform(38, 72) * np.sin(2 * np.pi * phase**0.85) * (1.15 - 0.4 * phase))
            onset_s += period_s
    time_s = seconds(2)
    for onset_s in _moments(rng, plan.by_stage(0, 0, 2.2, 0, 0) * calm, 8):
        wave_s = time_s / rng.uniform(0.85, 1.2)
        shape = 0.15 * bump(wave_s, 0.18, 0.06) - bump(wave_s, 0.45, 0.1) + 0.65 * bump(wave_s, 0.85, 0.19)
        add_at(signal, onset_s, rng.uniform(85, 135) * shape)
    return signal


def _central_waves(rng: Generator, plan: Plan, aroused: Floats) -> Floats:
    """Spindles, vertex sharp waves and sawtooth waves."""
    signal = _silence(plan)
    calm = smoothed(aroused, 4) == 0
    for onset_s in _moments(rng, plan.by_stage(0, 0, 6, 2, 0) * calm, 3):
        time_s = seconds(rng.uniform(0.9, 2))
        phase = 2 * np.pi * (rng.normal(13.3, 0.4) - 0.25 * time_s) * time_s
        add_at(signal, onset_s, rng.uniform(14, 28) * np.hanning(len(time_s)) * np.sin(phase))
    time_s = seconds(0.6)
    for onset_s in _moments(rng, plan.by_stage(0, 1, 0.3, 0, 0) * calm, 5):
        add_at(signal, onset_s, rng.uniform(45, 70) * (0.4 * bump(time_s, 0.33, 0.06) - bump(time_s, 0.2, 0.035)))
    for onset_s in _moments(rng, plan.by_stage(0, 0, 0, 0, 1.5) * calm, 8):
        time_s = seconds(rng.uniform(1.8, 3.5))
        teeth = np.interp(time_s * rng.uniform(2.4, 3.6) % 1, [0, 0.72, 1], [1, -1, 1])
        add_at(signal, onset_s, rng.uniform(18, 28) * teeth * plateau(len(time_s), 0.25))
    return signal


def _eyes_open(plan: Plan) -> Floats:
    """Return a control curve: 1 in the biocalibration's open-eyed parts, soon after it, and at the very end."""
    time_s = np.arange(plan.duration_s * CONTROL_HZ) / CONTROL_HZ
    settling = (time_s >= EYES_CLOSED.end_s) & (time_s < LIGHTS_OFF_S + plan.duration_s / 200)
    return plan.by_stage(1, 0, 0, 0, 0) * ((time_s < EYES_OPEN.end_s) | settling | (time_s > time_s[-1] - 3 * EPOCH_S))


def _alpha(rng: Generator, plan: Plan, aroused: Floats) -> Floats:
    count = len(aroused)
    level_uv = smoothed(plan.by_stage(24, 2.5, 0, 0, 2.5) * (1 - 0.85 * _eyes_open(plan)), 1.5)
    waxing = np.exp(0.35 * wander(rng, count, 6))
    cycles = np.cumsum(at_full_rate(9.8 + 0.45 * wander(rng, count, 3)), dtype=float) / RATE_HZ
    return at_full_rate(np.maximum(level_uv, 24 * aroused) * waxing) * np.sin(2 * np.pi * (cycles % 1).astype("f4"))


def _blinks(rng: Generator, plan: Plan) -> Floats:
    signal = _silence(plan)
    time_s = seconds(0.7)
    shape = bump(time_s, 0.15, 0.05) + 0.45 * bump(time_s, 0.26, 0.09)
    for onset_s in (*_moments(rng, 16 * _eyes_open(plan), 1.2), *(BLINK_S + blink for blink in range(5))):
        add_at(signal, onset_s, rng.uniform(75, 120) * shape)
    return signal


def _gaze(rng: Generator, plan: Plan) -> Floats:
    """Slow rolling eye movements while drowsy; rapid ones in bursts in R, and with the eyes open."""
    eyes_open = _eyes_open(plan)
    count = len(eyes_open)
    rolling_uv = smoothed(plan.by_stage(12, 36, 2, 0, 4) * (1 - eyes_open), 10)
    signal = at_full_rate(rolling_uv * wander(rng, count, 19))
    phasic = plan.by_stage(0, 0, 0, 0, 1) * np.where(wander(rng, count, 90) > 0.3, 55, 3)
    time_s = seconds(3)
    # The amplifier lets a steady gaze fade.
    shape = (1 - np.exp(-((time_s / 0.06) ** 2))) * np.exp(-time_s / 0.55)
    for turn, onset_s in enumerate(_moments(rng, phasic + 14 * eyes_open, 0.35)):
        add_at(signal, onset_s, (-1) ** turn * rng.uniform(30, 125) * shape)
    for turn in range(6):
        add_at(signal, LOOK_AROUND_S + 1.3 * turn, (-1) ** turn * 130 * shape)
    return signal
