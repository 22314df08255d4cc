"""Pan and Tompkins' detector of heartbeats, by sleepecg's compiled thresholds.

Importing sleepecg brings scipy.signal and scipy.stats, which takes longer than a short recording's whole report. So its
compiled part is loaded alone, and gets its band from our own transform. That part is private, hence the pinned version.
"""

from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType

import numpy as np

from sleepviewer.core import Floats, Integers, ModelError
from sleepviewer.dsp.filters import fast_length

_QRS_BAND_HZ = (5, 30)
_SLOPE_WEIGHTS = np.array([1, 2, 0, -2, -1])
_QRS_S = 0.15


def beat_samples(ecg: Floats, rate_hz: float) -> Integers:
    """Return the sample of each beat, in an ECG without an offset."""
    # The thresholds are learned from the first seconds, so a flat start would let noise pass for beats.
    first = int(np.argmax(ecg != ecg[0])) if ecg[1] == ecg[0] else 0
    compiled, band = _compiled_part(), _qrs_band(ecg[first:], rate_hz)
    energy = compiled._squared_moving_integration(np.convolve(band, _SLOPE_WEIGHTS, "same"), int(_QRS_S * rate_hz))
    return first + np.flatnonzero(compiled._thresholding(band, energy, rate_hz))


def _qrs_band(ecg: Floats, rate_hz: float) -> Floats:
    """Apply the gain that a second-order Butterworth band-pass has when it is run forward and backward."""
    length = fast_length(len(ecg) + round(rate_hz))
    turns = np.tan(np.pi * np.fft.rfftfreq(length)[1:])
    low, high = np.tan(np.pi * np.array(_QRS_BAND_HZ) / rate_hz)
    off_centre = ((turns**2 - low * high) / (turns * (high - low))) ** 2
    gains = np.append(0, 1 / (1 + off_centre**2))
    return np.fft.irfft(np.fft.rfft(ecg.astype(float), length) * gains, length)[: len(ecg)]


@cache
def _compiled_part() -> ModuleType:
    package = find_spec("sleepecg")
    spec = package and PathFinder.find_spec("sleepecg._heartbeat_detection", package.submodule_search_locations)
    if not spec or not spec.loader:
        raise ModelError("sleepecg's detector of heartbeats is missing; install sleepecg 0.6.0 again")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
