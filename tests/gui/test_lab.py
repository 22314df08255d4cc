"""Importing, scorers, blind scoring, comparing, the worklist and signing."""

import json
import math

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from sleepviewer import open_recording, open_review
from sleepviewer.core import Event, EventType, Scoring, Stage, Status
from sleepviewer.detection.detections import Detections
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.formats.scorings.writing import write_scoring
from sleepviewer.gui.dialogs.training import ResultDialog
from sleepviewer.review import edits
from sleepviewer.review.importing import import_scoring
from sleepviewer.review.listing.entry import State
from sleepviewer.review.saved import saved_scorings
from sleepviewer.training.binary_metrics import BinaryMetrics
from sleepviewer.training.lab.reports import BreathingComparison, BreathingReport, LabReport
from tests.predictions import prediction_of
from tests.recordings import noise_signals, write_edf


def score_as(path, scorer, stages):
    with open_review(path, scorer) as review:
        for epoch, stage in enumerate(stages):
            review.set_stage(epoch, stage)


def test_a_scoring_beside_the_recording_is_offered_and_imported_in_one_step(technician, night_path, simulated):
    truth = simulated[1]
    write_scoring(truth, night_path.with_name("night_lab.edf"))
    at = technician(night_path)
    assert "night_lab.edf" in at.banners
    at.click("Import", at.scoring_view.banners)
    assert "60 staged epochs" in at.dialog.summary.text()
    at.confirm()
    assert tuple(at.review.stages) == truth.stages and "night_lab.edf" not in at.banners
    at.press("Ctrl+Z")
    assert not any(at.review.stages)


def test_integer_codes_are_asked_for_and_never_guessed(at_night, tmp_path):
    (path := tmp_path / "codes.txt").write_text("0\n1\n5\n" * 20)
    at_night.press("Ctrl+I")
    dialog = at_night.dialog
    at_night.will_choose(path)
    at_night.click("Choose a file")
    assert not dialog.go.isEnabled()
    dialog.questions["codes"].setCurrentIndex(dialog.questions["codes"].findData("ucd"))
    dialog.role.setCurrentIndex(1)
    at_night.confirm()
    assert at_night.review.stages[3:6] == ["W", "R", "N3"] and not at_night.review.manual.decisions


def test_a_scoring_opened_as_a_recording_offers_its_recording(technician, night_path, simulated):
    write_scoring(simulated[1], path := night_path.with_name("night_lab.edf"))
    at = technician(path)
    at.click("Open night.edf")
    assert at.state.recording.path == night_path


def test_another_scorers_review_is_shown_and_can_be_taken_over(technician, night_path):
    score_as(night_path, "cd", ["W", "N1"])
    at = technician(night_path)
    assert "cd" in at.banners and not any(at.review.stages)
    at.click("Reviews", at.scoring_view.banners)
    at.click("Take it over")
    assert at.review.stages[:2] == ["W", "N1"] and at.review.scoring().earlier_scorers == ("cd",)


def test_work_done_under_the_wrong_name_comes_along(at_night):
    at_night.press("W", "1")
    at_night.review.set_detections(Detections((Event(50, 15, EventType.HYPOPNEA, status=Status.SUGGESTED),)))
    at_night.window.identity.scorer.click()
    QTest.keyClicks(at_night.dialog.focusWidget(), "e f")
    at_night.dialog.carry.setChecked(True)
    at_night.confirm()
    scoring = at_night.review.scoring()
    assert (scoring.scorer, scoring.earlier_scorers, scoring.reviewed_count) == ("e f", (), 2)
    assert scoring.events[-1].status == Status.SUGGESTED
    assert [each.scorer for each in saved_scorings(at_night.state.recording)] == ["e f"]
    assert "e f" in at_night.window.identity.scorer.text()


def test_blind_mode_shows_no_suggestion_other_scoring_or_patient(technician, night_path):
    score_as(night_path, "cd", ["W"])
    at = technician(night_path)
    at.review.set_prediction(prediction_of(["N2"] * 60))
    at.window.change_settings(stage_on_opening=True)
    at.run("score_blind")
    at.settle()
    identity = at.window.identity
    shown = " ".join(
        (at.window.windowTitle(), identity.patient.text(), identity.night.text(), identity.caption, at.banners)
    )
    assert not any(word in shown for word in ("night", "Simulated", "SIMULATED", "2025", "cd"))
    assert not any(at.review.stages) and not at.services.jobs.shown and not at.scoring_view.side.bars.isVisible()
    assert not any(at.window.menus.actions[name].isEnabled() for name in ("compare", "import", "stage_again"))
    at.press("W")
    at.wait(lambda: at.saved() and at.saved().blind)
    at.run("scorer")
    at.dialog.name.setText("cd")
    at.confirm()
    assert at.review.blind and not any(at.review.stages)


def test_scorings_are_compared_and_adjudicated(technician, tmp_path):
    path = write_edf(tmp_path / "a.edf")
    score_as(path, "ab", ["W", "W", "N1", "N2", "N2", "R"])
    score_as(path, "cd", ["W", "N1", "N1", "N2", "N3", "R"])
    score_as(path, "ef", ["W", "N1", "N1", "N2", "N3", "R"])
    at = technician(path)
    at.run("compare")
    dialog = at.dialog
    assert dialog.opinions[-1].name == "Majority" and dialog.figures.text().startswith("66.7% agreement")
    dialog.matrix.cellClicked.emit(2, 3)
    assert at.state.position.epoch == 4
    at.click("Next disagreement")
    assert at.state.position.epoch == 1
    at.click("Adjudicate")
    at.settle()
    assert at.review.scorer == "Consensus by ab" and sorted(at.review.manual.decisions) == [0, 2, 3, 5]
    assert at.state.position.epoch == 4 or at.state.position.epoch == 1
    at.press("Space", "Space")
    assert at.review.stages == ["W", "N1", "N1", "N2", "N3", "R"] and at.review.next_doubtful() is None


def test_an_agreement_study_runs_from_one_dialog(technician, tmp_path):
    at = technician()
    at.run("agree")
    for field, name, stages in zip(at.dialog.scorers, "ab", ("W N1 N2 N2", "W N1 N2 R"), strict=False):
        (tmp_path / name).mkdir()
        (tmp_path / name / "night.txt").write_text("\n".join(stages.split()))
        field.line.setText(str(tmp_path / name))
    at.will_choose(report := tmp_path / "study.json")
    at.confirm()
    assert "75" in at.await_message()
    assert json.loads(report.read_text("utf-8"))["study"]["nights"] == ["night"]


def test_the_worklist_stages_upcoming_studies_and_opens_one(technician, tmp_path):
    paths = [write_edf(tmp_path / f"{name}.edf", noise_signals(seed=seed)) for seed, name in enumerate("ab")]
    score_as(paths[0], "cd", ["W"])
    at = technician(tmp_path)
    table = at.window.centralWidget().table
    at.wait(lambda: [study.entry.state for study in table.rows] == [State.IN_REVIEW, State.NEW])
    at.click("Stage the new", at.window.centralWidget())
    at.wait(lambda: table.rows[1].entry.state == State.STAGED)
    table.selectRow(1)
    at.click("Open", at.window.centralWidget())
    assert at.state.recording.path == paths[1] and at.review.is_staged


def test_from_the_checks_to_a_signed_report_and_an_amendment(at_night, night_path):
    at = at_night
    at.review.set_prediction(prediction_of(["W"] * 10 + ["N2"] * 50, 0.99))
    at.press("Ctrl+N")
    QTest.keyClicks(at.dialog.notes, "Slept <well>")
    at.dialog.close()
    assert [entry.text for entry in at.review.log].count("Changed the notes") == 1

    at.review.apply(edits.accept_range(at.review, range(9, 11)))
    at.press("Ctrl+K")
    dialog = at.dialog
    at.wait(dialog.sign.isEnabled)
    at.click_row(
        dialog.checks, next(row for row, check in enumerate(dialog.checks.rows) if "onset" in check.text.lower())
    )
    assert at.state.position.epoch == 10
    dialog.passes["breathing"].click()
    dialog.name.setText("someone else")
    at.click("Sign")
    assert not at.review.signed
    dialog.name.setText("AB")
    at.click("Sign")
    at.press("W")
    assert "Signed by ab" in at.banners and at.review.scoring().statuses[10] == Status.ACCEPTED_RANGE

    at.will_choose()
    at.press("Ctrl+R")
    assert not at.window.close()
    at.click("Wait")
    assert "Wrote" in at.await_message()
    at.dialog.close()
    assert night_path.with_name("night_report.pdf").read_bytes().startswith(b"%PDF")

    at.click("Amend", at.scoring_view.banners)
    at.dialog.reason.setText("Onset was earlier")
    at.confirm()
    at.press("1", "Ctrl+Z")
    at.run("log")
    assert [entry.text for entry in at.dialog.entries.rows[2:4]] == ["Began an amendment: Onset was earlier", "Signed"]
    assert at.review.scoring().notes == "Slept <well>"


def test_the_stager_is_fitted_from_the_window_and_then_used(technician, tmp_path):
    (nights := tmp_path / "nights").mkdir()
    for seed in range(2):
        path = write_edf(nights / f"person{seed}.edf", noise_signals(1800, seed=seed), patient={"code": f"P{seed}"})
        with open_review(path, "cd") as review:
            review.apply(import_scoring(review, Scoring((Stage.W, Stage.N2) * 30, (Status.IMPORTED,) * 60), "file"))
    at = technician()
    at.run("train")
    at.dialog.nights.line.setText(str(nights))
    at.confirm()
    at.wait(lambda: not at.window.jobs.shown)
    assert [row.epoch_count for row in at.dialog.stage_people.rows] == [120, 60, 60]
    at.click("Use it")
    assert (at.window.settings.lab.model / "manifest.json").exists()


def test_a_copy_of_the_recording_carries_the_scoring(at_night, tmp_path):
    at_night.press("W", "1")
    at_night.will_choose(copy := tmp_path / "copy.edf")
    at_night.run("export_copy")
    assert "Not fully reviewed" in at_night.await_message()
    at_night.click("Export")
    at_night.wait(lambda: "Exported" in at_night.said)
    assert read_scoring(copy).stages[:2] == ("W", "N1") and open_recording(copy).duration_s == 1800


def test_the_result_of_a_training_gives_the_breathing_measures(technician, tmp_path):
    default, lab = BinaryMetrics(*[0.7] * 7, math.nan), BinaryMetrics(*[0.9] * 5, 0.85, 0.9, 0.95)
    overall = BreathingComparison("All", 400, 150, default, lab)
    breathing = BreathingReport((overall._replace(name="<b>a.edf"),), overall, True, "It is better.", ("flow",), 3, 0)
    at = technician()
    report = LabReport(None, breathing, ("No staging model was fitted.",), ("b.edf was left out.",))
    dialog = ResultDialog(at.window, report, tmp_path / "model")
    dialog.show()
    cells = dialog.breathing_metrics.model()
    rows = [[cells.index(row, column).data() for column in range(3)] for row in range(cells.rowCount())]
    assert ["Weighted F1", "0.700", "0.850"] in rows and ["AUC", "n/a", "0.950"] in rows
    assert [row.name for row in dialog.breathing_people.rows] == ["All", "<b>a.edf"]
    assert {"It is better.", *report.refusals} <= {each.text() for each in dialog.findChildren(QLabel)}
    at.click("Use it", dialog)
    assert at.window.settings.lab.model == tmp_path / "model"
