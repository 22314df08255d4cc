"""`train --tune` on made-up nights, with the least budget that still exercises each step."""

import json
import subprocess
import sys

import numpy as np
import pytest

from sleepviewer.core import Cancelled, ModelError, Monitor
from sleepviewer.detection.breathing import lab_model as breathing_model
from sleepviewer.formats.recordings import open_recording
from sleepviewer.models.optimisers.search import Range
from sleepviewer.staging.lab_model import read_lab_model
from sleepviewer.training.lab import cascade, fitting, stages
from sleepviewer.training.lab.train import train_lab_model
from tests.training.test_lab import default_prediction, write_lab, write_night

PEOPLE = ["a1", "b2", "c3"]


def spend_little(patch, idle_trees):
    patch.setattr(stages, "stage_recording", default_prediction)
    patch.setattr(fitting, "_TRIALS", 1)
    patch.setattr(cascade, "_TRIALS", 2)
    patch.setattr(cascade, "_STRETCHES_A_PASS", 3)
    space = {"units": Range(4, 6, whole=True), "learning_rate": Range(0.02, 0.03), "passes": Range(7, 8, whole=True)}
    patch.setattr(cascade, "_space", lambda examples: space | {"dropout": Range(0, 0.01)})
    if idle_trees:
        patch.setattr(fitting, "_STRENGTHS", (0,))
        patch.setattr(fitting, "_TREES", fitting.TreeSettings(rounds=1))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The trees are given no say, so that only the cascade can learn this lab's habit."""
    folder = write_lab(tmp_path_factory.mktemp("lab"), PEOPLE)
    tuned_on, done = [], []

    def noting(examples, *others):
        tuned_on.append({example.person for example in examples})
        return real(examples, *others)

    real = cascade.tuned_cascade
    with pytest.MonkeyPatch.context() as patch:
        spend_little(patch, idle_trees=True)
        patch.setattr(cascade, "tuned_cascade", noting)
        patch.setenv("SLEEPVIEWER_HOME", str(folder / ".user"))
        report = train_lab_model(folder, folder / "model", True, monitor=Monitor(lambda share, _: done.append(share)))
    return report.stages, folder / "model", tuned_on, done


def test_a_cascade_that_wins_is_kept_and_the_report_says_why(trained, tmp_path):
    report, model, _, done = trained
    assert report.is_better
    assert "cascade is kept" in report.cascade_verdict and "optimiser chose 2 levels" in report.cascade_verdict
    assert np.diff(done).min() > -1e-9
    truth = write_night(tmp_path / "new.edf", seed=99)
    refined = read_lab_model(model).refine(open_recording(tmp_path / "new.edf"), default_prediction())
    assert (refined.probabilities.argmax(axis=1) == truth).mean() > 0.85


def test_no_tuning_sees_the_person_who_is_tested(trained):
    assert trained[2] == [{1, 2}, {0, 2}, {0, 1}, {0, 1, 2}]


def test_it_stages_without_torch_and_without_a_region(trained, tmp_path):
    write_night(tmp_path / "new.edf", seed=99, labels=["C4-M1"])
    program = (
        "import sys, pathlib, numpy; sys.modules['torch'] = None; from sleepviewer import open_recording;"
        "from sleepviewer.staging.stager import stage_recording;"
        "found = stage_recording(open_recording(sys.argv[1]), model=pathlib.Path(sys.argv[2]));"
        "assert numpy.isfinite(found.members['Lab model']).all()"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "new.edf", trained[1]], check=True)


def test_a_later_version_is_refused(trained, tmp_path):
    manifest = json.loads((trained[1] / "manifest.json").read_text())
    manifest["kind"]["version"] += 1
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match="newer"):
        read_lab_model(tmp_path)


def test_a_cascade_that_adds_nothing_is_left_out(run, tmp_path, monkeypatch):
    spend_little(monkeypatch, idle_trees=False)
    status, out, _ = run("train", write_lab(tmp_path, PEOPLE), "-o", tmp_path / "model", "--tune")
    assert status == 0
    assert "is better than the default" in out and "cascade is left out" in out
    assert read_lab_model(tmp_path / "model").correction.cascade is None


def test_without_torch_the_trees_are_still_tuned(tmp_path, monkeypatch):
    spend_little(monkeypatch, idle_trees=False)
    monkeypatch.setattr(breathing_model, "find_spec", lambda name: None)
    report = train_lab_model(write_lab(tmp_path, PEOPLE), tmp_path / "model", tune=True).stages
    assert report.is_better and "needs PyTorch" in report.cascade_verdict


def test_cancelling_stops_within_the_first_cascade(tmp_path, monkeypatch):
    spend_little(monkeypatch, idle_trees=True)
    passes, draw = [], cascade._draw
    monkeypatch.setattr(cascade, "_draw", lambda *given: passes.append(1) or draw(*given))
    with pytest.raises(Cancelled):
        train_lab_model(
            write_lab(tmp_path, PEOPLE), tmp_path / "model", True, monitor=Monitor(cancelled=lambda: len(passes) > 2)
        )
    assert len(passes) == 3 and not (tmp_path / "model").exists()
