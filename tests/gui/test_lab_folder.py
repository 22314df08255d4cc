import pytest
from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from sleepviewer.core import Rules
from sleepviewer.core.lab_folder import LAB_FILE, LabFolderError, named_lab_folder
from sleepviewer.gui.lab_folder import settle_before_start
from sleepviewer.review.joining_lab import found_lab
from sleepviewer.review.settings import load_settings, save_settings


@pytest.fixture
def share(tmp_path):
    (tmp_path / "share").mkdir()
    return tmp_path / "share"


def test_an_empty_folder_is_offered_what_the_dialog_holds(technician, share, monkeypatch):
    at = technician()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(share))
    at.run("settings")
    at.dialog.heading.setPlainText("North lab")
    at.click("Join")
    assert named_lab_folder() is None
    at.click("Share this")
    assert "North lab" in (share / LAB_FILE).read_text() and at.dialog.lab_folder.text() == str(share)
    at.click("Leave")
    at.click("Leave the lab")
    assert named_lab_folder() is None and not at.dialog.lab_folder.text()


def test_a_colleagues_change_reaches_the_next_night_and_survives_this_windows(technician, share, night_path):
    found_lab(share)
    at = technician()
    at.run("settings")
    save_settings(replace(load_settings(), rules=Rules(hypopnea_rule="1B")))
    at.dialog.thresholds["arousal_min_s"].setValue(4)
    at.click("Save")
    save_settings(replace(load_settings(), own_event_types=("Leak",)))
    written = (share / LAB_FILE).stat()
    at.open(night_path)
    assert at.review.study.rules == Rules(hypopnea_rule="1B", arousal_min_s=4)
    assert at.window.settings.own_event_types == ("Leak",) and at.window.settings.recent_files
    assert (share / LAB_FILE).stat().st_mtime_ns == written.st_mtime_ns


def test_no_night_opens_until_the_folder_is_back(technician, share, night_path):
    found_lab(share)
    at = technician()
    away = share.rename(share.with_name("away"))
    at.window.change_settings(theme="dark")
    at.open(night_path)
    assert not at.window.has_review and "cannot be reached" in at.await_message()
    away.rename(share)
    at.click("Try again")
    assert at.window.has_review and at.window.settings.theme == "dark"


@pytest.mark.parametrize(("answer", "starts"), [("Restore the backup", True), ("Quit", False)])
def test_the_start_asks_about_a_damaged_file(qapp, share, answer, starts):
    found_lab(share)
    (share / LAB_FILE).write_text("{")
    with pytest.raises(LabFolderError) as raised:
        load_settings()

    def click():
        next(each for each in QApplication.activeModalWidget().buttons() if each.text() == answer).click()

    QTimer.singleShot(0, click)
    assert settle_before_start(raised.value) is starts
    assert ((share / LAB_FILE).read_text() != "{") is starts
