"""Spells of snoring."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sleepviewer.core import Derivation, Event, EventType, Flags, Floats, Kind, Monitor, Status
from sleepviewer.detection.detector import Detector, Found
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.detection.levels import LEVEL_HZ, SLOWEST_RATE_HZ, fast_level, resting
from sleepviewer.dsp.blocks import block_means
from sleepviewer.dsp.runs import joined, runs

_LOUDER = 3  # than the quiet between snores
_SNORE_S = (0.25, 3)
_LONGEST_PAUSE_S = 8
_LEAST_SNORES = 3


def snore_loudness(night: DetectorInput, channel: Derivation) -> Floats:
    """Return how many times louder a channel is than the quiet between snores, LEVEL_HZ times a second."""
    second_count = night.recording.second_count
    samples = night.read(channel)
    if channel.unit.lower().startswith("db"):
        level = 10 ** (block_means(samples, channel.rate_hz, LEVEL_HZ, second_count).clip(-200, 200) / 20)
    elif channel.rate_hz < SLOWEST_RATE_HZ:
        # Such a channel holds the loudness, on some offset, and not the sound.
        level = block_means(samples, channel.rate_hz, LEVEL_HZ, second_count)
        level = np.abs(level - resting(level, 25))
        level += np.fmax(resting(level, 50), 0.02 * np.fmax.reduce(level))
    else:
        level = fast_level(samples, channel.rate_hz, second_count)
    with np.errstate(divide="ignore", invalid="ignore"):  # a gated microphone is wholly silent between snores
        return level / resting(level, 25)


class Snores(NamedTuple):
    label: str
    spans_s: Floats  # a row of onset and end for each sound that is as long as a breath
    heard: Flags  # the seconds in which the sensor would have shown one


def read_snores(night: DetectorInput) -> Snores:
    """Return the single snores on the first snore channel. Without one, nothing is heard."""
    channels, second_count = night.of_kind(Kind.SNORE), night.recording.second_count
    if not channels:
        return Snores("", np.empty((0, 2)), np.zeros(second_count, bool))
    loudness = snore_loudness(night, channels[0])
    sounds = joined(runs(ndimage.median_filter(loudness > _LOUDER, 3)), LEVEL_HZ // 4) / LEVEL_HZ
    lengths_s = sounds[:, 1] - sounds[:, 0]
    seconds = loudness.reshape(second_count, LEVEL_HZ)
    varies = ndimage.maximum_filter1d(seconds.max(axis=1) > seconds.min(axis=1), _LONGEST_PAUSE_S)
    heard = varies & ~np.isnan(seconds).any(axis=1)
    return Snores(channels[0].label, sounds[(lengths_s >= _SNORE_S[0]) & (lengths_s <= _SNORE_S[1])], heard)


def _find(night: DetectorInput, monitor: Monitor) -> Found:
    """A spell is three or more sounds that are as long, and come as often, as breaths."""
    label, spans_s, _ = read_snores(night)
    snores = np.rint(spans_s * LEVEL_HZ).astype(np.intp)
    spells = joined(snores, _LONGEST_PAUSE_S * LEVEL_HZ)
    counts = np.diff(np.searchsorted(snores[:, 0], spells)).ravel()
    events = [
        Event(onset_s, end_s - onset_s, EventType.SNORING, label, Status.SUGGESTED, reason=f"{count} snores")
        for (onset_s, end_s), count in zip((spells / LEVEL_HZ).tolist(), counts, strict=True)
        if count >= _LEAST_SNORES
    ]
    return Found(events)


DETECTOR = Detector("snoring", _find, stands_alone=True)
