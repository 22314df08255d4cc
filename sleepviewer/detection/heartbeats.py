"""Heartbeats from an ECG of any rate, gain and polarity. sleepecg finds them; this prepares and checks the signal."""

import numpy as np

from sleepviewer.core import SILENT, Flags, Floats, Integers, Monitor
from sleepviewer.detection.pan_tompkins import beat_samples
from sleepviewer.dsp.filters import bridged
from sleepviewer.dsp.resampling import resampled
from sleepviewer.dsp.runs import runs

LOWEST_RATE_HZ = 50
_WORKING_RATE_HZ = 100  # at least; a parabola through each peak gives back what the slower rate loses
_BLOCK_S = 300  # each has its own polarity and thresholds, which change as the patient turns
_MARGIN_S = 10
_STRETCH_S = 2  # holds a beat at any heart rate
_LEAST_CONTRAST = 6.5  # of the peaks to the typical deflection; noise has about 4.5
_REFRACTORY_S = 0.2
_LONGEST_SILENCE_S = 4
_FAINTEST = 0.15  # of the usual steepness
_STEEPER = 1.3  # a QRS complex, against the P wave before it


def find_heartbeats(samples: Floats, rate_hz: float, monitor: Monitor = SILENT) -> Floats:
    """Return the time of each beat in seconds. There are none where the ECG is NaN, flat or mere noise."""
    length, margin = round(_BLOCK_S * rate_hz), round(_MARGIN_S * rate_hz)
    blocks: list[Floats] = [np.empty(0)]
    for first in range(0, len(samples), length):
        monitor.step(first / len(samples), "Finding heartbeats")
        start = max(first - margin, 0)
        beats_s = start / rate_hz + _beats_in(samples[start : first + length + margin], rate_hz)
        # Two blocks may place a beat at their border a little differently.
        after_s = max(first / rate_hz - 0.1, blocks[-1].max(initial=-1) + _REFRACTORY_S)
        blocks.append(beats_s[(beats_s >= after_s) & (beats_s < (first + length) / rate_hz)])
    return np.concatenate(blocks)


def _beats_in(samples: Floats, rate_hz: float) -> Floats:
    present = np.isfinite(samples)
    if present.sum() < 2 * _STRETCH_S * rate_hz:
        return np.empty(0)
    if not present.all():
        samples = bridged(samples.astype(float))
    ecg, rate_hz, delay_s = _at_working_rate(samples, rate_hz)
    # Twice, since once leaves a third of the mains.
    sharp = _box_mean(_box_mean(ecg, 0.02 * rate_hz), 0.02 * rate_hz) - _box_mean(ecg, 0.12 * rate_hz)
    length = round(_STRETCH_S * rate_hz)
    stretches = sharp[: len(sharp) // length * length].reshape(-1, length)
    clear = _shows_beats(stretches)
    if not clear.any():
        return np.empty(0)
    sign = 1 if np.median(stretches[clear].max(axis=1) + stretches[clear].min(axis=1)) >= 0 else -1
    upright = sign * (ecg - _box_mean(ecg, 0.1 * rate_hz)) / np.median(np.abs(stretches[clear]).max(axis=1))
    clear_samples = np.append(clear, clear[-1]).repeat(length)[: len(ecg)]
    beats = _moved_to_qrs(_detected(upright.clip(-4, 4), rate_hz, clear_samples), sharp, rate_hz)
    return _peaks_near(beats, sign * sharp, round(0.05 * rate_hz)) / rate_hz + delay_s


def _detected(ecg: Floats, rate_hz: float, clear: Flags) -> Integers:
    """After a pop or a burst of noise, the detector can stay deaf for good. Start it afresh wherever it fell silent."""
    found = [np.empty(0, int)]
    spans = [(int(start), int(stop)) for start, stop in runs(clear)]
    while spans:
        start, stop = spans.pop()
        if stop - start < _LONGEST_SILENCE_S * rate_hz or not np.ptp(ecg[start + round(rate_hz) : stop]):
            continue
        beats = start + beat_samples(ecg[start:stop], rate_hz)
        found.append(beats)
        silent_from = beats.max(initial=start) + round(2 * _REFRACTORY_S * rate_hz)
        if stop - silent_from > _LONGEST_SILENCE_S * rate_hz:
            spans.append((silent_from, stop))
    return np.concatenate(found)


def _at_working_rate(samples: Floats, rate_hz: float) -> tuple[Floats, float, float]:
    """Return the samples, their rate, and the time of the first."""
    samples = samples.astype(float) - samples[0]
    if rate_hz < _WORKING_RATE_HZ:
        return resampled(samples, 2 * len(samples)), 2 * rate_hz, 0
    factor = int(rate_hz // _WORKING_RATE_HZ)
    count = len(samples) // factor
    means = np.sum([samples[first::factor][:count] for first in range(factor)], axis=0) / factor
    return means, rate_hz / factor, (factor - 1) / 2 / rate_hz


def _box_mean(samples: Floats, width: float) -> Floats:
    half = max(round((width - 1) / 2), 1)
    return np.convolve(np.pad(samples, half, "edge"), np.full(2 * half + 1, 1 / (2 * half + 1)), "valid")


def _shows_beats(stretches: Floats) -> Flags:
    """Tell for each stretch whether, in most of those around it, sharp peaks stand out."""
    sizes = np.abs(stretches)
    peaks = sizes.max(axis=1)
    # A line that is flat but for rounding errors shows nothing.
    clear = (peaks > _LEAST_CONTRAST * np.median(sizes, axis=1)) & (peaks > 1e-4 * peaks.max())
    return _box_mean(clear.astype(float), 9) > 0.5


def _moved_to_qrs(beats: Integers, sharp: Floats, rate_hz: float) -> Integers:
    """A tall P wave is often taken for the beat, or for one more. Move it to the steeper wave that follows it."""
    steepness = _box_mean(np.abs(np.gradient(sharp)), 0.08 * rate_hz)
    ahead = np.minimum(beats[:, None] + np.arange(round(0.1 * rate_hz), round(0.3 * rate_hz)), len(sharp) - 1)
    steepest = ahead[np.arange(len(beats)), steepness[ahead].argmax(axis=1)]
    beats = np.sort(np.where(steepness[steepest] > _STEEPER * steepness[beats], steepest, beats))
    # In a pause the detector lowers its thresholds until it finds something.
    beats = beats[steepness[beats] > _FAINTEST * steepness[beats].mean()] if len(beats) else beats
    return beats[np.diff(beats, prepend=-rate_hz) > _REFRACTORY_S * rate_hz]


def _peaks_near(beats: Integers, wave: Floats, reach: int) -> Floats:
    """Return the position of the highest point near each beat, to a fraction of a sample."""
    near = (beats[:, None] + np.arange(-reach, reach + 1)).clip(1, len(wave) - 2)
    peaks = near[np.arange(len(near)), wave[near].argmax(axis=1)]
    before, at, after = wave[peaks - 1], wave[peaks], wave[peaks + 1]
    return peaks + ((after - before) / np.maximum(2 * (2 * at - before - after), 1e-30)).clip(-0.5, 0.5)
