"""A stretch of one EEG or EOG, at one rate whatever the file's, with the epochs in which it can be believed."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sleepviewer.core import EPOCH_S, Derivation, Flags, Floats, Integers, Kind, Recording
from sleepviewer.dsp.filters import amplifier_gains, bridged
from sleepviewer.sensors.signal_loss import FAINT_UV, FAST_HZ, lost_epochs

RATE_HZ = 64
POWER_HZ = 32  # of a band's power
MARGIN_S = 15  # read on each side of the epochs
TOP_HZ = 25  # which the slowest recordings still hold
_LOUD_UV = {Kind.EEG: 200, Kind.EOG: 400}  # root mean square of an epoch; a child's N3 stays below
_HISS_SHARE = 0.3  # of the power above FAST_HZ; white noise has 0.36
_EDGE_HZ = 1  # over which a band's gain falls from one to nothing
_AROUND_S = np.arange(-5, 5, 1 / 8)


class Piece:
    """Its samples begin MARGIN_S before the first epoch, and a span is a row of start and stop among them."""

    def __init__(self, recording: Recording, derivation: Derivation, epochs: range, gain: float = 1) -> None:
        self.derivation, self.epochs = derivation, epochs
        self.start_s = epochs.start * EPOCH_S - MARGIN_S
        self._length_s = len(epochs) * EPOCH_S + 2 * MARGIN_S
        samples = recording.read_derivation(derivation, self.start_s, self.start_s + self._length_s)
        samples *= gain
        self._lost = _lost(samples, derivation.rate_hz, len(epochs))
        self._spectrum = np.zeros(self._length_s * RATE_HZ // 2 + 1, np.complex64)
        if not self._lost.all():
            spectrum = np.fft.rfft(_without_step(bridged(samples)), norm="forward")[: len(self._spectrum)]
            self._spectrum[: len(spectrum)] = spectrum
        self._traces: dict[tuple[float, float], Floats] = {}
        self._powers: dict[tuple[float, float], Floats] = {}

    def trace(self, low_hz: float, high_hz: float) -> Floats:
        """Return the signal at RATE_HZ, as a display with these filters shows it."""
        if (low_hz, high_hz) not in self._traces:
            gains = _display_gains(self._length_s, low_hz, high_hz)
            self._traces[low_hz, high_hz] = np.fft.irfft(self._spectrum * gains, norm="forward")
        return self._traces[low_hz, high_hz]

    def power(self, low_hz: float, high_hz: float) -> Floats:
        """Return the power in a band from moment to moment, in µV² at POWER_HZ."""
        if (low_hz, high_hz) not in self._powers:
            gains = _band_gains(self._length_s, low_hz, high_hz)
            analytic = np.fft.ifft(self._spectrum[:-1] * gains, norm="forward")
            self._powers[low_hz, high_hz] = 2 * (analytic.real**2 + analytic.imag**2)
        return self._powers[low_hz, high_hz]

    @cached_property
    def usable(self) -> Flags:
        """For each epoch, whether the signal is neither lost, nor faint, nor swamped."""
        power = self.by_epoch(self.trace(0.3, TOP_HZ) ** 2).mean(axis=1)
        hiss = self.by_epoch(self.power(FAST_HZ, TOP_HZ)).mean(axis=1)
        is_believable = (power > FAINT_UV**2) & (power < _LOUD_UV[self.derivation.kind] ** 2)
        return ~self._lost & is_believable & (hiss < _HISS_SHARE * power)

    def by_epoch(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return a row for each epoch of values that span the piece, at any whole rate."""
        margin = MARGIN_S * len(values) // self._length_s
        return values[margin:-margin].reshape(len(self.epochs), -1)


def sums_within(values: NDArray[Any], spans: Integers) -> Floats:
    """Return the sum of the values in each span. What lies beyond the ends counts as nothing."""
    inside = spans.clip(0, len(values) - 1)
    sums = np.add.reduceat(values.astype(np.float32, copy=False), inside.ravel())[::2]
    return np.where(inside[:, 1] > inside[:, 0], sums, 0).astype(np.float64)


def means_within(values: NDArray[Any], spans: Integers) -> Floats:
    """Return the mean of the values in each span."""
    return sums_within(values, spans) / np.maximum(np.diff(spans)[:, 0], 1)


def medians_around(values: Floats, spans: Integers, rate_hz: int = RATE_HZ) -> Floats:
    """Return the median of the ten seconds around each span, from values at `rate_hz`."""
    times_s = spans.mean(axis=1, keepdims=True) / RATE_HZ + _AROUND_S
    # np.median loads numpy.ma, which the first page has no time for. A NaN is sorted last.
    ordered = np.sort(values[(times_s * rate_hz).astype(np.intp).clip(0, len(values) - 1)], axis=1)
    medians = (ordered[:, (len(_AROUND_S) - 1) // 2] + ordered[:, len(_AROUND_S) // 2]) / 2
    return np.where(np.isnan(ordered[:, -1]), np.nan, medians)


def extremes_within(values: Floats, spans: Integers) -> tuple[Floats, Floats]:
    """Return the lowest and the highest value in each span."""
    edges = spans.clip(0, len(values) - 1).ravel()
    return np.minimum.reduceat(values, edges)[::2], np.maximum.reduceat(values, edges)[::2]


def heights_within(values: Floats, spans: Integers) -> Floats:
    """Return the height from peak to peak in each span."""
    lows, highs = extremes_within(values, spans)
    return highs - lows


def widened(spans: Integers, before: int, after: int) -> Integers:
    """Return spans that begin earlier and end later by so many samples."""
    return spans + np.array([-before, after])


def touches(spans: NDArray[Any], others: NDArray[Any]) -> Flags:
    """Tell for each span whether it overlaps any of the others, which are in order."""
    return np.searchsorted(others[:, 1], spans[:, 0], "right") < np.searchsorted(others[:, 0], spans[:, 1])


def _lost(samples: Floats, rate_hz: float, epoch_count: int) -> Flags:
    first, length = int(MARGIN_S * rate_hz), int(EPOCH_S * rate_hz)
    return lost_epochs(samples[first : first + epoch_count * length].reshape(epoch_count, length))


def _without_step(samples: Floats) -> Floats:
    """The transform joins the end to the start, where a step would ring."""
    return samples - np.linspace(samples[0], samples[-1], len(samples), dtype=np.float32)


@lru_cache(maxsize=16)
def _display_gains(length_s: int, low_hz: float, high_hz: float) -> Floats:
    return amplifier_gains(length_s * RATE_HZ, RATE_HZ, low_hz, high_hz, None)


@lru_cache(maxsize=16)
def _band_gains(length_s: int, low_hz: float, high_hz: float) -> Floats:
    hz = np.arange(length_s * POWER_HZ, dtype=np.float32) / length_s
    inside = np.minimum(hz - low_hz, high_hz - hz) / _EDGE_HZ + 0.5
    return np.sin(np.pi / 2 * inside.clip(0, 1))
