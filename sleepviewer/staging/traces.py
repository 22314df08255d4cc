"""A derivation, read and made ready for the models."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from sleepviewer.core import EPOCH_S, Derivation, Flags, Floats, Recording
from sleepviewer.core.threads import Team
from sleepviewer.dsp.filters import bridged
from sleepviewer.dsp.resampling import resampled
from sleepviewer.models.gssc import BAND_HZ, SAMPLES_PER_EPOCH
from sleepviewer.sensors.signal_loss import FAST_HZ, lost_epochs
from sleepviewer.staging.features import EPOCH_SAMPLES

_EPOCHS_AT_ONCE = 30  # with one more on each side, a quick length for the FFT
_MOST_KEPT_EPOCHS = 1500  # a longer recording is read twice, so that its memory stays near that of a night
_TYPICAL_EEG_UV = 20
_PROBED_EPOCHS = 60
_ARTEFACT_UV = 250
_ARTEFACT_TIMES_TYPICAL = 6


class SignalPiece:
    """Some epochs that follow one another. A long recording's samples are not kept."""

    def __init__(self, source: "EpochReader", epochs: range, *, is_kept: bool) -> None:
        self._source, self._epochs, self._is_kept = source, epochs, is_kept
        self._filtered: Floats | None = None

    def read(self) -> tuple[Floats, Flags]:
        """Return the samples with an epoch more on each side, and which of its own epochs have a signal."""
        samples, lost = self._source.read(range(self._epochs.start - 1, self._epochs.stop + 1))
        samples[lost] = np.nan
        return (np.zeros_like(samples) if lost.all() else bridged(samples.ravel()).reshape(samples.shape)), ~lost[1:-1]

    def filtered(self, samples: Floats | None = None) -> Floats:
        """Return a row for each epoch as GSSC takes it, but in µV. `samples` saves a `read` whose result is at hand."""
        if self._filtered is not None:
            return self._filtered
        samples = self.read()[0] if samples is None else samples
        rows = _at_length(samples, SAMPLES_PER_EPOCH, _band_gains(len(samples)))
        if self._is_kept:
            self._filtered = rows
        return rows


@dataclass(eq=False)
class StagingSignal:
    """Each array has a row for each staged epoch."""

    derivation: Derivation
    amplitude_uv: Floats  # root mean square; NaN where the signal is lost or noisy
    fast_share: Floats  # of the power, above FAST_HZ; NaN where the signal is lost
    used: Flags
    pieces: list[tuple[slice, SignalPiece]]

    def unfiltered(self) -> Floats:
        """Return the samples as the spectral members take them; NaN in the epochs that are not used."""
        samples = np.empty((len(self.used), EPOCH_SAMPLES), np.float32)
        for rows, piece in self.pieces:
            if self.used[rows].any():
                samples[rows] = _at_length(piece.read()[0], EPOCH_SAMPLES)
        samples[~self.used] = np.nan
        return samples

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
    recording: Recording, derivation: Derivation, epochs: Sequence[int], team: Team
) -> tuple[StagingSignal, list[Future[None]]]:
    """Return a trace, and the tasks that are filling it."""
    count = len(epochs)
    trace = StagingSignal(
        derivation,
        amplitude_uv=np.full(count, np.nan),
        fast_share=np.full(count, np.nan),
        used=np.zeros(count, bool),
        pieces=[],
    )
    source = EpochReader(recording, derivation, epochs)
    for stretch in unbroken_stretches(epochs):
        for first in range(stretch.start, stretch.stop, _EPOCHS_AT_ONCE):
            stop = min(first + _EPOCHS_AT_ONCE, stretch.stop)
            piece = SignalPiece(source, range(epochs[first], epochs[stop - 1] + 1), is_kept=count <= _MOST_KEPT_EPOCHS)
            trace.pieces.append((slice(first, stop), piece))
    return trace, [team.submit(_measure, trace, rows, piece) for rows, piece in trace.pieces]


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


def _measure(trace: StagingSignal, rows: slice, piece: SignalPiece) -> None:
    samples, used = piece.read()
    trace.used[rows] = used
    power = np.abs(np.fft.rfft(piece.filtered(samples), norm="forward")) ** 2
    total = np.where(used, power.sum(axis=1) + 1e-12, np.nan)
    trace.amplitude_uv[rows] = np.sqrt(2 * total)
    trace.fast_share[rows] = power[:, FAST_HZ * EPOCH_S :].sum(axis=1) / total


def _at_length(samples: Floats, length: int, gains: Floats | None = None) -> Floats:
    """Resample each row to a length, and drop the first and the last."""
    return resampled(samples.ravel(), len(samples) * length, gains).reshape(len(samples), length)[1:-1]


@cache
def _band_gains(epoch_count: int) -> Floats:
    """The response of the filter that GSSC was trained with, which is MNE's default for its band."""
    hz = np.fft.rfftfreq(epoch_count * SAMPLES_PER_EPOCH, EPOCH_S / SAMPLES_PER_EPOCH)
    low_hz, high_hz = BAND_HZ
    ramp = np.interp(hz, [0, low_hz, high_hz, 1.25 * high_hz], [0, 1, 1, 0])
    return (np.sin(np.pi / 2 * ramp) ** 2).astype(np.float32)
