import numpy as np
import pytest
from scipy import ndimage

from sleepviewer.dsp.smoothing import gaussian_mean, line_over_peaks, moving_quantile

VALUES = np.random.default_rng(0).normal(size=500)


@pytest.mark.parametrize("width", [1, 2, 9, 40, 47, 180])
def test_the_line_over_the_peaks_is_a_closing(width):
    np.testing.assert_array_equal(line_over_peaks(VALUES, width), ndimage.grey_closing(VALUES, width))


@pytest.mark.parametrize(("width", "share"), [(9, 0.5), (19, 0.8), (241, 0.5)])
def test_moving_quantiles(width, share):
    expected = ndimage.percentile_filter(VALUES, 100 * share, width)
    np.testing.assert_array_equal(moving_quantile(VALUES, width, share), expected)


def test_the_gaussian_mean():
    np.testing.assert_allclose(gaussian_mean(VALUES, 2.25), ndimage.gaussian_filter1d(VALUES, 2.25, mode="nearest"))
