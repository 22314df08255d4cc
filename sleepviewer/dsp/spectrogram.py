"""The spectrum of each epoch of a night."""

import numpy as np

from sleepviewer.core import EPOCH_S, SILENT, Derivation, Floats, Monitor, Recording
from sleepviewer.dsp.spectra import power_spectrum

SPECTROGRAM_HZ = (0.5, 20)
_EPOCHS_AT_ONCE = 10


def epoch_spectrogram(recording: Recording, derivation: Derivation, monitor: Monitor = SILENT) -> Floats:
    """Return epochs × frequencies in decibels, NaN where there is no signal."""
    length = int(EPOCH_S * derivation.rate_hz)
    rows = []
    for first in range(0, recording.epoch_count, _EPOCHS_AT_ONCE):
        monitor.step(first / recording.epoch_count)
        count = min(_EPOCHS_AT_ONCE, recording.epoch_count - first)
        samples = recording.read_derivation(derivation, first * EPOCH_S, (first + count) * EPOCH_S)
        epochs = samples[: count * length].reshape(count, length)
        frequencies_hz, density = power_spectrum(epochs, derivation.rate_hz)
        rows.append(density[:, (frequencies_hz >= SPECTROGRAM_HZ[0]) & (frequencies_hz <= SPECTROGRAM_HZ[1])])
    power = np.concatenate(rows)
    return 10 * np.log10(np.where(power > 1e-20, power, np.nan))
