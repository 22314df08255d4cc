"""A study from the worklist to the medical record, at a technician's and a physician's login."""

import base64
import json

import hl7
import pytest
from PySide6.QtWidgets import QFileDialog, QLabel

from sleepviewer.core import Event, EventType
from sleepviewer.review.manual import Edit
from tests.studies import signed_study, small_study

NAME, PHYSICIAN, NOTE = "O'Neil|^<b>x</b> & Ωμέγα", "Dr Zoë <b>|^&", "Look at <b>epoch</b> 3 | ^ &\nи 4"
OWN_SENTENCE = "Sleepy | at the <wheel>."


@pytest.fixture
def lab(tmp_path, monkeypatch):
    lab = tmp_path / "lab"
    signed_study(lab / "2023" / "first.edf", year=2023, details={"name": NAME})
    small_study(lab / "2024" / "second.edf", seed=1, code="X")
    (lab / "outbox").mkdir()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(lab))
    return lab


@pytest.fixture
def log_in(technician, tmp_path, monkeypatch):
    """Return a function that gives a person's window, with their own user folder in force."""
    windows = {}

    def log_in(name):
        monkeypatch.setenv("SLEEPVIEWER_HOME", str(tmp_path / f"login of {name[:2]}"))
        if name not in windows:
            windows[name] = technician(scorer=name, stage_on_opening=False, detect_after_staging=False)
            windows[name].window.set_scorer(name)
        return windows[name]

    return log_in


def open_latest(at, state):
    at.run("open_folder")
    page = at.window.centralWidget()
    at.wait(lambda: len(page.table.rows) == 2 and page.table.rows[0].entry.state == state)
    page.table.selectRow(0)
    at.press("Return")
    at.wait(lambda: at.window.has_review)
    at.settle()


def sign_with_apneas(at, *onsets_s):
    """Each apnea adds 6 to the AHI."""
    at.review.apply(Edit("Marked", added=frozenset(Event(each, 15, EventType.OBSTRUCTIVE_APNEA) for each in onsets_s)))
    at.run("sign")
    at.wait(at.dialog.sign.isEnabled)
    at.dialog.name.setText("ab")
    at.dialog.sign.click()
    assert at.said.startswith("Read-only") and at.scoring_view.side.steps.isHidden()
    at.window.show_welcome()


def countersign(at, lab):
    """Return the HL7 message and the FHIR resources that it sends."""
    at.scoring_view.reading.countersign.click()
    assert any("goes to the medical record" in each.text() for each in at.dialog.findChildren(QLabel))
    at.confirm()
    at.wait(lambda: "in the outbox" in at.said)
    at.window.show_welcome()
    message = hl7.parse(max((lab / "outbox").glob("*.hl7")).read_bytes())
    bundle = json.loads(max((lab / "outbox").glob("*.fhir.json")).read_bytes())
    return message, [entry["resource"] for entry in bundle["entry"]]


def assert_result(sent, ahi, statuses):
    message, resources = sent
    values = {str(each[3][0][0]): str(each[5]) for each in message.segments("OBX")}
    (report,) = (each for each in resources if each["resourceType"] == "DiagnosticReport")
    (index,) = (each for each in resources if "69990-0" in str(each.get("code")))
    assert float(values["69990-0"]) == index["valueQuantity"]["value"] == ahi
    assert (message["OBR.F25"], report["status"]) == statuses
    assert (message["PID.F5"], message["OBR.F32.R1.C1.S2"], message["OBR.F34.R1.C1.S2"]) == (NAME, PHYSICIAN, "ab")
    for text in (message.unescape(values["interpretation"]), report["conclusion"]):
        assert f"The AHI (1A) was {ahi:.1f} /h." in text and text.count("The AHI (1A) was") == 1
        assert OWN_SENTENCE in text
    assert base64.b64decode(report["presentedForm"][0]["data"]).startswith(b"%PDF")


def test_a_study_is_scored_returned_countersigned_amended_and_corrected(log_in, lab, run):
    scorer = log_in("ab")
    scorer.run("settings")
    scorer.dialog.outbox.line.setText(str(lab / "outbox"))
    for box in scorer.dialog.outbox_ticks.values():
        box.setChecked(True)
    scorer.click("Join")
    scorer.click("Share this")
    scorer.dialog.close()
    open_latest(scorer, "new")
    scorer.press("Ctrl+Shift+D")
    for field, text in (("name", NAME), ("identifier", "P1")):
        scorer.dialog.fields[field].setText(text)
    scorer.dialog.close()
    scorer.press(*"2" * 20)
    sign_with_apneas(scorer, 30)

    physician = log_in(PHYSICIAN)
    physician.run("settings")
    physician.click("Join")
    physician.dialog.close()
    open_latest(physician, "scored")
    physician.press("Ctrl+Shift+K")
    panel = physician.scoring_view.reading
    assert "Earlier: 2023-03-14, AHI 6.0 /h" in panel.details.toPlainText()
    assert not panel.details.verticalScrollBar().isVisible()
    assert "The AHI (1A) was 6.0 /h." in panel.written.text
    panel.interpretation.appendPlainText(OWN_SENTENCE)
    panel.give_back.click()
    physician.dialog.note.setPlainText(NOTE)
    physician.click("Return the study")
    physician.window.show_welcome()

    open_latest(log_in("ab"), "returned")
    assert " ".join(NOTE.split()) in scorer.banners
    scorer.run("log")
    scorer.click_row(scorer.dialog.entries, 0)
    assert NOTE in scorer.dialog.whole.toPlainText()
    scorer.dialog.close()
    sign_with_apneas(scorer, 90)

    open_latest(log_in(PHYSICIAN), "scored")
    assert_result(countersign(physician, lab), 12, ("F", "final"))

    open_latest(log_in("ab"), "final")
    scorer.click("Amend", scorer.scoring_view.banners)
    scorer.dialog.reason.setText("One was missed")
    scorer.confirm()
    sign_with_apneas(scorer, 150)

    open_latest(log_in(PHYSICIAN), "scored")
    panel = physician.scoring_view.reading
    assert "One was missed" in panel.warning.text() and "the class is moderate" in panel.written.text
    assert_result(countersign(physician, lab), 18, ("C", "amended"))

    listed = json.loads(run("list", lab, "--json")[1])[0]
    assert [listed[key] for key in ("state", "index", "patient_name", "physician")] == ["final", 18, NAME, PHYSICIAN]
    page = lab.with_name("report.html")
    assert run("report", lab / listed["file"], "-o", page)[0] == 0
    html = page.read_text(encoding="utf-8")
    assert "Corrected · Signed<" in html and "Earlier studies" in html and "<b>x" not in html
