"""What the pressure of a PAP device tells: its levels, and where treatment begins."""

import numpy as np

from sleepviewer.core import EPOCH_S, Flags, Floats
from sleepviewer.dsp.runs import runs
from sleepviewer.indices.oximetry import per_second

UNTREATED_MIN = 30  # of sleep; less is no diagnostic period
_OFF_BELOW_CMH2O = 2
_TREATING_CMH2O = 3.5  # devices begin at 4
_HIGHEST_CMH2O = 40
_SHORTEST_TREATMENT_S = 300
_MOST_LEVELS = 14


def clean_pressure(samples: Floats, rate_hz: float) -> Floats:
    """Return one value a second. What no device delivers, such as an uncalibrated input's microvolts, is NaN."""
    pressure = per_second(samples, rate_hz)
    return np.where(np.abs(pressure) <= _HIGHEST_CMH2O, pressure, np.nan)


def pressure_levels(pressure: Floats | None, sleep: Flags) -> Floats | None:
    """Return each second's level in cmH2O, zero where the device is off; None if it is off all through the sleep."""
    if pressure is None:
        return None
    medians = _epoch_medians(pressure)
    medians = np.where(medians >= _OFF_BELOW_CMH2O, medians, 0)
    if not medians[sleep].any():
        return None
    step = 0.5 if len(np.unique(np.round(2 * medians[sleep]))) <= _MOST_LEVELS else 1
    return np.floor(medians / step + 0.5) * step


def treatment_onset_s(pressure: Floats | None, sleep: Flags) -> float | None:
    """Return where the first lasting pressure in sleep begins, if enough sleep without it makes this a split night."""
    if pressure is None:
        return None
    medians = _epoch_medians(pressure)
    for start, stop in runs(medians >= _TREATING_CMH2O).tolist():
        if stop - start >= _SHORTEST_TREATMENT_S and sleep[start:stop].any():
            untreated_s = np.count_nonzero(sleep[:start] & (medians[:start] < _OFF_BELOW_CMH2O))
            return float(start) if untreated_s >= 60 * UNTREATED_MIN else None
    return None


def _epoch_medians(pressure: Floats) -> Floats:
    """Give each second the median of its epoch, since the mask's pressure swings with every breath."""
    epochs = np.pad(np.nan_to_num(pressure), (0, -len(pressure) % EPOCH_S), "edge").reshape(-1, EPOCH_S)
    return np.repeat(np.sort(epochs, axis=1)[:, EPOCH_S // 2], EPOCH_S)[: len(pressure)]
