"""Change of sampling rate, by FFT on numpy alone."""

import numpy as np

from sleepviewer.core import Floats


def resampled(samples: Floats, count: int, gains: Floats | None = None) -> Floats:
    """Return `count` samples that span the same time, without whatever the new rate cannot hold.

    The transform joins the end to the start, so pass a margin on each side and cut it off afterwards. `gains`
    filters on the way: it has a factor for each frequency of `np.fft.rfftfreq(count)`.
    """
    if count == len(samples) and gains is None:
        return samples
    spectrum = np.fft.rfft(samples, norm="forward")[: count // 2 + 1]
    shorter = min(count, len(samples))
    if shorter % 2 == 0 and count != len(samples):
        # At the slower rate's Nyquist frequency, the positive and the negative frequency are one.
        spectrum[shorter // 2] *= 2 if count < len(samples) else 0.5
    if gains is not None:
        spectrum *= gains[: len(spectrum)]
    return np.fft.irfft(spectrum, count, norm="forward")
