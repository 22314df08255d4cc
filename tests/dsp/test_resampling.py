import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleepviewer.dsp.resampling import resampled
from tests.recordings import sine


@pytest.mark.parametrize("rate_hz", [50, 100, 128, 500])
def test_a_rhythm_keeps_its_phase_and_amplitude(rate_hz):
    assert resampled(sine(11, 40, rate_hz, 10), 1000) == pytest.approx(sine(11, 40, 100, 10), abs=1e-6)


def test_what_the_new_rate_cannot_hold_is_not_folded_back():
    assert np.abs(resampled(sine(60, 40, 256, 10), 1000)).max() < 1e-6


def test_gains_filter_on_the_way():
    gains = np.fft.rfftfreq(1000, 1 / 100) < 20
    mixed = sine(11, 40, 200, 10) + sine(31, 40, 200, 10)
    assert resampled(mixed, 1000, gains) == pytest.approx(sine(11, 40, 100, 10), abs=1e-6)


@given(st.lists(st.floats(-100, 100), min_size=1, max_size=40), st.integers(0, 40))
def test_going_up_and_down_again_loses_nothing(samples, more):
    there = resampled(np.array(samples), len(samples) + more)
    assert resampled(there, len(samples)) == pytest.approx(samples, abs=1e-9)
