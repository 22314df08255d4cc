"""The chin's tone in each epoch, against the level of atonia."""

import numpy as np

from sleepviewer.core import EPOCH_S, Derivation, Floats, Kind, Monitor, Recording
from sleepviewer.core.derivations import standard_derivations
from sleepviewer.core.waves import LOW_CHIN_TONE, WaveTrack
from sleepviewer.detection.levels import LEVEL_HZ, SLOWEST_RATE_HZ, atonic_levels, fast_level
from sleepviewer.dsp.runs import runs

_PIECE_EPOCHS = 62
_FLAT_SHARE = 0.9  # of the samples that repeat the one before; a coarse export of atonia repeats many
_FAINT_SHARE = 0.1  # of the level that the chin is below for a quarter of the night: no muscle is so much quieter


def chin_tone(recording: Recording, monitor: Monitor) -> tuple[Floats, WaveTrack] | None:
    """Return the tone in times the atonic level, and where it is low. None where the recording has no chin EMG."""
    derivations = standard_derivations(recording.channels)
    chins = [one for one in derivations if one.kind is Kind.EMG_CHIN and one.rate_hz >= SLOWEST_RATE_HZ]
    if not chins:
        return None
    for chin in chins:
        tone = _tone(recording, chin, monitor)
        if np.isfinite(tone).any():
            break
    low_s = runs(tone < LOW_CHIN_TONE).astype(np.float64) * EPOCH_S
    return tone, WaveTrack(chin.label, low_s, np.isfinite(tone))


def _tone(recording: Recording, chin: Derivation, monitor: Monitor) -> Floats:
    count = recording.epoch_count
    levels = np.empty(count, np.float32)
    for first in range(0, count, _PIECE_EPOCHS):
        monitor.step(first / count, "Finding waves")
        stop = min(first + _PIECE_EPOCHS, count)
        levels[first:stop] = _levels(recording, chin, first, stop)
    if np.isfinite(levels).any():
        levels[levels <= _FAINT_SHARE * np.nanpercentile(levels, 25)] = np.nan
    tone = levels / atonic_levels(levels)
    # A level that never changes is an amplifier's noise, or at any rate tells no stage from another.
    return tone if (tone >= LOW_CHIN_TONE).any() else np.full_like(tone, np.nan)


def _levels(recording: Recording, chin: Derivation, first: int, stop: int) -> Floats:
    """Return each epoch's median level; NaN where half of it is missing or flat."""
    samples = recording.read_derivation(chin, first * EPOCH_S, stop * EPOCH_S)
    level = fast_level(samples, chin.rate_hz, (stop - first) * EPOCH_S).reshape(-1, EPOCH_S * LEVEL_HZ)
    ordered = np.sort(level)  # NaN comes last
    known = np.isfinite(ordered).sum(axis=1)
    length = int(EPOCH_S * chin.rate_hz)
    epochs = samples[: len(level) * length].reshape(-1, length)
    is_flat = (np.diff(epochs) == 0).mean(axis=1) > _FLAT_SHARE
    return np.where(is_flat | (2 * known < level.shape[1]), np.nan, ordered[np.arange(len(level)), known // 2 - 1])
