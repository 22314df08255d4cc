import numpy as np
import pytest

from sleepviewer.formats.recordings import open_recording
from sleepviewer.staging.features import EPOCH_SAMPLES, RATE_HZ, band_powers, epoch_features, without_baseline

TIME_S = np.arange(4 * EPOCH_SAMPLES) / RATE_HZ


def test_features_equal_those_of_the_training_data(shared):
    recording = open_recording(shared / "recordings/sc4001-excerpt.edf")
    expected = np.load(shared / "recordings/sc4001-excerpt-features.npy")
    features = epoch_features(recording.read(0, 0, recording.duration_s))
    np.testing.assert_allclose(features[-len(expected) :], expected, rtol=3e-4)


@pytest.mark.parametrize(("band", "hz"), [("Delta", 2), ("Theta", 6), ("Alpha", 10), ("Sigma", 14), ("Beta", 22)])
def test_a_sine_has_its_power_in_its_band(band, hz):
    powers = band_powers(20 * np.sin(2 * np.pi * hz * TIME_S))
    np.testing.assert_allclose(powers.pop(band), 200, rtol=0.01)
    assert np.max(list(powers.values())) < 0.01


def test_a_missing_sample_costs_only_its_own_epoch():
    samples = np.sin(2 * np.pi * 10 * TIME_S)
    samples[EPOCH_SAMPLES + 5] = np.nan
    missing = np.isnan(epoch_features(np.vstack([*without_baseline(samples)])))
    assert missing.all(axis=1).tolist() == missing.any(axis=1).tolist() == [False, True, False, False]


def test_offset_and_drift_go_and_slow_waves_stay():
    waves = 50 * np.cos(2 * np.pi * TIME_S)
    np.testing.assert_allclose(np.vstack([*without_baseline(waves + 20_000 + 3 * TIME_S)]).ravel(), waves, atol=0.1)
