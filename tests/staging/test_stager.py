"""The logic of staging, on a simulated night. Only the tests that use `shared` say anything about accuracy."""

import threading

import numpy as np
import pytest

from sleepviewer import open_recording
from sleepviewer.core import Cancelled, Lights, ModelError, Monitor, Stage, Status
from sleepviewer.dsp.resampling import resampled
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.indices.concordance import confusion_matrix, kappa, stage_codes
from sleepviewer.simulation.night import write_simulated_night
from sleepviewer.staging.inputs import staging_inputs
from sleepviewer.staging.stager import stage_recording, suggested_scoring
from tests.recordings import memory_recording, write_edf

RATE_HZ = 100
EPOCHS = 60
HISS = np.random.default_rng(0).normal(size=EPOCHS * 3000)


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    """A central EEG, the other hemisphere's, and an EOG."""
    path = tmp_path_factory.mktemp("night") / "night.edf"
    write_simulated_night(path, hours=EPOCHS / 120)
    recording = open_recording(path)
    inputs = staging_inputs(recording)
    return [resampled(recording.read_derivation(each), EPOCHS * 3000) for each in (*inputs.eeg[:2], inputs.eog[0])]


@pytest.fixture(scope="module")
def clean(night):
    return staged({"C4-M1": night[0]})


def staged(signals, **options):
    return stage_recording(memory_recording({label: (RATE_HZ, each) for label, each in signals.items()}), **options)


def spoiled(samples, epochs, value):
    samples = samples.copy()
    part = slice(epochs.start * 3000, epochs.stop * 3000)
    samples[part] = np.broadcast_to(value, samples.shape)[part]
    return samples


def agreement(one, other, rows=slice(None)):
    return np.mean(np.array(one.stages)[rows] == np.array(other.stages)[rows])


def test_every_whole_epoch_gets_probabilities(clean):
    assert clean.probabilities.sum(axis=1) == pytest.approx(np.ones(EPOCHS), abs=1e-4)
    assert {Stage.W, Stage.N2, Stage.N3} <= set(clean.stages)
    assert list(clean.lost) == ["C4-M1"]
    assert not clean.notices


def test_it_shows_its_members_and_band_powers(clean):
    assert len(clean.members) == 5
    assert all(each.shape == (EPOCHS, 5) for each in clean.members.values())
    deep, awake = (np.array(clean.stages) == stage for stage in (Stage.N3, Stage.W))
    assert np.median(clean.band_powers["Delta"][deep]) > 3 * np.median(clean.band_powers["Delta"][awake])
    assert np.isfinite(clean.embedding).all()


@pytest.mark.parametrize("value", [0, 3000, np.nan], ids=["flat", "railed", "gap"])
def test_a_lost_stretch_is_u_and_spoils_nothing_else(night, clean, value):
    prediction = staged({"C4-M1": spoiled(night[0], range(20, 26), value)})
    assert np.flatnonzero(prediction.unscorable).tolist() == list(range(20, 26))
    assert set(prediction.stages[20:26]) == {Stage.U}
    assert np.isnan(prediction.probabilities[20:26]).all()
    assert agreement(prediction, clean, ~prediction.unscorable) >= 0.9
    assert any("6 epochs" in notice for notice in prediction.notices)


@pytest.mark.parametrize("other", ["C3-M2", "O1-M2"])
def test_another_channel_stages_what_one_has_lost(night, clean, other):
    prediction = staged({"C4-M1": spoiled(night[0], range(20, 26), 0), other: night[1]})
    assert np.flatnonzero(prediction.lost["C4-M1"]).tolist() == list(range(20, 26))
    assert not prediction.lost[other][20:26].any()
    assert not prediction.unscorable.any()
    assert np.isfinite(prediction.embedding).all()
    assert agreement(prediction, clean) >= 0.85


def test_a_dead_electrode_is_lost_although_its_reference_lives(night):
    prediction = staged({"C4": spoiled(night[0][:30_000], range(2, 4), 0), "M1": night[1][:30_000] / 3})
    assert np.flatnonzero(prediction.unscorable).tolist() == [2, 3]


@pytest.mark.parametrize("other", ["C3-M2", "O1-M2"])
def test_a_channel_of_noise_is_outvoted(night, clean, other):
    prediction = staged({"C4-M1": 40 * HISS, other: night[0]})
    assert prediction.lost["C4-M1"].mean() > 0.7
    assert agreement(prediction, clean) >= 0.9


def test_a_burst_of_artefact_does_not_flatten_the_night(night, clean):
    prediction = staged({"C4-M1": spoiled(night[0], range(3), 3000 * HISS)})
    assert agreement(prediction, clean, slice(3, None)) >= 0.9


def test_a_lost_eog_leaves_the_eeg_to_stage(night, clean):
    prediction = staged({"C4-M1": night[0], "E1-M2": 0 * night[2]})
    assert prediction.lost["E1-M2"].all()
    assert prediction.stages == clean.stages


def test_an_unknown_unit_gives_the_same_stages(night, clean):
    prediction = stage_recording(memory_recording({"C4-M1": (RATE_HZ, night[0] * 1e-6, "")}))
    assert agreement(prediction, clean) >= 0.95
    assert not prediction.band_powers


@pytest.mark.parametrize("rate_hz", [50, 173.61])
def test_other_rates_give_the_same_stages(night, clean, rate_hz):
    samples = resampled(night[0], round(EPOCHS * 30 * rate_hz))
    assert agreement(stage_recording(memory_recording({"C4-M1": (rate_hz, samples)})), clean) >= 0.85


def test_one_epoch_is_enough(night):
    (stage,) = staged({"C4-M1": night[0][:4500], "E1-M2": night[2][:4500]}).stages
    assert stage not in (None, Stage.U)


def test_only_the_time_between_the_lights_is_staged(night):
    recording, lights = memory_recording({"C4-M1": (RATE_HZ, night[0])}), Lights(300, 600)
    scoring = suggested_scoring(recording, stage_recording(recording, lights=lights), lights)
    assert [epoch for epoch, stage in enumerate(scoring.stages) if stage] == list(range(10, 20))
    assert scoring.statuses[9:11] == (Status.NOT_SCORED, Status.SUGGESTED)
    assert scoring.reviewed_count == 0
    assert "GSSC" in scoring.model


@pytest.mark.parametrize(
    ("samples", "lights", "cause"),
    [
        (np.zeros(9000), Lights(), "no usable EEG.*C4-M1.*flat"),
        (20 * HISS[:2900], Lights(), "lasts 29 s"),
        (20 * HISS[:9000], Lights(60, 30), "between lights"),
    ],
)
def test_it_says_why_it_cannot_stage(samples, lights, cause):
    with pytest.raises(ModelError, match=cause):
        staged({"C4-M1": samples}, lights=lights)


def test_a_preview_comes_first_and_progress_only_rises(night):
    previews, progress = [], []
    signals = {label: samples[:30_000] for label, samples in zip(["C4-M1", "C3-M2", "E1-M2"], night, strict=True)}
    prediction = staged(signals, preview=previews.append, monitor=Monitor(lambda done, step: progress.append(done)))
    assert [list(preview.lost) for preview in previews] == [["C4-M1"]]
    assert None not in previews[0].stages
    assert list(prediction.lost) == ["C4-M1", "C3-M2", "E1-M2"]
    assert progress == sorted(progress)
    assert progress[-1] == 1


def test_a_second_opinion_on_the_doubtful_epochs_does_what_one_on_all_would(night, monkeypatch):
    signals = {"C4-M1": spoiled(night[0], range(20, 24), 0), "C3-M2": spoiled(night[1], range(40, 44), 0)}
    on_all = staged(signals)
    monkeypatch.setattr("sleepviewer.staging.pairings._LEAST_DOUBTFUL", 0)
    on_doubtful = staged(signals)
    assert 0 < np.abs(on_doubtful.probabilities - on_all.probabilities).mean() < 0.01
    assert agreement(on_doubtful, on_all) >= 0.95


def test_cancelling_leaves_no_thread(night):
    steps, threads = [], threading.active_count()
    with pytest.raises(Cancelled):
        staged({"C4-M1": night[0]}, monitor=Monitor(lambda done, step: steps.append(step), lambda: "Staging" in steps))
    assert threading.active_count() == threads


def test_the_command_writes_an_unreviewed_scoring(run, tmp_path):
    path = write_edf(tmp_path / "night.edf")
    status, output, errors = run("stage", path, "-o", tmp_path / "stages.csv", "--eeg", "EEG C4-M1")
    assert (status, errors) == (0, "")
    assert "none reviewed" in output
    assert read_scoring(tmp_path / "stages.csv").statuses == (Status.SUGGESTED,) * 6


@pytest.mark.parametrize(
    ("output", "options", "cause"),
    [
        ("night.edf", [], "never written over"),
        ("stages.doc", [], "no ending"),
        ("stages.csv", ["--eeg", "Pz"], "no channel 'Pz'"),
        ("stages.csv", ["--model", "nowhere"], "nowhere"),
    ],
)
def test_the_command_fails_in_one_line(run, tmp_path, output, options, cause):
    path = write_edf(tmp_path / "night.edf")
    before = path.read_bytes()
    status, _, errors = run("stage", path, "-o", tmp_path / output, *options)
    assert (status, errors.count("\n")) == (1, 1)
    assert cause in errors
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_real_night_agrees_with_its_scorer(shared):
    recording = open_recording(shared / "recordings" / "ucd018.edf")
    reference = read_scoring(shared / "recordings" / "ucd018_reference.edf", recording)
    assert (
        kappa(confusion_matrix(stage_codes(reference.stages), stage_codes(stage_recording(recording).stages))) >= 0.86
    )


def test_one_wild_epoch_of_a_real_channel_is_left_out(shared):
    prediction = stage_recording(open_recording(shared / "recordings" / "ten-channels.edf"))
    assert np.flatnonzero(prediction.lost["F4"]).tolist() == [35]
    assert prediction.stages[:33] == [Stage.N3] * 33
