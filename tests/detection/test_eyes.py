import csv
import pickle

import numpy as np
import pytest

from sleepviewer.core import Annotation, Event, EventType, ModelError, Stage, Status
from sleepviewer.detection.eyes.alpha import alpha_share, biocalibration
from sleepviewer.detection.eyes.marks import annotated_marks, marked_windows
from sleepviewer.detection.eyes.states import eye_states
from sleepviewer.formats.recordings import open_recording
from tests.recordings import memory_recording, sine, write_edf

OPEN, CLOSED = EventType.EYES_OPEN, EventType.EYES_CLOSED
MARKS = (Event(0, 30, OPEN), Event(30, 30, CLOSED))
IS_CLOSED = np.tile(np.repeat([False, True], 15), 2)


def eeg(rate_hz=128, alpha_uv=25, alpha_hz=10, seed=0):
    """Two minutes of pink noise, with a rhythm in the second and the fourth half minute."""
    count = round(120 * rate_hz)
    spectrum = np.fft.rfft(np.random.default_rng(seed).normal(size=count))
    noise = np.fft.irfft(spectrum / np.sqrt(np.fft.rfftfreq(count, 1 / rate_hz) + 0.5), count) * 3 * np.sqrt(rate_hz)
    return noise + sine(alpha_hz, alpha_uv, rate_hz, 120) * (np.arange(count) / rate_hz % 60 >= 30)


def occipital(samples, rate_hz=128, **fields):
    return memory_recording({"O2-M1": (rate_hz, samples)}, **fields)


@pytest.mark.parametrize(("rate_hz", "gain"), [(50, 1), (100, 1e-6), (199.8, -1), (512, 1e3)])
def test_alpha_means_closed_at_any_rate_and_gain(rate_hz, gain):
    states = pickle.loads(pickle.dumps(eye_states(occipital(gain * (eeg(rate_hz) + 900), rate_hz))))
    assert states.onsets_s.tolist() == list(range(0, 120, states.duration_s))
    assert (states.p_closed > 0.5).tolist() == IS_CLOSED.tolist()
    assert not states.refitted


@pytest.mark.parametrize(
    ("labels", "used"),
    [
        (("F4-M1", "C4-M1", "O2-M1"), ("O2-M1",)),
        (("EEG Fpz-Cz", "EEG Pz-Oz"), ("Pz-Oz",)),
        (("T7", "F8", "Cz", "P4"), ("P4", "T7", "Cz", "F8")),
        (("EEG",), ("EEG",)),
    ],
)
def test_the_hindmost_eeg_is_used(labels, used):
    assert eye_states(memory_recording({label: (128, eeg()) for label in labels})).channels == used


def test_a_dead_occipital_channel_is_passed_over():
    recording = memory_recording({"C4-M1": (128, eeg()), "O2-M1": (128, np.zeros(120 * 128))})
    assert eye_states(recording).channels == ("C4-M1",)
    assert biocalibration(recording, MARKS).finding.channel == "C4-M1"
    assert alpha_share(recording, 1) == 1


@pytest.mark.parametrize("off", ["O1-M2", "O2-M1"])
def test_an_electrode_that_only_hisses_does_not_hide_the_rhythm_of_the_other_side(off):
    hiss = np.random.default_rng(1).normal(0, 0.3, 120 * 128)
    recording = memory_recording({label: (128, hiss if label == off else eeg()) for label in ("O1-M2", "O2-M1")})
    finding = biocalibration(recording, MARKS).finding
    assert finding.has_rhythm
    assert finding.channel != off
    assert alpha_share(recording, 1) == 1
    assert np.mean((eye_states(recording).p_closed > 0.5) == IS_CLOSED) > 0.95


def test_gaps_flat_stretches_and_sleep_are_unknown():
    samples = eeg()
    samples[1280:1536], samples[2560:3072] = np.nan, 7
    p_closed = eye_states(occipital(samples), stages=(Stage.W, None, Stage.W, Stage.N2)).p_closed
    assert np.flatnonzero(np.isnan(p_closed)).tolist() == [5, 10, 11, *range(45, 60)]


@pytest.mark.parametrize(("samples", "known"), [(eeg()[:128], 0), (eeg()[:300], 1), (np.zeros(1280), 0)])
def test_very_short_and_flat_recordings_are_no_error(samples, known):
    assert np.isfinite(eye_states(occipital(samples), MARKS).p_closed).sum() == known


def test_a_recording_without_eeg_is_refused():
    with pytest.raises(ModelError, match="has no EEG"):
        eye_states(memory_recording({"SpO2": (1, np.full(60, 96), "%")}))


def test_marks_teach_what_the_general_model_cannot_know():
    recording = occipital(eeg(alpha_hz=24))
    states = eye_states(recording, MARKS)
    assert np.mean((eye_states(recording).p_closed > 0.5) == IS_CLOSED) < 0.7
    assert states.refitted
    assert np.mean((states.p_closed > 0.5) == IS_CLOSED) > 0.95


def marked_seconds(*events):
    return [2 * int(flags.sum()) for flags in marked_windows(events, np.arange(0.0, 1000, 2), 2)]


def test_a_mark_without_duration_lasts_to_the_next_within_reason():
    assert marked_seconds(Event(0, 0, OPEN), Event(50, 0, CLOSED)) == [50, 30]
    assert marked_seconds(Event(0, 0, OPEN), Event(600, 0, CLOSED), Event(620, 0, EventType.COMMENT)) == [30, 20]


def test_rejected_and_contradicting_marks_count_for_nothing():
    assert marked_seconds(Event(0, 30, OPEN), Event(20, 30, CLOSED)) == [20, 20]
    assert marked_seconds(Event(0, 30, OPEN, status=Status.REJECTED)) == [0, 0]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("EYES CLOSED", [0, 30]),
        ("Augen auf", [30, 0]),
        ("EC", [0, 30]),
        ("Biocal: eyes open 30 s", [30, 0]),
        ("eyes open, then eyes closed", [0, 0]),
        ("Sleep stage W", [0, 0]),
    ],
)
def test_marks_are_read_as_labs_type_them(text, seconds):
    recording = occipital(eeg(), annotations=(Annotation(10, None, text),))
    assert marked_seconds(*annotated_marks(recording)) == seconds


@pytest.mark.parametrize("peak_hz", [8, 10.5, 12.5])
def test_the_biocalibration_finds_the_peak(peak_hz):
    found = biocalibration(occipital(eeg(alpha_hz=peak_hz)), MARKS)
    assert (found.finding.has_rhythm, found.finding.peak_hz, found.finding.channel) == (True, peak_hz, "O2-M1")
    assert found.frequencies_hz[(found.closed_density / found.open_density).argmax()] == peak_hz


@pytest.mark.parametrize("span_s", [6, 30])
def test_noise_has_no_alpha_rhythm(span_s):
    marks = (Event(0, span_s, OPEN), Event(30, span_s, CLOSED))
    findings = [biocalibration(occipital(eeg(alpha_uv=0, seed=seed)), marks).finding for seed in range(20)]
    assert not any(finding.has_rhythm for finding in findings)


def test_a_peak_that_opening_the_eyes_leaves_is_no_alpha_rhythm():
    finding = biocalibration(occipital(eeg(alpha_uv=0) + sine(9, 25, 128, 120)), MARKS).finding
    assert (finding.has_rhythm, finding.peak_hz) == (False, None)


def test_a_biocalibration_needs_both_states():
    assert biocalibration(occipital(eeg()), MARKS[:1]) is None
    assert biocalibration(occipital(eeg()), (MARKS[0], Event(500, 30, CLOSED))) is None


def test_alpha_share_is_the_part_of_the_epoch_with_the_rhythm():
    recording = occipital(eeg()[15 * 128 :])
    assert alpha_share(recording, 0) == pytest.approx(0.5, abs=0.07)
    assert alpha_share(occipital(eeg()), 0) < 0.1
    assert alpha_share(recording, 9) is None


def test_alpha_share_follows_a_slow_peak():
    recording = occipital(eeg(alpha_hz=7))
    assert alpha_share(recording, 1) < 0.1
    assert alpha_share(recording, 1, peak_hz=7.5) == 1


@pytest.mark.parametrize("person", ["S001", "S002"])
def test_real_occipital_eeg(shared, person):
    runs = [open_recording(shared / f"eye-state/occipital/{person}R0{run}.edf") for run in (1, 2)]
    assert [np.mean(eye_states(run).p_closed > 0.5).round(1) for run in runs] == [0, 1]
    assert alpha_share(runs[0], 0) < 0.3 < 0.5 < alpha_share(runs[1], 0)
    o1 = [channel.electrode for channel in runs[0].channels].index("O1")
    both = occipital(np.concatenate([run.read(o1, 0, 60) for run in runs]), 160)
    assert np.mean((eye_states(both).p_closed > 0.5) == np.repeat([False, True], 30)) >= 0.95
    assert biocalibration(both, (Event(0, 60, OPEN), Event(60, 60, CLOSED))).finding.has_rhythm


def closed_in(table):
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert list(rows[0]) == ["onset_s", "duration_s", "p_closed"]
    return np.array([float(row["p_closed"]) > 0.5 for row in rows])


def test_the_command_refits_to_annotations(run, tmp_path):
    notes = [(0, None, "Eyes open"), (30, None, "Eyes closed")]
    path = write_edf(tmp_path / "night.edf", {"O2-M1": (128, eeg())}, annotations=notes)
    status, printed, _ = run("eyes", path, "-o", tmp_path / "eyes.csv")
    assert status == 0
    assert "; refitted" in printed
    assert "alpha rhythm of 10.0 Hz" in printed
    assert closed_in(tmp_path / "eyes.csv").tolist() == IS_CLOSED.tolist()


def test_the_command_refits_to_a_scoring_and_never_writes_over_it(run, tmp_path):
    path, marks = write_edf(tmp_path / "night.edf", {"O2-M1": (128, eeg(alpha_hz=24))}), tmp_path / "m.events.csv"
    marks.write_text("onset_s,duration_s,type\n0,30,Eyes open\n30,30,Eyes closed\n")
    assert run("eyes", path, "-o", tmp_path / "eyes.csv", "--scoring", marks)[0] == 0
    assert np.mean(closed_in(tmp_path / "eyes.csv") == IS_CLOSED) > 0.95
    assert "never written over" in run("eyes", path, "-o", marks, "--scoring", marks)[2]
    assert ".csv" in run("eyes", path, "-o", tmp_path / "eyes.edf")[2]
