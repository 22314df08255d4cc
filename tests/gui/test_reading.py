"""Details and the physician's reading in the window."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from sleepviewer import open_review
from sleepviewer.core import Event, EventType, Pass, Stage, Status
from sleepviewer.detection.detections import Detections
from sleepviewer.review import drafts, edits
from sleepviewer.review.drafts import load_draft
from sleepviewer.review.manual import Edit
from sleepviewer.review.saved import saved_scorings
from sleepviewer.review.settings import load_settings

ODD = "O'Neil | ^ <b>x</b> &"


@pytest.fixture
def signed_path(night_path):
    apneas = tuple(Event(100 + 60 * turn, 15, EventType.APNEA, status=Status.SUGGESTED) for turn in range(20))
    with open_review(night_path, "ab") as review:
        review.set_detections(Detections(apneas, frozenset({Pass.BREATHING})))
        decisions = {epoch: edits.decide(review, epoch, Stage.N2).decisions[epoch] for epoch in range(60)}
        review.apply(Edit("Staged", decisions=decisions))
        review.sign()
    return night_path


def physician_at(technician, path):
    at = technician()
    at.window.set_scorer("Dr Cd")
    at.open(path)
    at.click("Physician's reading", at.scoring_view.banners)
    return at, at.scoring_view.reading


def type_detail(dialog, field, text):
    dialog.fields[field].selectAll()
    QTest.keyClicks(dialog.fields[field], text)
    QTest.keyClick(dialog.fields[field], Qt.Key.Key_Return)


def test_a_study_without_a_patient_leads_to_the_details_which_are_saved_and_logged(at_night):
    at = at_night
    at.run("sign")
    signing = at.dialog
    at.wait(signing.sign.isEnabled)
    assert "neither a name nor an ID" in signing.checks.rows[0].text
    at.click_row(signing.checks, 0)
    dialog = at.dialog
    type_detail(dialog, "name", ODD)
    type_detail(dialog, "weight_kg", "82,5")
    type_detail(dialog, "birth_date", "3/4/1961")
    dialog.fields["medication"].setPlainText("None\nat all")
    dialog.close()
    assert dialog.isVisible() and "4 March 1961 or 3 April 1961" in dialog.problem.text()
    type_detail(dialog, "birth_date", f"1 May {at.review.recording.start.date.year - 6}")
    dialog.close()
    at.wait(lambda: "neither" not in signing.checks.rows[0].text)
    assert at.services.autosave.flush() and at.window.identity.patient.text() == ODD
    saved = at.saved()
    assert (saved.details.name, saved.details.weight_kg, saved.details.medication) == (ODD, 82.5, "None\nat all")
    assert saved.study.is_child
    at.run("log")
    assert ("ab", f"Name: “{ODD}”, was “Simulated night”") in [(row.scorer, row.text) for row in at.dialog.entries.rows]


def test_details_reach_the_disk_while_their_field_is_still_being_typed_in(at_night):
    at = at_night
    at.run("details")
    dialog = at.dialog
    for field, text in (("referrer", "Dr A"), ("birth_date", "23.4.19"), ("height_cm", "1,7")):
        QTest.keyClicks(dialog.fields[field], text)
    at.wait(lambda: at.saved() and at.saved().details.height_cm == 170)
    assert at.saved().details.referrer == "Dr A" and dialog.fields["height_cm"].text() == "1,7"
    assert not dialog.problem.text()
    for field, text in (("referrer", "be"), ("birth_date", "61"), ("height_cm", "8")):
        QTest.keyClicks(dialog.fields[field], text)
    dialog.close()
    assert (at.review.details.height_cm, at.review.details.birth_date.year) == (178, 1961)


def test_a_name_typed_with_a_pause_is_one_entry_of_the_log_and_a_slip_is_two(at_night):
    for name in ("Dr A", "Dr Abe", "Dr Eve"):
        at_night.review.set_details(referrer=name)
    at_night.run("log")
    logged = [row.text for row in at_night.dialog.entries.rows if "Referrer" in row.text]
    assert logged == ["Referrer: “Dr Eve”, was “Dr Abe”", "Referrer: “Dr Abe”, was empty"]


def test_another_scorer_sees_the_details_and_a_click_on_them_opens_the_dialog(technician, night_path):
    with open_review(night_path, "cd") as review:
        review.set_details(name="Eve Ng")
    at = technician(night_path)
    QTest.mouseClick(at.window.identity.patient, Qt.MouseButton.LeftButton)
    assert at.dialog.fields["name"].text() == at.window.identity.patient.text() == "Eve Ng"
    at.dialog.fields["referrer"].setText("Half typ")
    at.window.show_welcome()
    assert {each.details.referrer for each in saved_scorings(review.recording) if each.scorer == "ab"} == {"Half typ"}


def test_the_physician_countersigns_while_the_scorers_window_stays_open(technician, night_path):
    scorer = technician(night_path)
    scorer.press("2")
    scorer.run("sign")
    scorer.wait(scorer.dialog.sign.isEnabled)
    scorer.dialog.name.setText("ab")
    scorer.dialog.sign.click()
    scorer.wait(lambda: not scorer.review.is_writer)
    at, panel = physician_at(technician, night_path)
    assert "The scoring is incomplete" in panel.interpretation.toPlainText()
    panel.diagnosis.setPlainText(ODD)
    panel.countersign.click()
    at.confirm()
    assert "countersigned by Dr Cd" in at.banners and panel.diagnosis.isReadOnly()
    assert load_draft(at.review, "Dr Cd") is None

    scorer.run("amend")
    scorer.dialog.reason.setText("Late")
    scorer.click("Begin the amendment")
    assert "open it again" in scorer.dialog.problem.text()
    scorer.dialog.close()
    scorer.wait(lambda: "since it was opened here" in scorer.banners)
    scorer.press("Right")
    scorer.window.show_welcome()
    at.will_choose(report := night_path.with_name("report.json"))
    panel.report.click()
    at.await_message()
    fields = json.loads(report.read_text("utf-8"))
    assert (fields["signed_by"], fields["interpreted_by"], fields["diagnosis"]) == ("ab", "Dr Cd", ODD)
    assert saved_scorings(at.review.recording)[0].result_status == "final"


def test_a_physician_who_types_their_name_over_the_scorers_keeps_the_signed_scoring(technician, signed_path):
    at = technician(signed_path)
    for name, is_guest in (("Dr Cd", True), ("Dr Cde", True), ("ab", False)):
        at.run("scorer")
        at.dialog.name.setText(name)
        at.confirm()
        assert (at.review.scorer, at.review.signed, at.review.as_guest) == ("ab", True, is_guest)
    assert [each.scorer for each in saved_scorings(at.review.recording)] == ["ab"]


def test_a_figure_leads_to_its_events_and_typing_is_kept_and_scores_nothing(technician, signed_path):
    at, panel = physician_at(technician, signed_path)
    table = panel.figures.table
    at.click_row(table, [figure.key for figure in table.rows].index("ahi"))
    panel.figures.next.click()
    assert at.state.selection.event.onset_s == 160 and panel.figures.place.text().startswith("2 of 20")
    panel.diagnosis.setFocus()
    at.press("W", "Space", "2", "Return", "R")
    at.wait(lambda: (draft := load_draft(at.review, "Dr Cd")) and draft.interpretation == panel.written)
    assert panel.diagnosis.toPlainText().lower() == "w 2\nr" and "read-only" not in at.said

    panel.diagnosis.selectAll()
    menu = panel.phrases.menu()
    menu.aboutToShow.emit()
    menu.actions()[-1].trigger()
    assert [phrase.text.lower() for phrase in load_settings().report_layout.phrases] == ["w 2\nr"]
    panel.recommendation.setFocus()
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    written = panel.written
    assert written.recommendation == written.diagnosis
    at.open(signed_path)
    assert at.scoring_view.reading.written == written


def test_a_returned_study_shows_its_note_and_comes_back_with_the_physicians_text(technician, signed_path):
    at, panel = physician_at(technician, signed_path)
    panel.interpretation.setPlainText("So far")
    panel.give_back.click()
    at.dialog.note.setPlainText(f"Look at {ODD}")
    at.click("Return the study")
    assert not at.window.is_reading and "It is with ab now" in at.banners
    scorer = technician(signed_path)
    assert "Returned by Dr Cd" in scorer.banners and ODD in scorer.banners and not scorer.review.read_only
    scorer.review.sign()
    assert scorer.services.autosave.flush() and "Returned" not in scorer.banners
    at.open(signed_path)
    panel = at.scoring_view.reading
    assert panel.written.text == "So far" and "amended after" in panel.warning.text()


def test_a_draft_that_cannot_be_saved_holds_the_window(technician, signed_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    at, panel = physician_at(technician, signed_path)
    with monkeypatch.context() as patch:
        patch.setattr(drafts, "write_atomically", full)
        panel.diagnosis.setPlainText("Kept")
        at.window.show_welcome()
        assert "could not be saved" in at.await_message() and at.window.is_reading
    at.dialog.close()
    review = at.review
    at.window.show_welcome()
    assert load_draft(review, "Dr Cd").interpretation.diagnosis == "Kept"
