"""How strong a fast signal, such as a muscle's or a snore's, is from moment to moment."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import ndimage

from sleepviewer.core import EPOCH_S, Floats
from sleepviewer.dsp.blocks import block_means
from sleepviewer.dsp.filters import bridged

LEVEL_HZ = 16
SLOWEST_RATE_HZ = 40
_LOW_HZ = 10
_MAINS_HZ, _NOTCH_HZ = (50, 60), 2
_PIECE_S, _MARGIN_S = 124, 2
_REST_STEP_S, _REST_STEPS = 5, 13
_ATONIC_REACH_EPOCHS = 180  # a sleep cycle each way: it holds some R, and follows the electrodes' drift
_ATONIC_SHARE = 0.04  # of the epochs in reach, which are quieter still


def fast_level(samples: Floats, rate_hz: float, second_count: int) -> Floats:
    """Return the root mean square above 10 Hz, without mains hum, LEVEL_HZ times a second; NaN near any edge."""
    levels = []
    for start_s in range(0, second_count, _PIECE_S):
        first_s, stop_s = max(start_s - _MARGIN_S, 0), min(start_s + _PIECE_S + _MARGIN_S, second_count)
        piece = samples[round(first_s * rate_hz) : round(stop_s * rate_hz)]
        power = block_means(_fast_part(piece, rate_hz) ** 2, rate_hz, LEVEL_HZ, stop_s - first_s)
        levels.append(power[(start_s - first_s) * LEVEL_HZ :][: _PIECE_S * LEVEL_HZ])
    level = np.sqrt(np.concatenate(levels))
    level[ndimage.maximum_filter1d(np.isnan(level), LEVEL_HZ, mode="constant", cval=1)] = np.nan
    return level


def _fast_part(samples: Floats, rate_hz: float) -> Floats:
    missing = np.isnan(samples)
    if missing.all():
        return samples
    if missing.any():
        samples = bridged(samples.astype(float))
    # The transform joins the end to the start, where a step would ring.
    ramp = samples[0] + (samples[-1] - samples[0]) / len(samples) * np.arange(len(samples), dtype=np.float32)
    spectrum = np.fft.rfft(samples - ramp, norm="ortho")
    step_hz = rate_hz / len(samples)
    # A steeper edge than the display's: a leg's movement shifts its electrodes' offset by millivolts.
    edge = spectrum[: round(1.5 * _LOW_HZ / step_hz)]
    edge *= np.sin(np.linspace(-np.pi / 4, np.pi / 2, len(edge), dtype=np.float32).clip(0)) ** 2
    for mains_hz in _MAINS_HZ:
        hum = spectrum[round((mains_hz - _NOTCH_HZ) / step_hz) : round((mains_hz + _NOTCH_HZ) / step_hz)]
        # A notch rings, and so draws a strong twitch out to the length of a movement.
        if _holds_hum(hum):
            hum *= np.linspace(-1, 1, round(2 * _NOTCH_HZ / step_hz) + 1, dtype=np.float32)[: len(hum)] ** 4
    return np.where(missing, np.nan, np.fft.irfft(spectrum, len(samples), norm="ortho"))


def _holds_hum(band: NDArray[np.complexfloating[Any, Any]]) -> bool:
    """Whether a line stands out of the band. In a muscle's noise, the mean power is 1.4 times the median."""
    power = np.abs(band) ** 2
    return len(power) > 0 and bool(power.mean() > 3 * np.median(power))


def resting(level: Floats, percentile: float) -> Floats:
    """Return, for each value, a low level of the minute around it."""
    step = _REST_STEP_S * LEVEL_HZ
    steps = np.pad(np.nan_to_num(level, nan=np.inf), (0, -len(level) % step), "edge").reshape(-1, step)
    lows = np.sort(steps)[:, round(percentile / 100 * step)]
    rest = ndimage.median_filter(lows, _REST_STEPS, mode="reflect")
    return np.repeat(np.where(np.isfinite(rest), rest, np.nan), step)[: len(level)]


def epoch_levels(level: Floats) -> Floats:
    """Return the usual level of each whole epoch; NaN where any of it is unknown."""
    length = EPOCH_S * LEVEL_HZ
    return np.median(level[: len(level) // length * length].reshape(-1, length), axis=1)


def atonic_levels(usual: Floats) -> Floats:
    """Return for each epoch the level of the quietest around: R's, or NREM's where R is never atonic."""
    padded = np.pad(np.where(usual > 0, usual, np.nan), _ATONIC_REACH_EPOCHS, constant_values=np.nan)
    around = np.sort(sliding_window_view(padded, 2 * _ATONIC_REACH_EPOCHS + 1))  # NaN comes last
    return around[np.arange(len(around)), (_ATONIC_SHARE * np.isfinite(around).sum(axis=1)).astype(int)]
