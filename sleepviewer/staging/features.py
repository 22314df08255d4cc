"""Spectral features of each epoch of one EEG channel, in the columns of the public Sleep-EDF feature files."""

from collections.abc import Iterator

import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view

from sleepviewer.core import EPOCH_S, Floats
from sleepviewer.dsp.spectra import band_power, power_spectrum

RATE_HZ = 100
EPOCH_SAMPLES = EPOCH_S * RATE_HZ
FEATURE_COUNT = 34
# Each of the six wavelet bands has four columns: energy, its logarithm, entropy and variance.
ENERGIES, ENTROPIES, VARIANCES = slice(0, 24, 4), slice(2, 24, 4), slice(3, 24, 4)
SHARES, SPECTRAL_ENTROPY, EDGE_HZ = slice(24, 29), 29, 30

_SHARE_BANDS_HZ = ((0.5, 4), (4, 8), (8, 13), (13, 30), (30, 45))
_SHOWN_BANDS_HZ = {"Delta": (0.5, 4), "Theta": (4, 8), "Alpha": (8, 12), "Sigma": (12, 16), "Beta": (16, 30)}
_TINY = 1e-12
_VOLTS_PER_MICROVOLT = 1e-6
_BASELINE_S = 15
_USUAL_SPREAD_UV = 20
_EPOCHS_AT_ONCE = 64  # keeps the working arrays in the processor's cache


def epoch_features(samples_uv: Floats) -> Floats:
    """Return epochs × 34 features of samples at 100 Hz. An epoch with a missing sample gets a row of NaN."""
    return np.concatenate([_features(block * _VOLTS_PER_MICROVOLT) for block in _blocks(samples_uv)])


def channel_features(samples_uv: Floats, keep_scale: bool = False) -> Floats:
    """Return the `epoch_features` of any lab's channel: without its baseline, and at the usual amplitude.

    The recipe adds a fixed constant to its powers, which would distort the entropies of a weak signal.
    """
    spreads_uv = np.concatenate([_spreads(block) for block in without_baseline(samples_uv)])
    gain = 1 if keep_scale or not (spreads_uv > 0).any() else _USUAL_SPREAD_UV / np.median(spreads_uv[spreads_uv > 0])
    return np.concatenate([epoch_features(block * gain) for block in without_baseline(samples_uv)])


def band_powers(samples_uv: Floats) -> dict[str, Floats]:
    """Return the power in µV² of each epoch of samples at 100 Hz, in the bands that a technician knows."""
    spectra = (power_spectrum(block, RATE_HZ) for block in _blocks(samples_uv))
    powers = [[band_power(*spectrum, *band_hz) for band_hz in _SHOWN_BANDS_HZ.values()] for spectrum in spectra]
    return dict(zip(_SHOWN_BANDS_HZ, np.hstack(powers), strict=True))


def without_baseline(samples_uv: Floats) -> Iterator[Floats]:
    """Yield blocks of epochs without the offset and slow drift, which Sleep-EDF's amplifiers did not pass."""
    stretches = _whole_epochs(samples_uv).reshape(-1, EPOCH_S // _BASELINE_S, _BASELINE_S * RATE_HZ)
    means = stretches.mean(axis=2, keepdims=True)
    # A straight line through each stretch's mean, with the slope that its neighbours show.
    slopes = np.nan_to_num(np.gradient(means.ravel())).reshape(means.shape) if len(means) else means
    ramp = np.linspace(-0.5, 0.5, stretches.shape[2], dtype=np.float32)
    for first in range(0, max(len(stretches), 1), _EPOCHS_AT_ONCE):
        block = slice(first, first + _EPOCHS_AT_ONCE)
        yield (stretches[block] - means[block] - slopes[block] * ramp).reshape(-1, EPOCH_SAMPLES)


def _spreads(epochs: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", epochs, epochs) / EPOCH_SAMPLES)


def _whole_epochs(samples: Floats) -> Floats:
    flat = np.asarray(samples, np.float32).ravel()
    return flat[: len(flat) - len(flat) % EPOCH_SAMPLES].reshape(-1, EPOCH_SAMPLES)


def _blocks(samples: Floats) -> list[Floats]:
    epochs = _whole_epochs(samples)
    return np.array_split(epochs, len(epochs) // _EPOCHS_AT_ONCE + 1)


def _features(epochs_v: Floats) -> Floats:
    columns = []
    for coefficients in pywt.wavedec(epochs_v, "db4", level=5):
        squares = coefficients**2
        energy = squares.sum(axis=1)
        columns += [energy, np.log(energy + _TINY), _entropy(squares), coefficients.var(axis=1)]
    features = np.column_stack([*columns, *_spectral_columns(epochs_v)]).astype(np.float32)
    features[~np.isfinite(features).all(axis=1)] = np.nan
    return features


def _spectral_columns(epochs_v: Floats) -> list[Floats]:
    window = np.hanning(2 * RATE_HZ + 1)[:-1].astype(np.float32)
    segments = sliding_window_view(np.pad(epochs_v, ((0, 0), (RATE_HZ, RATE_HZ))), len(window), axis=1)[:, ::RATE_HZ]
    spectra = np.fft.rfft(segments * (window / window.sum()), norm="forward")  # this norm stays in single precision
    power = (spectra.real**2 + spectra.imag**2).mean(axis=1) * len(window) ** 2
    hz = np.fft.rfftfreq(len(window), 1 / RATE_HZ)
    bands = [power[:, (hz >= low) & (hz <= high)].sum(axis=1) for low, high in _SHARE_BANDS_HZ]
    total = power.sum(axis=1)
    delta, theta, alpha, beta, _ = bands
    return [
        *(band / np.maximum(total, _TINY**2) for band in bands),
        _entropy(power),
        hz[(power.cumsum(axis=1) >= 0.95 * total[:, None]).argmax(axis=1)],
        delta / (beta + _TINY),
        theta / (alpha + _TINY),
        (delta + theta) / (alpha + beta + _TINY),
    ]


def _entropy(powers: Floats) -> Floats:
    shares = powers / (powers.sum(axis=1, keepdims=True) + _TINY)
    return -(shares * np.log(shares + _TINY)).sum(axis=1)
