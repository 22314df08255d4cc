"""Which epochs of a channel hold no signal, or only noise."""

import numpy as np

from sleepviewer.core import Flags, Floats

FLAT_UV = 0.5
# Limits of believable EEG from 0.3 to 30 Hz: its root mean square, and the share of its power above FAST_HZ.
FAINT_UV, _LOUD_UV, _HISS_SHARE = 2.5, 100, 0.12
FAST_HZ = 16
_WORSE = 4


def lost_epochs(epochs_uv: Floats) -> Flags:
    """Apply STAGER's rule to a row of samples for each epoch: lost when within 0.5 µV of an offset for half of it.

    Time in a gap (NaN), or against either rail of the amplifier, counts towards that half.
    """
    length = epochs_uv.shape[1]
    ordered = np.sort(epochs_uv, axis=1)  # NaN comes last
    missing = np.count_nonzero(np.isnan(ordered), axis=1)
    needed = (length + 1) // 2 - missing
    lost = needed <= 0
    for count in set(needed[~lost].tolist()):  # np.unique would load numpy.ma for the first page
        rows = needed == count
        lost[rows] = _mostly_still(ordered[rows, : length - missing[rows][0]], count)
    return lost


def _mostly_still(ordered: Floats, count: int) -> Flags:
    narrowest = (ordered[:, count - 1 :] - ordered[:, : ordered.shape[1] - count + 1]).min(axis=1)
    railed = (ordered <= ordered[:, :1] + FLAT_UV) | (ordered >= ordered[:, -1:] - FLAT_UV)
    return (narrowest <= 2 * FLAT_UV) | (np.count_nonzero(railed, axis=1) >= count)


def noisy_epochs(amplitude_uv: Floats, fast_share: Floats, is_eeg: Flags) -> Flags:
    """Return, as channels × epochs, where a channel is plainly worse than an EEG channel of the same epoch.

    The figures are NaN where a channel is lost. The best EEG always stays, so an artefact on every channel, which
    tells of wake, is staged like any other signal.
    """
    eeg = is_eeg[:, None]
    noisy = np.zeros(amplitude_uv.shape, bool)

    def lowest_in_eeg(values: Floats) -> Floats:
        return np.where(eeg & ~noisy & ~np.isnan(values), values, np.inf).min(axis=0)

    noisy |= (amplitude_uv < FAINT_UV) & (-lowest_in_eeg(-amplitude_uv) > _WORSE * amplitude_uv)
    noisy |= eeg & (amplitude_uv > np.maximum(_LOUD_UV, _WORSE * lowest_in_eeg(amplitude_uv)))
    noisy |= fast_share > np.maximum(_HISS_SHARE, _WORSE * lowest_in_eeg(fast_share))
    return noisy
