"""Channels that wander without breathing, as an input with nothing plugged in does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sleepviewer.core import Flags, Floats
from sleepviewer.dsp.smoothing import moving_quantile
from sleepviewer.sensors.excursions import BREATHS_HZ, RATE_HZ

_WINDOW = 32 * RATE_HZ
_SPAN = 19  # windows: ten minutes
_HALF_BREATHS = np.arange(6, 33)  # in samples, for breaths of 1.5 to 8 s
_HEARTBEAT_HZ = 1.5
# Broad noise reaches a rhythm of 0.2, and heavily smoothed noise 0.4. To judge the others, a wave must be above both.
_RHYTHMIC, _SURELY_RHYTHMIC = 0.3, 0.45
_IN_STEP, _CLOSELY_IN_STEP = 0.25, 0.5  # noise stays under 0.2, and flow is mostly above 0.6


class _Windows(NamedTuple):
    spectra: NDArray[np.complex128]  # of the slope in the band of breathing; a power of 1 where it holds nothing else
    weights: Floats  # 0 where samples are missing, and little in an apnea


def stray_stretches(waves: Sequence[Floats]) -> list[Flags]:
    """Tell where each wave has no rhythm of its own, and is in step with none of the others.

    Irregular breathing can look like noise, so no wave is judged until another shows what the breathing is.
    """
    length = len(waves[0])
    if len(waves) < 2 or length < _SPAN * _WINDOW:
        return [np.zeros(length, bool) for _ in waves]
    sensors = [_windows(wave) for wave in waves]
    rhythms = np.array([_rhythm(sensor) for sensor in sensors])
    stretches = []
    for sensor, own_rhythm in zip(sensors, rhythms, strict=True):
        others = [position for position, other in enumerate(sensors) if other is not sensor]
        agreements = np.array([_agreement(sensor, sensors[other]) for other in others])
        # Any wave may vouch for it, but only one that surely breathes may speak against it.
        telling = (agreements >= _CLOSELY_IN_STEP) | (rhythms[others] >= _SURELY_RHYTHMIC)
        stray = _verdicts(np.where(own_rhythm >= _RHYTHMIC, 1, np.fmax.reduce(np.where(telling, agreements, np.nan))))
        stretches.append(stray.take(np.arange(length) // _WINDOW, mode="clip"))
    return stretches


def _verdicts(agreement: Floats) -> Flags:
    """A window that nothing can judge, which is NaN, goes with the nearest ones that are judged."""
    judged = np.flatnonzero(np.isfinite(agreement))
    if not len(judged):
        return np.zeros(len(agreement), bool)
    return moving_quantile(np.interp(np.arange(len(agreement)), judged, agreement[judged]), _SPAN) < _IN_STEP


def _windows(wave: Floats) -> _Windows:
    slopes = np.diff(wave[: len(wave) // _WINDOW * _WINDOW].reshape(-1, _WINDOW))
    slopes[np.isnan(slopes).any(axis=1)] = 0
    spectra = np.fft.rfft(slopes * np.hanning(_WINDOW - 1), _WINDOW)
    hz = np.fft.rfftfreq(_WINDOW, 1 / RATE_HZ)
    power = (np.abs(spectra[:, hz < _HEARTBEAT_HZ]) ** 2).sum(axis=1)
    spectra *= (hz > BREATHS_HZ[0]) & (hz < BREATHS_HZ[1])
    usual = moving_quantile(power, _SPAN, 0.8)
    return _Windows(spectra / np.sqrt(power[:, None] + 1e-300), np.minimum(power / (usual + 1e-300), 1))


def _rhythm(sensor: _Windows) -> Floats:
    """Return, up to 1, how far a wave repeats after one breath and is its own opposite after half of one."""
    likeness = np.fft.irfft(np.abs(sensor.spectra) ** 2) * _WINDOW / 2
    return _pooled(np.minimum(likeness[:, 2 * _HALF_BREATHS], -likeness[:, _HALF_BREATHS]).max(axis=1), sensor.weights)


def _agreement(sensor: _Windows, witness: _Windows) -> Floats:
    """Return their correlation in the band of breathing, at whatever shift of phase they keep."""
    weights = sensor.weights * (witness.weights > 0)
    cross = (sensor.spectra * witness.spectra.conj()).sum(axis=1)
    # In an obstruction a belt may turn upside down, which doubling the phase undoes.
    shared = np.maximum(_pooled(cross, weights), _pooled(cross * np.exp(1j * np.angle(cross)), weights))
    own, other = (_pooled((np.abs(one.spectra) ** 2).sum(axis=1), weights) for one in (sensor, witness))
    return shared / np.sqrt(own * other + 1e-300)


def _pooled(values: Floats | NDArray[np.complex128], weights: Floats) -> Floats:
    """Return the size of the weighted mean around each window; NaN where too few windows count."""
    total, weight = (np.convolve(each, np.ones(_SPAN), "same") for each in (values * weights, weights))
    return np.abs(total) / np.where(weight >= _SPAN / 5, weight, np.nan)
