import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleepviewer.dsp.envelopes import envelope
from sleepviewer.dsp.filters import band_filtered, settling_s
from sleepviewer.dsp.spectra import band_power, power_spectrum
from tests.recordings import sine


@pytest.mark.parametrize(("hz", "gain"), [(0.3, 0.707), (0.5, 0.857), (10, 0.996), (35, 0.707), (70, 0.243)])
def test_the_gain_is_that_of_one_pass_and_nothing_shifts(hz, gain):
    wave = sine(hz, 100, 256, 120)
    middle = slice(40 * 256, 80 * 256)
    assert band_filtered(wave + 900, 256, 0.3, 35)[middle] == pytest.approx(gain * wave[middle], abs=0.5)


def test_the_notch_takes_out_the_mains_and_little_else():
    kept = sine(45, 20, 256, 10)
    assert band_filtered(kept + sine(50, 80, 256, 10), 256, None, None, 50)[512:-512] == pytest.approx(
        kept[512:-512], abs=0.3
    )


def test_a_filter_that_reaches_nyquist_is_left_out():
    wave = sine(30, 1, 100, 5)
    assert band_filtered(wave, 100, None, 100, 50) is wave


def test_a_gap_stays_a_gap_and_spoils_nothing_else():
    wave = sine(10, 50, 100, 30) + 500
    wave[1000:1500] = np.nan
    filtered = band_filtered(wave, 100, 0.3, 35)
    assert (np.isnan(filtered) == np.isnan(wave)).all()
    assert np.nanmax(np.abs(filtered)) < 90


@pytest.mark.parametrize("low_hz", [0.03, 0.1, 0.3, 10])
def test_a_padded_page_looks_as_it_does_in_the_whole_night(low_hz):
    night = np.random.default_rng(0).normal(size=60_000).cumsum() * 0.05 + np.random.default_rng(1).normal(size=60_000)
    pad, page = round(settling_s(low_hz) * 100), slice(30_000, 33_000)
    alone = band_filtered(night[page.start - pad : page.stop + pad], 100, low_hz, 35)[pad:-pad]
    within = band_filtered(night, 100, low_hz, 35)[page]
    assert np.abs(alone - within).max() < 0.02 * np.ptp(within)


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=400), st.integers(1, 60))
def test_an_envelope_keeps_every_extreme_in_order_of_time(values, columns):
    places, outline = envelope(np.array(values), columns)
    assert (outline.min(), outline.max()) == (min(values), max(values))
    assert len(outline) <= 2 * columns and (np.diff(places) > 0).all()


def test_a_sine_has_half_its_squared_amplitude_in_its_band():
    assert band_power(*power_spectrum(sine(10, 20, 100, 30), 100), 8, 12) == pytest.approx(200, rel=0.01)


def test_a_long_page_of_muscle_has_no_seams():
    """It is filtered in pieces, and must look as a short page does across each joint."""
    noise = np.random.default_rng(0).normal(size=(2, 125 * 512))
    samples = (500 + 20 * noise[0] + noise[1].cumsum()).astype(np.float32)
    samples[60 * 512 : 63 * 512] = np.nan
    long = band_filtered(samples, 512, 10, 100)
    for first in range(0, 96 * 512, 19 * 512):
        page = slice(first, first + 30 * 512)
        short = band_filtered(samples[page], 512, 10, 100)
        np.testing.assert_allclose(long[page][512:-512], short[512:-512], atol=0.01 * 2 * np.nanmax(long))
