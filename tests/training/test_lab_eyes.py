"""A lab whose sleepers close their eyes to a rhythm of 24 Hz, which the shipped model cannot know."""

import csv
import shutil

import edfio
import numpy as np
import pytest

from sleepviewer.core import ModelError
from sleepviewer.detection.eyes import tuning
from sleepviewer.detection.eyes.states import eye_states
from sleepviewer.formats.recordings import open_recording
from sleepviewer.review.settings import Settings, save_settings
from sleepviewer.staging.stager import stage_recording
from sleepviewer.training.lab.train import train_lab_model
from tests.detection.test_eyes import eeg


def write_marked(path, seed, hz=24, label="O2-M1", marked=True):
    signal = edfio.EdfSignal(eeg(alpha_hz=hz, seed=seed), 128, label=label, physical_dimension="uV")
    marks = [edfio.EdfAnnotation(30 * at, 30, ("Eyes open", "Eyes closed")[at % 2]) for at in range(4 * marked)]
    edfio.Edf([signal], patient=edfio.Patient(code=f"p{seed}"), annotations=marks).write(path)
    return path


def write_lab(folder, count, hz=24):
    for seed in range(count):
        write_marked(folder / f"rec{seed}.edf", seed, hz)
    return folder


@pytest.fixture(autouse=True)
def one_trial(monkeypatch):
    monkeypatch.setattr(tuning, "_TRIALS", 1)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = write_lab(tmp_path_factory.mktemp("lab"), 4)
    write_marked(folder / "central.edf", 9, label="C4-M1")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "_TRIALS", 2)
        patch.setenv("SLEEPVIEWER_HOME", str(folder / ".user"))
        return train_lab_model(folder, folder / "model"), folder / "model"


def test_marks_alone_make_a_model_that_the_command_uses_from_the_settings(trained, run, tmp_path):
    report, model = trained
    assert report.eyes.is_better and len(report.eyes.people) == 4
    assert any("central.edf was left out of the eye model" in notice for notice in report.notices)
    night = write_marked(tmp_path / "new.edf", 99, marked=False)
    closed = edfio.read_edf(night)
    closed.slice_between_seconds(30, 60)  # in one state the recording's own alpha levels have no say
    night = tmp_path / "closed.edf"
    closed.write(night)

    def mean_p_closed():
        out = run("eyes", night, "-o", tmp_path / "eyes.csv")[1]
        rows = csv.DictReader((tmp_path / "eyes.csv").read_text("utf-8-sig").splitlines())
        return np.mean([float(row["p_closed"]) for row in rows]), out

    before, _ = mean_p_closed()
    save_settings(Settings(model_folder=str(model)))
    after, out = mean_p_closed()
    assert after > before + 0.1 and "by the lab's eye model" in out
    assert "lab" not in stage_recording(open_recording(night), model=model).model


def test_other_eeg_is_judged_as_without_it(trained, tmp_path):
    night = open_recording(write_marked(tmp_path / "new.edf", 99, label="C4-M1", marked=False))
    states = eye_states(night, lab_folder=trained[1])
    assert not states.by_lab_model
    np.testing.assert_array_equal(states.p_closed, eye_states(night).p_closed)


def test_a_damaged_model_is_an_error(trained, tmp_path):
    model = shutil.copytree(trained[1], tmp_path / "model")
    (model / "eyes" / "weights.safetensors").write_bytes(b"x")
    with pytest.raises(ModelError, match="damaged"):
        eye_states(open_recording(write_marked(tmp_path / "new.edf", 99)), lab_folder=model)


def test_a_model_that_is_not_better_is_switched_off(run, tmp_path):
    status, out, _ = run("train", write_lab(tmp_path, 4, hz=10), "-o", tmp_path / "model")
    assert status == 0 and "eye model is not better" in out
    assert not eye_states(open_recording(tmp_path / "rec0.edf"), lab_folder=tmp_path / "model").by_lab_model


def test_three_people_are_too_few(run, tmp_path):
    status, _, err = run("train", write_lab(tmp_path, 3), "-o", tmp_path / "model")
    assert status == 1 and "at least four people" in err
