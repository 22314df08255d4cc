"""Caricatures of SpO2 and the ECG. They test logic, never accuracy."""

import numpy as np

CYCLE_S = 50


def spo2(minutes, apnea_from_minute, rate_hz=1):
    times_s = np.arange(round(minutes * 60 * rate_hz)) / rate_hz
    phase = times_s % CYCLE_S / CYCLE_S
    return 96 - 8 * np.minimum(phase / 0.7, (1 - phase) / 0.3) * (times_s >= 60 * apnea_from_minute)


def beat_times(duration_s):
    intervals_s = 0.9 + 0.04 * np.sin(np.arange(int(duration_s / 0.8)) * 1.4)
    beats_s = np.cumsum(intervals_s)
    return beats_s[beats_s < duration_s - 1]


def ecg(beats_s, duration_s, rate_hz, p_wave_uv=100):
    times_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    since_s = times_s - beats_s[np.round(np.interp(times_s, beats_s, np.arange(len(beats_s)))).astype(int)]
    waves = ((p_wave_uv, -0.2, 0.025), (1000, 0, 0.012), (-200, 0.035, 0.012), (250, 0.25, 0.05))
    clean = sum(size * np.exp(-0.5 * ((since_s - at_s) / width_s) ** 2) for size, at_s, width_s in waves)
    return clean + np.random.default_rng(0).normal(0, 10, len(times_s))
