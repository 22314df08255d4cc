"""Power spectra, on numpy alone so that the window can use them from its first page."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sleepviewer.core import Floats


def power_spectrum(samples: Floats, rate_hz: float, segment_s: float = 2) -> tuple[Floats, Floats]:
    """Return the frequencies and Welch's power density along the last axis, in the samples' unit squared per Hz."""
    length = max(min(round(segment_s * rate_hz), samples.shape[-1]), 2)
    segments = sliding_window_view(samples, length, axis=-1)[..., :: length - length // 2, :]
    window = np.hanning(length + 1)[:-1].astype(samples.dtype)
    spectra = np.fft.rfft((segments - segments.mean(axis=-1, keepdims=True)) * window)
    density = (spectra.real**2 + spectra.imag**2).mean(axis=-2) / (rate_hz * float(window @ window))
    density[..., 1 : (length + 1) // 2] *= 2
    return np.fft.rfftfreq(length, 1 / rate_hz), density


def band_power(frequencies_hz: Floats, density: Floats, low_hz: float, high_hz: float) -> Floats:
    """Return the power from `low_hz` up to `high_hz`."""
    inside = (frequencies_hz >= low_hz) & (frequencies_hz < high_hz)
    return density[..., inside].sum(axis=-1) * float(frequencies_hz[1])
