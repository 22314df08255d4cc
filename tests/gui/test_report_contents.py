import json

import docx
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from sleepviewer.cli import main
from sleepviewer.core.arrhythmias import Arrhythmia
from sleepviewer.core.report_layout import Phrase
from sleepviewer.review.settings import load_settings


def test_the_page_on_screen_goes_into_the_report_and_comes_out_again(at_night, night_path, tmp_path):
    display = at_night.state.display
    eeg = display.lanes_in("upper")[0]
    display.change_trace(eeg, eeg.trace.scaled(10))
    at_night.state.position.go_to_epoch(20)
    at_night.press("2")
    at_night.state.position.go_to_epoch(20)
    at_night.press("Ctrl+Shift+R")
    at_night.dialog.caption.setText("Spindles <b> | ^")
    at_night.confirm()
    at_night.wait(lambda: at_night.saved() and at_night.saved().chosen_pages)
    (page,) = at_night.saved().chosen_pages
    assert [pane.length_s for pane in page.panes] == [33, 120] and page.panes[0].lanes[0].trace.sensitivity == 0.7

    assert not main(["report", str(night_path), "-o", str(tmp_path / "out.html")])
    html = (tmp_path / "out.html").read_text("utf-8")
    for words in (
        "Figure 1. Spindles &lt;b&gt; | ^",
        "Epoch 21",
        eeg.derivation.label,
        "0.3–35 Hz",
        ">5 µV",
        ">50 µV",
    ):
        assert words in html
    assert ">N2</text>" in html.partition("Figure 1")[2]

    at_night.run("report_pages")
    table = at_night.dialog.table
    at_night.state.position.go_to_epoch(0)
    at_night.click_row(table, 0)
    assert at_night.state.position.epoch == 20
    at_night.click("Remove")
    assert not table.rows
    at_night.run("undo")
    assert table.rows == (page,)


def test_arrhythmias_are_not_assessed_until_the_scorer_answers(at_night, night_path, tmp_path):
    at_night.press("2")
    at_night.run("arrhythmias")
    assert {box.currentText() for box in at_night.dialog.answers.values()} == {"Not assessed"}
    at_night.dialog.answers[Arrhythmia.OTHER].setCurrentText("Yes")
    at_night.dialog.other_name.setText("Bigeminy")
    at_night.click("No to the rest")
    at_night.dialog.answers[Arrhythmia.ASYSTOLE].setCurrentText("Not assessed")
    at_night.confirm()
    at_night.wait(lambda: at_night.saved() and at_night.saved().arrhythmias.present)
    export, report = str(tmp_path / "scoring.edf"), tmp_path / "out.json"
    assert not main(["export", str(night_path), "-o", export])
    assert not main(["report", str(night_path), "--scoring", export, "-o", str(report)])
    fields = json.loads(report.read_text("utf-8"))
    keys = ("other_arrhythmia", "other_arrhythmia_name", "bradycardia", "asystole")
    assert [fields[key] for key in keys] == [1, "Bigeminy", 0, None]
    at_night.run("undo")
    assert at_night.review.scoring().arrhythmias.answer(Arrhythmia.BRADYCARDIA) is None


def test_a_lab_lays_out_its_report(at_night, tmp_path):
    logo = QImage(3000, 600, QImage.Format.Format_RGB32)
    logo.fill(Qt.GlobalColor.blue)
    logo.save(str(tmp_path / "logo.jpg"))
    (tmp_path / "words.png").write_text("no picture")
    at_night.press("2")
    at_night.run("report_layout")
    dialog = at_night.dialog
    sections = dialog.sections.list
    sections.findItems("Arrhythmias", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Unchecked)
    sections.setCurrentRow(sections.count() - 1)
    at_night.click("Up")
    assert not sections.currentItem().flags() & Qt.ItemFlag.ItemIsUserCheckable
    dialog.tabs.setCurrentIndex(1)
    dialog.letterhead.address.setPlainText("1 High St\nTown")
    for name, problem in (("words.png", True), ("logo.jpg", False)):
        at_night.will_choose(tmp_path / name)
        at_night.click("Choose")
        assert ("not a picture" in dialog.problem.text()) is problem
    dialog.tabs.setCurrentIndex(2)
    at_night.click("Add")
    at_night.click("Save")
    assert "needs a name and a text" in dialog.problem.text()
    dialog.phrases.text.setPlainText("Try CPAP.")
    at_night.click("Save")
    layout = load_settings().report_layout
    assert (layout.phrases, layout.section_order[-2]) == ((Phrase("New phrase", "Try CPAP."),), "sign_off")
    assert QImage.fromData(layout.logo_png, "PNG").size().toTuple() == (500, 100)

    at_night.will_choose(tmp_path / "out.docx")
    at_night.run("report")
    assert "Wrote" in at_night.await_message()
    file = docx.Document(tmp_path / "out.docx")
    assert file.tables[0].cell(0, 1).text == "1 High St\nTown"
    headings = [paragraph.text for paragraph in file.paragraphs]
    assert "Sensors" in headings and "Arrhythmias" not in headings
