"""When a sensor was working."""

import numpy as np

from sleepviewer.core import EPOCH_S, Flags, Floats, Recording
from sleepviewer.dsp.blocks import block_means
from sleepviewer.dsp.runs import runs

_BREATH_RATE_HZ = 4
_LONGEST_APNEA_EPOCHS = 4
_FAINT_SHARE = 0.05
_PROBE_STEP_S = 120
_MOST_PROBES = 300


def shows_breathing(samples: Floats, rate_hz: float) -> Flags:
    """Tell for each second whether a flow sensor or a belt worked.

    It is lost where it has no samples, and where it is flat, faint or mere noise for two minutes or more, which is
    longer than apneas last.
    """
    second_count = int(len(samples) / rate_hz + 1e-6)
    if not second_count:
        return np.zeros(0, bool)
    slow = block_means(samples, rate_hz, _BREATH_RATE_HZ, second_count)
    present = np.isfinite(slow).reshape(second_count, _BREATH_RATE_HZ).all(axis=1)
    per_epoch = EPOCH_S * _BREATH_RATE_HZ
    epochs = np.nan_to_num(np.pad(slow, (0, -len(slow) % per_epoch), "edge")).reshape(-1, per_epoch)
    epochs -= epochs.mean(axis=1, keepdims=True)
    power = (epochs**2).sum(axis=1)
    # From one quarter second to the next, breathing changes little and noise changes wholly.
    breathing = ((epochs[:, 1:] * epochs[:, :-1]).sum(axis=1) > power / 3) & (np.ptp(epochs, axis=1) > 0)
    if breathing.any():
        breathing &= power > _FAINT_SHARE**2 * np.percentile(power[breathing], 75)
    for start, stop in runs(~breathing):
        breathing[start:stop] = stop - start < min(_LONGEST_APNEA_EPOCHS, len(breathing))
    return np.repeat(breathing, EPOCH_S)[:second_count] & present


def is_alive(recording: Recording, channel: int) -> Flags:
    """Tell for each second whether a fast signal moved at all, from a glance every few minutes."""
    second_count = int(recording.duration_s)
    step_s = max(_PROBE_STEP_S, second_count // _MOST_PROBES)
    glances = (recording.read(channel, start_s, start_s + 1, np.float32) for start_s in range(0, second_count, step_s))
    return np.repeat(np.array([len(glance) < 2 or np.ptp(glance) > 0 for glance in glances], bool), step_s)[
        :second_count
    ]
