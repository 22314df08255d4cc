import numpy as np
import pytest

from benchmarks.heartbeats import labelled_record, matched_share
from sleepviewer.detection.heartbeats import find_heartbeats
from sleepviewer.detection.pan_tompkins import beat_samples
from tests.detection.one_sensor_signals import beat_times, ecg

DURATION_S = 620
BEATS_S = beat_times(DURATION_S)


@pytest.mark.parametrize(("rate_hz", "gain"), [(64, 1), (100, -1), (199.8, 1e-6), (256, -1e3), (1024, 1)])
def test_beats_are_found_at_any_rate_gain_and_polarity(rate_hz, gain):
    found_s = find_heartbeats(gain * (ecg(BEATS_S, DURATION_S, rate_hz) + 5000), rate_hz)
    np.testing.assert_allclose(found_s, BEATS_S, atol=0.006)


def test_mains_wander_and_a_pop_hide_no_beat():
    times_s = np.arange(DURATION_S * 256) / 256
    samples = ecg(BEATS_S, DURATION_S, 256) + 500 * np.sin(2 * np.pi * 50 * times_s) + 2000 * np.sin(times_s)
    samples[100:110] += 50_000
    assert matched_share(BEATS_S, find_heartbeats(samples, 256)) > 0.995


def test_a_tall_p_wave_is_no_beat():
    found_s = find_heartbeats(ecg(BEATS_S, DURATION_S, 200, p_wave_uv=700), 200)
    np.testing.assert_allclose(found_s, BEATS_S, atol=0.01)


@pytest.mark.parametrize("lost", [np.nan, 0, np.random.default_rng(1).normal(0, 300, 20_000)])
def test_there_are_no_beats_where_the_lead_is_lost(lost):
    samples = ecg(BEATS_S, DURATION_S, 200)
    samples[40_000:60_000] = lost
    found_s = find_heartbeats(samples, 200)
    assert not np.any((found_s > 203) & (found_s < 297))
    assert matched_share(BEATS_S[(BEATS_S < 195) | (BEATS_S > 305)], found_s) == 1


@pytest.mark.parametrize("samples", [np.empty(0), np.ones(100), np.ones(9000), np.sin(np.arange(9000) / 10)])
def test_what_is_no_ecg_has_no_beats(samples):
    assert len(find_heartbeats(samples, 100)) == 0


@pytest.mark.parametrize(("record", "least"), [("100", 0.999), ("105", 0.98), ("108", 0.97), ("203", 0.95)])
def test_beats_match_the_labels_of_mit_bih(shared, record, least):
    path = shared / "heartbeats" / record
    samples, rate_hz, labelled_s = labelled_record(path, path, "atr")
    found_s = find_heartbeats(samples, rate_hz)
    assert min(matched_share(labelled_s, found_s), matched_share(found_s, labelled_s)) > least


@pytest.mark.parametrize("rate_hz", [100, 128, 180])
def test_the_beats_are_those_of_sleepecgs_public_function(rate_hz):
    from scipy.signal import resample_poly
    from sleepecg import detect_heartbeats, get_toy_ecg

    ecg, own_hz = get_toy_ecg()
    ecg = resample_poly(ecg - np.median(ecg), rate_hz, own_hz)
    ours, theirs = beat_samples(ecg, rate_hz), detect_heartbeats(ecg, rate_hz)
    assert len(theirs) > 400
    assert len(set(ours) ^ set(theirs)) <= 2


@pytest.mark.parametrize("flat_s", [3, 5, 7, 9, 12, 20])
def test_a_flat_start_lets_no_noise_pass_for_beats(flat_s):
    times_s = np.arange(60 * 256) / 256
    samples = 1000 * np.exp(-(((times_s % 0.9 - 0.4) / 0.015) ** 2))
    samples += np.random.default_rng(flat_s).normal(0, 10, len(times_s))
    samples[times_s < flat_s] = 0
    found_s = find_heartbeats(samples, 256)
    assert len(found_s) > 40
    np.testing.assert_allclose(found_s % 0.9, 0.4, atol=0.01)
