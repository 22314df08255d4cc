"""The display filters, by FFT on numpy alone: scipy.signal takes longer to import than the window has to open."""

import math
from functools import lru_cache

import numpy as np

from sleepviewer.core import Floats

_NOTCH_WIDTH_HZ = 2
_IN_PIECES_FROM_HZ = 10  # a slower filter, as for the EEG, would show the seams
_PIECE_PADS, _FEWEST_PIECES = 13, 4


def band_filtered(
    samples: Floats, rate_hz: float, low_hz: float | None, high_hz: float | None, notch_hz: float | None = None
) -> Floats:
    """Filter without shifting anything in time. NaN stays NaN, and a filter that reaches Nyquist is left out.

    The gain is that of one pass through an amplifier's filters: first order below, second order above. Filtering
    forward and backward would square it, and shrink slow waves across the 75 µV line.
    """
    low_hz, high_hz, notch_hz = (hz if hz and hz < rate_hz / 2 else None for hz in (low_hz, high_hz, notch_hz))
    missing = np.isnan(samples)
    if not (low_hz or high_hz or notch_hz) or missing.all():
        return samples
    has_gaps = missing.any()
    whole = bridged(samples.copy()) if has_gaps else samples
    pad = math.ceil(settling_s(low_hz) * rate_hz)
    if low_hz and low_hz >= _IN_PIECES_FROM_HZ and len(whole) >= _FEWEST_PIECES * _PIECE_PADS * pad:
        # Several short transforms at once are quicker than a long one.
        step = _PIECE_PADS * pad
        padded = np.pad(whole, (pad, pad + -len(whole) % step), "edge")
        pieces = np.lib.stride_tricks.sliding_window_view(padded, step + 2 * pad)[::step]
        filtered = _filtered_rows(pieces, rate_hz, low_hz, high_hz, notch_hz)[:, pad:-pad].ravel()[: len(whole)]
    else:
        filtered = _filtered_rows(whole[None], rate_hz, low_hz, high_hz, notch_hz)[0]
    if has_gaps:
        filtered[missing] = np.nan
    return filtered


def _filtered_rows(rows: Floats, rate_hz: float, *cuts_hz: float | None) -> Floats:
    count = rows.shape[1]
    length = fast_length(count + count // 16 + 1)
    loops = np.empty((len(rows), length), rows.dtype)
    loops[:, :count] = rows
    # The transform joins the end to the start; a ramp between them keeps a step from ringing into the signal.
    ramp = np.arange(length - count, dtype=rows.dtype) / max(length - count - 1, 1)
    loops[:, count:] = rows[:, -1:] + (rows[:, :1] - rows[:, -1:]) * ramp
    spectra = np.fft.rfft(loops, norm="ortho")
    gains = _cached_gains if length < 200_000 else amplifier_gains
    spectra *= gains(length, rate_hz, *cuts_hz)
    return np.fft.irfft(spectra, length, norm="ortho")[:, :count]


def bridged(samples: Floats) -> Floats:
    """Draw a line through what is missing, in place: a step would ring into the signal beside it."""
    missing = ~np.isfinite(samples)
    if missing.any() and not missing.all():
        samples[missing] = np.interp(np.flatnonzero(missing), np.flatnonzero(~missing), samples[~missing])
    return samples


def settling_s(low_hz: float | None) -> float:
    """Return how much signal a filter needs on each side of the part that is used."""
    if not low_hz:
        return 1
    return max(1.5 / low_hz, 1) if low_hz >= 0.3 else min(3 / low_hz, 60)


def amplifier_gains(
    length: int, rate_hz: float, low_hz: float | None, high_hz: float | None, notch_hz: float | None
) -> Floats:
    """Return the filters' gain at each frequency of the transform of so many samples."""
    hz = np.fft.rfftfreq(length, 1 / rate_hz).astype(np.float32)
    gains = np.ones_like(hz)
    if low_hz:
        gains *= hz / np.hypot(hz, low_hz)
    if high_hz:
        gains /= np.hypot(1, (hz / high_hz) ** 2)
    if notch_hz:
        gains *= 1 - np.exp(-(((hz - notch_hz) / _NOTCH_WIDTH_HZ) ** 4))
    return gains


_cached_gains = lru_cache(maxsize=64)(amplifier_gains)


def fast_length(least: int) -> int:
    """Return the nearest length from this one up whose transform is quick."""
    return min(odd << (-(-least // odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15, 25))
