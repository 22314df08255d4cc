"""Staging a night from the keyboard."""

import subprocess
import sys

import pyedflib
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sleepviewer.analysis.lab import StudyChoice
from sleepviewer.core import Lights, Pass, Status, StudyType
from sleepviewer.gui.commands import commands_in
from sleepviewer.gui.menus import MENUS
from sleepviewer.gui.side.suggestion import suggestion_notes
from sleepviewer.gui.traces import pictures
from sleepviewer.review import edits
from tests.predictions import prediction_of, torn_between
from tests.recordings import noise_signals, sine, write_edf


@pytest.fixture
def staged(at_night):
    at_night.review.set_prediction(prediction_of(["N2"] * 60, [0.3 if at in (20, 40) else 0.99 for at in range(60)]))
    return at_night


def test_each_key_scores_and_advances_before_any_staging(at_night):
    at_night.press("W", "0", "1", "2", "3", "4", "R", "5", "U")
    assert at_night.review.stages[:9] == ["W", "W", "N1", "N2", "N3", "R", "R", "U", None]
    assert at_night.state.position.epoch == 8
    at_night.wait(lambda: at_night.saved() and at_night.saved().reviewed_count == 8)


def test_space_accepts_a_suggestion_and_nothing_else(at_night):
    at_night.press("Space")
    assert (at_night.state.position.epoch, at_night.review.manual.decisions) == (0, {})
    at_night.review.set_prediction(prediction_of(["N1"] * 60))
    at_night.press("Right", "Right", "Space")
    assert (at_night.state.position.epoch, at_night.review.manual.decisions[2].status) == (3, Status.ACCEPTED)


def test_keys_work_wherever_the_focus_is(staged):
    for widget in (
        staged.scoring_view.side.indices,
        staged.scoring_view.panes.lower_pane,
        staged.scoring_view.overview,
    ):
        widget.setFocus()
        before = staged.state.position.epoch
        staged.press("Right", "Space", "2", "Left")
        assert staged.state.position.epoch == before + 2
    assert len(staged.review.manual.decisions) == 6


def test_only_keys_that_change_nothing_repeat_when_held(at_night):
    repeating = {name for name, action in at_night.window.menus.actions.items() if action.autoRepeat()}
    assert repeating == {"next_page", "previous_page", "next_lower", "previous_lower", "next_event", "previous_event"}


def test_a_repeat_that_comes_as_a_release_and_a_press_turns_pages_but_never_scores(at_night):
    def strike(key, scan_code, pressed_ms, released_ms):
        for kind, at_ms in ((QEvent.Type.ShortcutOverride, pressed_ms), (QEvent.Type.KeyRelease, released_ms)):
            event = QKeyEvent(kind, Qt.Key.Key_unknown, Qt.KeyboardModifier.NoModifier, scan_code, 0, 0)
            event.setTimestamp(at_ms)
            QApplication.sendEvent(at_night.window.windowHandle(), event)
            if kind == QEvent.Type.ShortcutOverride:
                at_night.press(key)

    for times_ms in ((1000, 1500), (1500, 1540), (1540, 1580), (1650, 1700)):
        strike("2", 11, *times_ms)
    assert list(at_night.review.manual.decisions) == [0, 1]
    for times_ms in ((2000, 2500), (2500, 2540)):
        strike("Right", 114, *times_ms)
    assert at_night.state.position.epoch == 4


def test_no_key_has_two_meanings():
    keys = [key for command in commands_in(MENUS) for key in command.keys]
    assert len(keys) == len(set(keys)) and "4" not in keys


def test_tab_visits_the_doubtful_epochs_without_circling(staged):
    visited = []
    for _ in range(4):
        staged.press("Tab")
        visited.append(staged.state.position.epoch)
    assert set(visited[:2]) == {20, 40} and len(set(visited)) == 4


def test_in_the_queue_a_decision_leads_to_the_next_doubtful_epoch(staged):
    # The two differ, or the first would settle the second, and the queue would turn to the landmarks.
    stages = ["N3" if at == 40 else "N2" for at in range(60)]
    staged.review.set_prediction(prediction_of(stages, [0.3 if at in (20, 40) else 0.99 for at in range(60)]))
    staged.press("Q")
    first = staged.state.position.epoch
    staged.press("Space")
    assert {first, staged.state.position.epoch} == {20, 40}


def test_undo_goes_back_to_the_epoch_and_redo_restores_it(staged):
    staged.press("3", "End", "Ctrl+Z")
    assert (staged.state.position.epoch, staged.review.manual.decisions) == (0, {})
    staged.press("Ctrl+Y")
    assert staged.review.stages[0] == "N3"


def test_learning_changes_unseen_epochs_only_and_says_so(at_night):
    at_night.review.set_prediction(torn_between("N2", "N3", 60))
    at_night.state.position.go_to_epoch(10)
    at_night.press("3", "3", "3")
    seen = at_night.review.stages[13]
    at_night.wait(lambda: at_night.review.stages[14] == "N3")
    assert at_night.review.stages[13] == seen
    at_night.press("Right")
    assert "first said N2" in suggestion_notes(at_night.state)[0]
    at_night.wait(lambda: "still wrong" in at_night.scoring_view.side.progress.text())


def test_a_spot_check_leads_through_its_epochs(staged):
    staged.run("spot_check")
    for _ in staged.review.spot_checks:
        staged.press("Space")
    assert sorted(staged.review.manual.decisions) == list(staged.review.spot_checks) != []


@pytest.mark.parametrize(
    ("text", "epoch"), [("17", 16), ("22:50", 10), ("22.50.30", 11), ("61", 0), ("04:00", 0), ("x", 0)]
)
def test_go_to_takes_an_epoch_or_a_time(at_night, text, epoch):
    at_night.press("G")
    dialog = at_night.dialog
    dialog.place.setText(text)
    at_night.confirm()
    assert (at_night.state.position.epoch, dialog.isVisible()) == (epoch, epoch == 0)


def test_a_range_is_accepted_as_such_in_one_step(staged):
    staged.press("Right", "[", "W", "Right", "Right", "]")
    staged.confirm()
    assert staged.review.scoring().statuses[:6] == ("suggested", "corrected", *["accepted_range"] * 3, "suggested")
    staged.press("Ctrl+Z")
    assert list(staged.review.manual.decisions) == [1]


def test_lights_are_set_at_the_epochs_edges(staged):
    staged.press("Right", "L", "Right", "Right", "Shift+L")
    assert staged.review.study.lights == Lights(30, 120)
    staged.wait(lambda: staged.services.analysis.figures["tst_min"].value == 1.5)


def test_automatic_paging_never_scores_a_page_that_may_just_have_turned(technician, night_path):
    at = technician(night_path, paging_s=0.01)
    at.press("P")
    at.wait(lambda: at.state.position.epoch >= 3)
    at.press("2")
    assert not at.review.manual.decisions and not at.services.paging.isActive()


def test_a_click_on_the_overview_goes_there(at_night):
    overview = at_night.scoring_view.overview
    QTest.mouseClick(overview, Qt.MouseButton.LeftButton, pos=QPoint(overview.width() - 1, 10))
    assert at_night.state.position.epoch == 59
    at_night.press("Z")
    assert overview.span.length_s == 900 and overview.span.stop_s > 1780


def test_it_reopens_where_the_technician_stopped(at_night, night_path):
    at_night.press("W", "1", "Right", "Right")
    at_night.window.show_welcome()
    at_night.click_row(at_night.window.centralWidget().recent, 0)
    at_night.wait(lambda: at_night.window.has_review)
    assert (at_night.state.position.epoch, at_night.review.stages[:2]) == (4, ["W", "N1"])


def test_a_dropped_file_opens_with_its_patient_as_plain_text(technician, tmp_path):
    path = write_edf(tmp_path / "a.edf", patient={"name": "<b>Test</b>", "code": "P&1"})
    at, dropped = technician(), QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    at.window.dropEvent(
        QDropEvent(
            QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        )
    )
    identity = at.window.identity
    assert (identity.patient.text(), identity.patient.textFormat()) == ("<b>Test</b>", Qt.TextFormat.PlainText)
    assert "P&1" in identity.night.text() and "2024-03-14" in identity.night.text() and "ab" in identity.scorer.text()


def test_an_unreviewed_export_is_announced_first_and_named_so(staged, night_path):
    staged.press("W", "Ctrl+E")
    assert "Not fully reviewed" in staged.dialog.summary.text()
    staged.will_choose()
    staged.confirm()
    (exported,) = night_path.parent.glob("night_*.edf")
    with pyedflib.EdfReader(str(exported)) as reader:
        texts = [text for text in reader.readAnnotations()[2] if text.startswith("Sleep stage")]
    assert texts[0] == "Sleep stage W" and len(texts) == 60 and "reviewed" in exported.name


def test_the_night_is_staged_and_searched_in_the_background_and_not_again(technician, night_path):
    at = technician(night_path, stage_on_opening=True, detect_after_staging=True)
    at.press("Right", "Right", "U")
    at.wait(lambda: at.review.was_searched(Pass.AROUSALS) or at.services.analysis.failures)
    at.wait(lambda: "staging" not in at.services.jobs)
    assert at.review.is_staged and at.review.stages[2] == "U" and not at.services.analysis.failures
    assert any(event.status == Status.SUGGESTED for event in at.review.events)
    stages = at.review.stages
    at.window.reopen()
    at.settle()
    assert at.review.stages == stages and not at.services.jobs.shown

    at.run("stage_again")
    for row in range(1, 6):
        at.dialog.lists["eeg"].item(row).setCheckState(Qt.CheckState.Unchecked)
    at.confirm()
    at.wait(lambda: not at.services.jobs.shown)
    assert list(at.review.prediction.lost) == ["F4-M1", "E1-M2", "E2-M2"]


def test_a_home_test_is_not_staged_and_scoring_works(technician, tmp_path):
    at = technician(write_edf(tmp_path / "a.edf", {"Thorax": (10, sine(0.25, 1, 10, 100))}), stage_on_opening=True)
    at.press("W", "W", "W", "Right", "W")
    assert "Home test" in at.window.identity.study.text() and "staged" not in at.banners
    assert at.review.stages == ["W"] * 3 and "ends within this epoch" in at.said
    at.review.apply(edits.choose_study(at.review, StudyChoice(StudyType.NIGHT)))
    assert "no usable EEG" in at.banners


def test_a_recording_shorter_than_an_epoch_opens(technician, tmp_path):
    at = technician(write_edf(tmp_path / "a.edf", noise_signals(10)))
    at.press("W", "Space", "Tab", "End", "Right", "-", "-")
    assert at.review.stages == [] and not at.window.grab().isNull()


def test_nothing_heavy_is_loaded_for_the_first_page(night_path):
    script = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from sleepviewer.gui.window import Window
application, window = QApplication(), Window()
window.open_path(Path(sys.argv[1]))
window.grab()
heavy = {"torch", "scipy", "mne", "lightgbm", "pyqtgraph", "typer", "jinja2", "pywt", "sleepviewer.gui.dialogs"}
heavy |= {"numpy.ma", "statistics", "sleepviewer.formats.scorings.vocabulary"}
heavy |= {"sleepviewer.indices.timeline", "sleepviewer.detection.adapting", "sleepviewer.gui.side.events"}
print(*heavy.intersection(sys.modules))
window.close()
"""
    assert (
        subprocess.run([sys.executable, "-c", script, night_path], capture_output=True, check=True).stdout.strip()
        == b""
    )


def test_the_page_under_the_pointer_in_the_overview_is_drawn_before_the_click(at_night, monkeypatch):
    drawn_s, draw_page = [], pictures.draw_page

    def noting(recording, page, *monitor):
        drawn_s.append(page.span)
        return draw_page(recording, page, *monitor)

    monkeypatch.setattr(pictures, "draw_page", noting)
    overview, position = at_night.scoring_view.overview, at_night.state.position
    place = QPoint(overview.width() * 2 // 3, 30)
    QTest.mouseMove(overview, place)
    at_night.wait(lambda: any(span.start_s > at_night.state.recording.duration_s / 2 for span in drawn_s))
    assert position.epoch == 0
    beforehand = list(drawn_s)
    QTest.mouseClick(overview, Qt.MouseButton.LeftButton, pos=place)
    assert position.epoch and position.span("upper") in beforehand
