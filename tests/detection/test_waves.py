"""Spindles, slow waves, eye movements, alpha and chin tone."""

import msgspec
import numpy as np
import pytest

from sleepviewer.core import Cancelled, Monitor, Rules, Stage
from sleepviewer.core.waves import WaveKind
from sleepviewer.detection.waves.find import find_waves
from sleepviewer.detection.waves.search import slow_waves_of_epoch
from sleepviewer.dsp.filters import band_filtered
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.reading import read_scoring
from tests.recordings import memory_recording, sine

SPINDLE, K_COMPLEX, SLOW_WAVE, RAPID, ROLLING, ALPHA, LOW_TONE = WaveKind


def background(seed=0, rate_hz=100, duration_s=120):
    """Return about 10 µV of noise that falls with frequency, as an EEG does."""
    noise = np.random.default_rng(seed).normal(0, 10, round(rate_hz * duration_s))
    slow = band_filtered(noise, rate_hz, 1, 7)
    return 10 * slow / slow.std()


def placed(shape, *onsets_s, rate_hz=100, duration_s=120):
    samples = np.zeros(round(rate_hz * duration_s))
    for onset_s in onsets_s:
        samples[round(onset_s * rate_hz) :][: len(shape)] += shape
    return samples


def spindle(rate_hz=100):
    return sine(13, 25, rate_hz, 1.2) * np.hanning(round(1.2 * rate_hz))


def saccade():
    time_s = np.arange(300) / 100
    return 110 * np.minimum(time_s / 0.1, 1) * np.exp(-time_s / 0.7)


def tracks(rate_hz=100, **signals):
    labels = {name: name.replace("_", "-") for name in signals}
    recording = memory_recording({labels[name]: (rate_hz, samples) for name, samples in signals.items()})
    waves = find_waves(recording, Rules())
    assert waves.covers(recording.epoch_count)
    return waves.tracks


def middles_s(track):
    return track.spans_s.mean(axis=1).tolist()


@pytest.mark.parametrize(("rate_hz", "scale"), [(50, 1), (128, 1e-3), (199.9, 1), (1000, 1e3)])
def test_spindles_are_found_at_any_rate_and_scale(rate_hz, scale):
    eeg = background(rate_hz=rate_hz) + placed(spindle(rate_hz), 10, 59.5, 100, rate_hz=rate_hz)
    found = tracks(rate_hz, C4_M1=eeg * scale)
    assert middles_s(found[SPINDLE]) == pytest.approx([10.6, 60.1, 100.6], abs=0.2)
    assert not any(len(found[ALPHA].within(*span_s)) for span_s in found[SPINDLE].spans_s)
    assert found[SLOW_WAVE].measured.tolist() == [scale == 1] * 4


def test_a_spindle_between_two_pieces_is_found_once():
    eeg = background(duration_s=3000) + placed(spindle(), 63 * 30 - 0.6, duration_s=3000)
    assert len(tracks(C4_M1=eeg)[SPINDLE].within(63 * 30 - 1, 63 * 30 + 1)) == 1


def test_alpha_is_no_spindle_and_a_central_eeg_stands_in():
    found = tracks(C4_M1=background() + placed(sine(10, 30, 100, 20), 35))
    assert found[ALPHA].seconds() == pytest.approx([0, 20, 0, 0], abs=2.5) and found[ALPHA].is_stand_in
    assert not len(found[SPINDLE].spans_s)
    assert set(found) == {SPINDLE, K_COMPLEX, SLOW_WAVE, ALPHA}


@pytest.mark.parametrize(
    ("hz", "height_uv", "counts"),
    # The display keeps 86% of a wave at 0.5 Hz, 96% at 1 Hz and 98% at 2 Hz; the marks follow what it shows.
    [(0.5, 89, True), (0.5, 85, False), (1, 80, True), (1, 77, False), (2, 79, True), (2, 75, False)]
    + [(hz, 300, False) for hz in (0.3, 3, 10)],
)
def test_slow_waves_are_measured_as_the_display_shows_them(hz, height_uv, counts):
    found = tracks(200, F4_M1=sine(hz, height_uv / 2, 200, 90))
    assert found[SLOW_WAVE].seconds()[1] == pytest.approx(30 * counts)
    assert not len(found[K_COMPLEX].within(30, 60))


def test_spindles_add_nothing_to_a_slow_wave():
    assert tracks(200, F4_M1=sine(1, 32, 200, 90) + sine(13, 25, 200, 90))[SLOW_WAVE].seconds()[1] == 0


@pytest.mark.parametrize("sign", [1, -1])
def test_a_k_complex_is_found_either_way_up(sign):
    found = tracks(F4_M1=sign * (background() + placed(-sine(1, 80, 100, 1), 40)))
    assert middles_s(found[K_COMPLEX]) == pytest.approx([40.5], abs=0.3)


def test_blinks_are_no_slow_waves_even_without_an_eog():
    blinks = placed(160 * np.hanning(35), *np.arange(31, 59, 1.1))
    assert tracks(F4_M1=background() + blinks)[SLOW_WAVE].seconds()[1] < 2


@pytest.mark.parametrize("eyes", [("E1_M2", "E2_M2"), ("E1_M2",)])
def test_the_eog_tells_eye_movements_from_slow_waves(eyes):
    delta, gaze = placed(-sine(1, 60, 100, 20), 35), placed(sine(1, 110, 100, 20), 65)
    eogs = {"E1_M2": background(1) + 0.6 * delta + gaze, "E2_M2": background(2) + 0.6 * delta - gaze}
    found = tracks(F4_M1=background() + delta + 0.5 * gaze, **{eye: eogs[eye] for eye in eyes})
    assert found[SLOW_WAVE].seconds() == pytest.approx([0, 20, 0, 0], abs=1.5)
    assert found[RAPID].counts()[1] == 0


@pytest.mark.parametrize("second_eye", ["works", "lost", "absent"])
def test_rapid_and_slow_eye_movements_are_told_apart(second_eye):
    gaze = placed(saccade(), 10, 20) + placed(sine(0.25, 70, 100, 16), 65)
    other = {"works": {"E2_M2": background(2) - gaze}, "lost": {"E2_M2": 0 * gaze}, "absent": {}}[second_eye]
    found = tracks(F4_M1=background(), E1_M2=background(1) + gaze, **other)
    assert middles_s(found[RAPID]) == pytest.approx([10, 20], abs=0.3)
    assert (found[ROLLING].seconds() > 8).tolist() == [False, False, True, False]


@pytest.mark.parametrize(
    "fault", [0, np.nan, np.random.default_rng(5).normal(0, 60, 3000)], ids=["flat", "gap", "noise"]
)
def test_a_spoiled_epoch_is_not_measured_unless_a_backup_works(fault):
    good = background() + placed(spindle(), 10, 45)
    spoiled = good.copy()
    spoiled[3000:6000] = fault
    assert np.isnan(tracks(C4_M1=spoiled)[SPINDLE].counts()).tolist() == [False, True, False, False]
    track = tracks(C4_M1=spoiled, C3_M2=good)[SPINDLE]
    assert track.counts().tolist() == [1, 1, 0, 0]
    assert [track.channel_at(epoch) for epoch in (0, 1)] == ["C4-M1", "C3-M2"]


def test_heights_are_not_judged_in_an_unknown_unit():
    waves = find_waves(memory_recording({"C4-M1": (100, background(), "ADU")}), Rules())
    assert set(waves.tracks) == {SPINDLE, ALPHA}


def test_chin_tone_is_in_times_the_atonic_level_and_unknown_where_it_says_nothing():
    noise = np.random.default_rng(0).normal(0, 1, (4, 6000))
    waves = find_waves(memory_recording({"Chin": (200, (noise * [[6], [2], [0], [2]]).ravel())}), Rules())
    assert waves.chin_tone == pytest.approx([3, 1, np.nan, 1], abs=0.15, nan_ok=True)
    assert waves.tracks[LOW_TONE].spans_s.tolist() == [[30, 60], [90, 120]]
    assert not tracks(200, Chin=noise.ravel())[LOW_TONE].measured.any()


def test_a_grown_recording_has_nothing_measured_in_its_new_epochs_and_damage_shows():
    waves = find_waves(memory_recording({"C4-M1": (100, background() + placed(spindle(), 10, 45))}), Rules())
    longer = waves.lengthened(2)
    assert longer.covers(6) and not waves.covers(6)
    assert np.isnan(longer.tracks[SPINDLE].counts()).tolist() == [False] * 4 + [True] * 2
    reversed_track = msgspec.structs.replace(waves.tracks[SPINDLE], spans_s=waves.tracks[SPINDLE].spans_s[::-1])
    assert not msgspec.structs.replace(waves, tracks={SPINDLE: reversed_track}).covers(4)


def test_the_search_can_be_cancelled_and_a_part_of_an_epoch_holds_nothing():
    with pytest.raises(Cancelled):
        find_waves(memory_recording(), Rules(), Monitor(cancelled=lambda: True))
    assert not tracks(C4_M1=background(duration_s=20))


def test_real_waves_fall_in_the_scorers_stages(shared):
    recording = open_recording(shared / "recordings/sc4001-excerpt.edf")
    stages = read_scoring(shared / "recordings/sc4001-excerpt_reference.edf", recording).stages
    wake, n2, n3 = (np.array([one is stage for one in stages]) for stage in (Stage.W, Stage.N2, Stage.N3))
    found = find_waves(recording, Rules()).tracks
    slow_s, spindles = found[SLOW_WAVE].seconds(), found[SPINDLE].counts()
    assert np.mean(slow_s[wake] >= 6) < 0.1 and np.mean(slow_s[n3] >= 6) > 0.85  # this wake is full of blinks
    assert spindles[n2].mean() > 10 * spindles[wake].mean()
    alone_s = [slow_waves_of_epoch(recording, at, Rules()).seconds()[at] for at in np.flatnonzero(n3)]
    assert np.median(np.abs(alone_s - slow_s[n3])) < 0.05


def test_real_slow_waves_in_the_eogs_are_no_eye_movements(shared):
    found = find_waves(open_recording(shared / "recordings/ten-channels.edf"), Rules()).tracks
    assert found[RAPID].counts()[:33].sum() <= 2 and not len(found[ROLLING].spans_s)
