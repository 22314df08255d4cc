"""The size of each breath on one sensor, against the breathing around it."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sleepviewer.core import Flags, Floats, Kind
from sleepviewer.dsp.blocks import block_means
from sleepviewer.dsp.runs import runs
from sleepviewer.dsp.smoothing import gaussian_mean, line_over_peaks, moving_quantile
from sleepviewer.dsp.spectra import power_spectrum
from sleepviewer.sensors.working import shows_breathing

RATE_HZ = 8
BREATHS_HZ = (0.11, 0.7)
FAINT = 0.2  # of the baseline
_BASELINE_S = 120
_BASELINE_STEP_S = 5
_LONGEST_APNEA_S = 120
_RAILED_S = 6
_BESIDE_S = 20
_FAR_BREATHS = 1.5  # a jolt saturates the amplifier, which then shows no breaths while it recovers
_PERIOD_WINDOW_S = 32
_USUAL_BREATH_S = 4


@dataclass(frozen=True, eq=False)
class Excursion:
    """The arrays have RATE_HZ values a second."""

    label: str
    kind: Kind
    share: Floats  # the size of the breath as a share of the baseline; NaN where the sensor is not used
    failed: Flags  # where it gave samples, but was off
    sizes: Floats  # of the breath, in the signal's unit, with one value a second
    breath_s: float | None = None  # how long the night's usual breath takes

    @property
    def is_dead(self) -> bool:
        return bool(np.isnan(self.share).all())

    def usual_share(self, start_s: float, stop_s: float) -> float:
        """Return the median share of a span; NaN where the sensor is not used in all of it."""
        first = max(round(start_s * RATE_HZ), 0)
        shares = self.share[first : max(round(stop_s * RATE_HZ), first + 1)]
        return float(np.median(shares)) if len(shares) else np.nan

    @property
    def working_seconds(self) -> Flags:
        return np.isnan(self.share).reshape(-1, RATE_HZ).sum(axis=1) == 0


def slowed(samples: Floats, rate_hz: float, second_count: int) -> tuple[Floats, Flags]:
    """Return a sensor's wave at RATE_HZ, and where it is railed, dead or mere noise for long."""
    wave = block_means(samples, rate_hz, RATE_HZ, second_count)
    working = np.zeros(second_count, bool)
    shown = shows_breathing(samples, rate_hz)[:second_count]
    working[: len(shown)] = shown
    failed = np.repeat(~working, RATE_HZ) & np.isfinite(wave)
    highest, lowest = np.fmax.reduce(wave), np.fmin.reduce(wave)
    for start, stop in runs(np.minimum(highest - wave, wave - lowest) <= 1e-5 * (highest - lowest)):
        failed[start:stop] |= stop - start >= _RAILED_S * RATE_HZ
    return wave, failed


def measure_excursion(label: str, kind: Kind, wave: Floats, failed: Flags) -> Excursion:
    unusable = failed | np.isnan(wave)
    if unusable.all():
        return Excursion(label, kind, np.full(len(wave), np.nan), failed, np.full(len(wave) // RATE_HZ, np.nan))
    usable = np.flatnonzero(~unusable)
    unbroken = np.interp(np.arange(len(wave)), usable, wave[usable])
    period_s = _breath_period_s(unbroken, unusable)
    size = _breath_size(unbroken, period_s or _USUAL_BREATH_S)
    size[unusable] = np.nan
    larger = np.fmax(*_baselines(size))
    for start, stop in runs(unusable | (size <= FAINT * larger)):
        if unusable[start:stop].any() or _is_loss(wave, start, stop, larger[start]):
            size[start:stop] = np.nan
    # An event ends in recovery, and a change of gain or position does not, so the lower side is the baseline.
    baseline = np.fmin(*_baselines(size))
    share = size / np.where(baseline > 0, baseline, np.nan)
    return Excursion(label, kind, share, np.isnan(size) & np.isfinite(wave), size[::RATE_HZ].copy(), period_s)


def _is_loss(wave: Floats, start: int, stop: int, breath: float) -> bool:
    """Whether a silence outlasts any apnea, has no end or beginning, or lies far outside the breaths beside it."""
    length_s = (stop - start) / RATE_HZ
    if length_s < _RAILED_S:
        return False
    if start == 0 or stop == len(wave):
        return length_s >= _BESIDE_S
    reach = _BESIDE_S * RATE_HZ
    levels = np.median(wave[max(start - reach, 0) : start]), np.median(wave[stop : stop + reach])
    beyond = max(wave[start:stop].max() - max(levels), min(levels) - wave[start:stop].min())
    return length_s >= _LONGEST_APNEA_S or beyond > _FAR_BREATHS * breath


def _breath_size(wave: Floats, period_s: float) -> Floats:
    """Return the distance from the line over the peaks to the line under the troughs.

    Unlike a filter's envelope it does not ring into a pause, and a drifting zero line adds nothing to it.
    """
    # This takes out most of the heartbeat, which is all that moves the sensor in a central apnea.
    smooth = gaussian_mean(wave, min(period_s, 4.5) / 16 * RATE_HZ)
    # A pause shorter than this is bridged, and a small child's two breaths take under five seconds.
    width = round(np.clip(1.5 * period_s, min(2 * period_s, 5), 9.5) * RATE_HZ)
    return line_over_peaks(smooth, width) + line_over_peaks(-smooth, width)


def _breath_period_s(wave: Floats, unusable: Flags) -> float | None:
    length = _PERIOD_WINDOW_S * RATE_HZ
    count = len(wave) // length
    clean = ~unusable[: count * length].reshape(count, length).any(axis=1)
    if not clean.any():
        return None
    hz, density = power_spectrum(wave[: count * length].reshape(count, length)[clean], RATE_HZ, _PERIOD_WINDOW_S)
    band = (hz > BREATHS_HZ[0]) & (hz < BREATHS_HZ[1])
    return float(1 / np.median(hz[band][density[:, band].argmax(axis=1)]))


def _baselines(size: Floats) -> tuple[Floats, Floats]:
    """Return the usual breath of the two minutes before each moment, and of the two after.

    It is the usual one among those that are not far below the three largest: in stable breathing that is all of them,
    and in severe apnea only the breaths between events.
    """
    padded = np.pad(size[::RATE_HZ], _BASELINE_S, constant_values=np.nan)
    windows = np.sort(sliding_window_view(padded, _BASELINE_S)[::_BASELINE_STEP_S])  # NaN comes last
    counts = np.isfinite(windows).sum(axis=1)
    rows = np.arange(len(windows))
    largest = windows[rows, (0.92 * counts).astype(int)]
    # A spell of movement must not pass for breathing.
    largest = np.fmin(largest, 2.5 * moving_quantile(np.nan_to_num(largest, nan=np.inf), 241))
    small = (windows < 0.25 * largest[:, None]).sum(axis=1)
    usual = np.minimum(windows[rows, (small + 0.65 * (counts - small)).astype(int).clip(max=_BASELINE_S - 1)], largest)
    usual[counts < _BASELINE_S // 8] = np.nan
    steps = np.arange(len(size)) // (_BASELINE_STEP_S * RATE_HZ)
    return usual[steps], usual[steps + _BASELINE_S // _BASELINE_STEP_S]


def mean_share(*shares: Floats) -> Floats:
    """Return, moment by moment, the mean of the sensors that work; NaN where none does."""
    counts = np.isfinite(shares).sum(axis=0)
    return np.nansum(shares, axis=0) / np.where(counts, counts, np.nan)
