"""Made-up nights test the logic of a lab's training. A stand-in for the default keeps them quick."""

import pickle
import shutil

import edfio
import numpy as np
import pytest

import sleepviewer
from sleepviewer.core import MODEL_STAGES, SILENT, Cancelled, ModelError, Monitor, Prediction, SleepviewerError
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.options import NO_CHOICES, ChoiceNeeded, ReadOptions
from sleepviewer.formats.scorings.writing import write_scoring
from sleepviewer.review.locating import review_files
from sleepviewer.staging.lab_inputs import lab_inputs
from sleepviewer.staging.lab_model import read_lab_model
from sleepviewer.staging.spectral_models import SHIPPED_SPECTRAL_MODELS
from sleepviewer.staging.stager import stage_recording, suggested_scoring
from sleepviewer.training.lab import fitting as lab_fitting
from sleepviewer.training.lab import stages as lab
from sleepviewer.training.lab.nights import scored_nights
from sleepviewer.training.lab.train import train_lab_model

EPOCHS = 80
DEFAULT = np.where(np.arange(EPOCHS) < 50, 1, 2)  # N1, then N2
RATE_HZ = 100


def default_prediction(recording=None, **_):
    probabilities = np.where(DEFAULT[:, None] == np.arange(5), 0.8, 0.05).astype("f4")
    return Prediction("default", probabilities, np.zeros(EPOCHS, bool), {}, {"member": probabilities})


@pytest.fixture(autouse=True)
def quick_default(monkeypatch):
    monkeypatch.setattr(lab, "stage_recording", default_prediction)


def write_night(path, seed, code="X", labels=("C4-M1", "O2-M1")):
    """Return the stages of a lab that scores W wherever there is alpha, which only O2 shows."""
    rng = np.random.default_rng(seed)
    alpha = (rng.random(EPOCHS) < 0.5) & (DEFAULT == 1)
    samples = {label: rng.normal(0, 10, (EPOCHS, 30 * RATE_HZ)) for label in labels}
    if "O2-M1" in samples:
        samples["O2-M1"][alpha] += 25 * np.sin(2 * np.pi * 10 * np.arange(30 * RATE_HZ) / RATE_HZ)
    signals = [
        edfio.EdfSignal(rows.ravel(), RATE_HZ, label=label, physical_dimension="uV", physical_range=(-200, 200))
        for label, rows in samples.items()
    ]
    edfio.Edf(signals, patient=edfio.Patient(code=code)).write(path)
    return np.where(alpha, 0, DEFAULT)


def write_stages(path, stages):
    path.with_suffix(".txt").write_text("\n".join(MODEL_STAGES[stage] for stage in stages))


def write_lab(folder, codes, stages=None):
    folder.mkdir(exist_ok=True)
    for seed, code in enumerate(codes):
        path = folder / f"rec{seed}.edf"
        own = write_night(path, seed, code)
        write_stages(path, own if stages is None else stages)
    return folder


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = write_lab(tmp_path_factory.mktemp("lab"), ["a1", "b2", "a1", "c3", "d4"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lab, "stage_recording", default_prediction)
        patch.setenv("SLEEPVIEWER_HOME", str(folder / ".user"))
        return train_lab_model(folder, folder / "model").stages, folder / "model"


def test_it_learns_what_only_the_occipital_channel_shows(trained, tmp_path):
    report, model = trained
    assert report.is_better
    assert report.overall.lab.kappa > 0.9 > 0.6 > report.overall.default.kappa
    stages = write_night(tmp_path / "new.edf", seed=99)
    refined = read_lab_model(model).refine(open_recording(tmp_path / "new.edf"), default_prediction())
    assert (refined.probabilities.argmax(axis=1) == stages).mean() > 0.95
    assert "lab model" in refined.model


def test_a_persons_nights_are_held_out_together(trained):
    report, model = trained
    assert [(person.name, person.epoch_count) for person in report.people][:2] == [
        ("rec0.edf, rec2.edf", 2 * EPOCHS),
        ("rec1.edf", EPOCHS),
    ]
    assert pickle.loads(pickle.dumps(report)).verdict == report.verdict
    assert "rec0" not in (model / "manifest.json").read_text()


def test_the_stager_accepts_the_folder_and_names_a_missing_region(trained, tmp_path):
    write_night(tmp_path / "new.edf", seed=99, labels=["C4-M1"])
    prediction = stage_recording(open_recording(tmp_path / "new.edf"), model=trained[1])
    assert "Lab model" in prediction.members
    assert any("occipital" in notice for notice in prediction.notices)


def test_occipital_eeg_is_read_all_night_even_where_the_default_kept_it_in_reserve(tmp_path):
    write_night(tmp_path / "a.edf", 0)
    prediction = default_prediction()
    prediction.lost.update({"C4-M1": np.arange(EPOCHS) == 5, "O2-M1": np.arange(EPOCHS) > 15})
    regions = lab_inputs(open_recording(tmp_path / "a.edf"), prediction).regions
    assert np.flatnonzero(np.isnan(regions["central"][:, 0])).tolist() == [5]
    assert np.isfinite(regions["occipital"]).all()


def test_one_decision_a_night_proves_nothing(tmp_path):
    report = train_lab_model(write_lab(tmp_path, ["a1", "b2", "c3"], [1]), tmp_path / "model").stages
    assert (report.overall.epoch_count, report.is_better) == (3, False)


def test_a_model_that_is_not_better_says_so_and_changes_nothing(run, tmp_path):
    folder = write_lab(tmp_path / "lab", ["a1", "b2"], DEFAULT)
    status, out, err = run("train", folder, "-o", tmp_path / "model")
    assert (status, err) == (0, "")
    assert "not better than the default" in out
    assert "No breathing model was fitted" in out
    refined = read_lab_model(tmp_path / "model").refine(open_recording(folder / "rec0.edf"), default_prediction())
    np.testing.assert_array_equal(refined.probabilities, default_prediction().probabilities)


def test_tuning_reports_progress_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(lab_fitting, "_TRIALS", 2)
    done = []
    monitor = Monitor(lambda share, _: done.append(round(share, 6)))
    report = train_lab_model(write_lab(tmp_path, ["a1", "b2"]), tmp_path / "model", tune=True, monitor=monitor)
    assert report.stages.is_better
    assert "it needs three people" in report.stages.cascade_verdict
    assert done == sorted(done)
    assert 0.9 < done[-1] <= 1


def test_only_decisions_count_and_a_review_outranks_a_file(tmp_path):
    write_lab(tmp_path, ["a1"], DEFAULT)
    for seed, name in enumerate(["automatic", "partly"], 5):
        write_night(tmp_path / f"{name}.edf", seed)
    automatic = open_recording(tmp_path / "automatic.edf")
    write_scoring(suggested_scoring(automatic, default_prediction()), tmp_path / "automatic.csv", automatic)
    for name in ("rec0.edf", "partly.edf"):
        review = sleepviewer.open_review(tmp_path / name, scorer="ab")
        review.set_stage(3, "R")
        review.set_stage(4, "U")
        review.close()
    (partly, whole), notices = scored_nights(tmp_path, NO_CHOICES, SILENT)
    assert partly.stages.tolist() == [-1] * 3 + [4] + [-1] * (EPOCHS - 4)
    assert whole.stages[:6].tolist() == [1, 1, 1, 4, -1, 1]
    assert notices[0].startswith("automatic.edf was left out")


def test_automatic_stages_in_plain_text_do_not_pass_for_decisions(tmp_path, monkeypatch):
    monkeypatch.setattr(lab, "_LONGEST_FULL_AGREEMENT", EPOCHS - 1)
    write_stages(write_lab(tmp_path, ["a1", "b2", "c3"]) / "rec2.edf", DEFAULT)
    report = train_lab_model(tmp_path, tmp_path / "model")
    assert [person.name for person in report.stages.people] == ["rec0.edf", "rec1.edf"]
    assert (
        "rec2.edf was left out of the staging model: its text file repeats the automatic stages" in report.notices[-1]
    )


def test_copies_and_damaged_files_are_left_out_by_name(tmp_path):
    write_lab(tmp_path / "first", ["X"])
    shutil.copytree(tmp_path / "first", tmp_path / "second")
    (tmp_path / "broken.edf").write_bytes(b"0 ")
    nights, notices = scored_nights(tmp_path, NO_CHOICES, SILENT)
    assert len(nights) == 1
    assert "broken.edf was left out" in notices[0]
    assert "is a copy of" in notices[-1]


def test_a_damaged_review_costs_no_night_that_has_another_scoring(tmp_path):
    write_lab(tmp_path, ["X"])
    with sleepviewer.open_review(tmp_path / "rec0.edf", scorer="ab") as review:
        review.set_stage(0, "N3")
    assert scored_nights(tmp_path, NO_CHOICES, SILENT)[0][0].stages[0] == 3
    assert scored_nights(tmp_path, ReadOptions(scorer="cd"), SILENT)[0][0].stages[0] != 3
    review_files(open_recording(tmp_path / "rec0.edf"))[0].write_text("{")
    nights, notices = scored_nights(tmp_path, NO_CHOICES, SILENT)
    assert len(nights) == 1 and "Passed over" in notices[0]


def test_integer_stages_are_asked_about(tmp_path):
    write_night(tmp_path / "a.edf", 0)
    (tmp_path / "a.txt").write_text("\n".join("0124"[epoch % 4] for epoch in range(EPOCHS)))
    with pytest.raises(ChoiceNeeded):
        train_lab_model(tmp_path, tmp_path / "model")


@pytest.mark.parametrize(("codes", "words"), [([], "no recordings"), (["a1", "a1"], "at least two people")])
def test_too_few_people_is_one_line_and_writes_nothing(run, tmp_path, codes, words):
    status, _, err = run("train", write_lab(tmp_path, codes), "-o", tmp_path / "model")
    assert (status, err.count("\n")) == (1, 1)
    assert words in err
    assert not (tmp_path / "model").exists()


def test_other_files_are_never_written_over(tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    for output in (tmp_path, tmp_path / "manifest.json", SHIPPED_SPECTRAL_MODELS):
        with pytest.raises(SleepviewerError, match="choose"):
            train_lab_model(tmp_path, output)
    with pytest.raises(ModelError, match="kind"):
        read_lab_model(SHIPPED_SPECTRAL_MODELS)


def test_cancelling_writes_nothing(tmp_path):
    steps = []
    monitor = Monitor(lambda _, step: steps.append(step), lambda: any("Validating" in step for step in steps))
    with pytest.raises(Cancelled):
        train_lab_model(write_lab(tmp_path, ["a1", "b2"]), tmp_path / "model", monitor=monitor)
    assert not (tmp_path / "model").exists()
