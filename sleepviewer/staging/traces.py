"""A derivation, read and made ready for the models."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from sleepviewer.core import EPOCH_S, Derivation, Flags, Floats, Recording
from sleepviewer.dsp.resampling import resampled
from sleepviewer.models.gssc import BAND_HZ, SAMPLES_PER_EPOCH
from sleepviewer.sensors.signal_loss import FAST_HZ, lost_epochs
from sleepviewer.staging.features import EPOCH_SAMPLES
from sleepviewer.staging.workers import StagingThreads

_EPOCHS_AT_ONCE = 30  # with one more on each side, a quick length for the FFT
_TYPICAL_EEG_UV = 20
_PROBED_EPOCHS = 60
_ARTEFACT_UV = 250
_ARTEFACT_TIMES_TYPICAL = 6


@dataclass(eq=False)
class StagingSignal:
    """Each array has a row for each staged epoch."""

    derivation: Derivation
    filtered: Floats  # as GSSC takes it, but in µV
    unfiltered: Floats  # as the spectral members take it; without rows for an EOG
    amplitude_uv: Floats  # root mean square; NaN where the signal is lost or noisy
    fast_share: Floats  # of the power, above FAST_HZ; NaN where the signal is lost
    used: Flags

    def spread_uv(self) -> float:
        """Return the standard deviation over the night. Artefacts are left out, or one would flatten all the rest."""
        amplitudes = self.amplitude_uv[~np.isnan(self.amplitude_uv)]
        believable = amplitudes[amplitudes < _ARTEFACT_UV]
        typical = np.median(believable if len(believable) > len(amplitudes) / 10 else amplitudes)
        return float(np.sqrt(np.mean(amplitudes[amplitudes <= _ARTEFACT_TIMES_TYPICAL * typical] ** 2)))


def covered(traces: Sequence[StagingSignal]) -> Flags:
    """Return the epochs in which any of the traces is used."""
    return np.any([trace.used for trace in traces], axis=0)


def start_reading(
    recording: Recording, derivation: Derivation, epochs: Sequence[int], team: StagingThreads, *, is_eeg: bool
) -> tuple[StagingSignal, list[Future[None]]]:
    """Return a trace, and the tasks that are filling it."""
    count = len(epochs)
    trace = StagingSignal(
        derivation,
        filtered=np.zeros((count, SAMPLES_PER_EPOCH), np.float32),
        unfiltered=np.zeros((count if is_eeg else 0, EPOCH_SAMPLES), np.float32),
        amplitude_uv=np.full(count, np.nan),
        fast_share=np.full(count, np.nan),
        used=np.zeros(count, bool),
    )
    source = EpochReader(recording, derivation, epochs)
    tasks = []
    for stretch in unbroken_stretches(epochs):
        for first in range(stretch.start, stretch.stop, _EPOCHS_AT_ONCE):
            stop = min(first + _EPOCHS_AT_ONCE, stretch.stop)
            tasks.append(
                team.submit(_fill, trace, slice(first, stop), source, range(epochs[first], epochs[stop - 1] + 1))
            )
    return trace, tasks


def unbroken_stretches(epochs: Sequence[int]) -> list[slice]:
    """Return the rows of each run of epochs that follow one another: one for a night, and one for each nap."""
    edges = [0, *(np.flatnonzero(np.diff(epochs) > 1) + 1).tolist(), len(epochs)]
    return [slice(start, stop) for start, stop in pairwise(edges)]


class EpochReader:
    """Reads epochs of a derivation in µV. One in an unknown unit is scaled to a typical amplitude."""

    def __init__(self, recording: Recording, derivation: Derivation, staged: Sequence[int]) -> None:
        self._recording, self._derivation = recording, derivation
        self._gain = 1.0
        if derivation.unit != "uV":
            probed = staged[:: len(staged) // _PROBED_EPOCHS + 1]
            spreads = np.array([self._samples(derivation, range(epoch, epoch + 1)).std() for epoch in probed])
            if (spreads > 0).any():
                self._gain = _TYPICAL_EEG_UV / float(np.median(spreads[spreads > 0]))

    def read(self, epochs: range) -> tuple[Floats, Flags]:
        """Return a row of samples for each epoch, and which epochs are lost."""
        samples = self._samples(self._derivation, epochs)
        lost = lost_epochs(samples)
        if len(self._derivation.terms) > 1:
            # What remains of C4-M1 when C4 is dead is not flat, but it is not C4's signal either.
            electrode = replace(self._derivation, terms=(max(self._derivation.terms, key=lambda term: term[1]),))
            lost |= lost_epochs(self._samples(electrode, epochs))
        return samples, lost

    def _samples(self, derivation: Derivation, epochs: range) -> Floats:
        samples = self._recording.read_derivation(derivation, epochs.start * EPOCH_S, epochs.stop * EPOCH_S)
        samples *= self._gain
        length = round(EPOCH_S * derivation.rate_hz)
        if len(samples) != length * len(epochs):  # an epoch is not a whole number of samples
            samples = samples[np.arange(length * len(epochs)) * len(samples) // (length * len(epochs))]
        return samples.reshape(len(epochs), length)


def _fill(trace: StagingSignal, rows: slice, source: EpochReader, epochs: range) -> None:
    samples, lost = source.read(range(epochs.start - 1, epochs.stop + 1))
    used = trace.used[rows] = ~lost[1:-1]
    if not used.any():
        return
    samples[lost] = np.nan
    signal, count = _bridged(samples.ravel()), len(samples)
    filtered = resampled(signal, count * SAMPLES_PER_EPOCH, _band_gains(count)).reshape(count, -1)[1:-1]
    trace.filtered[rows] = filtered
    if len(trace.unfiltered):
        trace.unfiltered[rows] = resampled(signal, count * EPOCH_SAMPLES).reshape(count, -1)[1:-1]
    power = np.abs(np.fft.rfft(filtered, norm="forward")) ** 2
    total = np.where(used, power.sum(axis=1) + 1e-12, np.nan)
    trace.amplitude_uv[rows] = np.sqrt(2 * total)
    trace.fast_share[rows] = power[:, FAST_HZ * EPOCH_S :].sum(axis=1) / total


def _bridged(samples: Floats) -> Floats:
    """Draw a line through what is missing: a step would ring into the epochs beside it."""
    missing = ~np.isfinite(samples)
    if missing.any():
        samples[missing] = np.interp(np.flatnonzero(missing), np.flatnonzero(~missing), samples[~missing])
    return samples


@cache
def _band_gains(epoch_count: int) -> Floats:
    """The response of the filter that GSSC was trained with, which is MNE's default for its band."""
    hz = np.fft.rfftfreq(epoch_count * SAMPLES_PER_EPOCH, EPOCH_S / SAMPLES_PER_EPOCH)
    low_hz, high_hz = BAND_HZ
    ramp = np.interp(hz, [0, low_hz, high_hz, 1.25 * high_hz], [0, 1, 1, 0])
    return (np.sin(np.pi / 2 * ramp) ** 2).astype(np.float32)
