import hl7
import pytest
from PySide6.QtWidgets import QLabel

from sleepviewer import open_review
from sleepviewer.gui.outbox import remind_of_unsent
from sleepviewer.review.unsent import unsent_recordings
from tests.report.test_outbox import signed_night


@pytest.fixture
def outbox(tmp_path):
    (tmp_path / "outbox").mkdir()
    return tmp_path / "outbox"


def about_to_countersign(technician, path, outbox):
    at = technician(outbox_folder=str(outbox))
    at.window.set_scorer("Dr Read")
    at.open(path)
    at.click("Physician's reading", at.scoring_view.banners)
    at.scoring_view.reading.interpretation.setPlainText("A | B\nC")
    at.scoring_view.reading.countersign.click()
    return at


def test_countersigning_sends_the_result_though_the_study_is_left_at_once(technician, tmp_path, outbox):
    at = about_to_countersign(technician, signed_night(tmp_path, "7", ""), outbox)
    at.confirm()
    assert "not been sent" not in at.banners
    at.window.show_welcome()
    at.wait(lambda: not at.window.jobs.shown)
    (sent,) = outbox.iterdir()
    message = hl7.parse(sent.read_bytes())
    assert (message["PID.F3"], message["OBR.F25"], message["OBR.F32.R1.C1.S2"]) == ("7", "F", "Dr Read")
    assert "|A \\F\\ B\\.br\\C|" in str(message) and "in the outbox" in at.said and not unsent_recordings()


def test_a_result_that_is_stopped_or_fails_is_brought_up_until_it_is_sent(technician, tmp_path, outbox):
    path = signed_night(tmp_path, "7", "")
    outbox.rmdir()
    at = about_to_countersign(technician, path, outbox)
    at.confirm()
    assert not at.window.close() and "medical record" in at.await_message()
    at.click("Stop it and quit")
    at = technician()
    remind_of_unsent(at.window)
    at.click(f"Open {path.name}")
    at.click("Send it", at.scoring_view.banners)
    assert "cannot be reached" in at.await_message() and "not been sent" in at.banners
    at.dialog.close()
    outbox.mkdir()
    at.run("send")
    at.wait(lambda: not at.window.jobs.shown)
    assert len(list(outbox.iterdir())) == 1 and "not been sent" not in at.banners


def test_a_study_without_an_id_is_final_and_not_sent(technician, tmp_path, outbox):
    at = about_to_countersign(technician, signed_night(tmp_path, "", ""), outbox)
    assert any("cannot go to the medical record" in each.text() for each in at.dialog.findChildren(QLabel))
    at.confirm()
    assert "no patient ID" in at.await_message() and "not been sent" in at.banners
    assert at.saved().countersignature and not list(outbox.iterdir())
    at.click("Do not send", at.scoring_view.banners)
    assert "not been sent" not in at.banners and not unsent_recordings()


def test_a_window_that_missed_an_amendment_sends_nothing(technician, tmp_path, outbox):
    path = signed_night(tmp_path, "7", "Dr Read")
    at = technician(outbox_folder=str(outbox))
    at.window.set_scorer("Dr Read")
    at.open(path)
    with open_review(path, "ab") as review:
        review.amend("lights")
    at.run("send")
    assert "open it again" in at.await_message() and not at.window.jobs.shown
