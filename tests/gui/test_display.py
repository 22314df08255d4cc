"""What the traces look like."""

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import QApplication

from sleepviewer.core import Kind
from sleepviewer.core.montage import derivation_of, standard_montage
from sleepviewer.gui.actions import view
from sleepviewer.gui.errorlog import log_path
from sleepviewer.gui.side.details import epoch_details
from sleepviewer.gui.traces.drawing import draw_page
from sleepviewer.lanes.lane import PX_PER_MM
from sleepviewer.review.montages import read_montage
from sleepviewer.viewing.ruler import ruler_text
from tests.recordings import memory_recording, sine, write_edf


def labels(at):
    return [lane.derivation.label for lane in at.state.display.lanes]


def ink(at, start_s, stop_s):
    """Return how far above and below its middle the first lane's trace reaches between two times, in pixels."""
    page = at.scoring_view.panes.upper_pane.page()
    image = draw_page(at.state.recording, page).convertToFormat(QImage.Format.Format_Grayscale8)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)
    middle = round(page.boxes[page.lanes[0]].center().y())
    (rows,) = (
        (pixels[middle - 140 : middle + 140, round(page.x(start_s)) : round(page.x(stop_s))] < 150)
        .any(axis=1)
        .nonzero()
    )
    return 140 - rows.min(), rows.max() - 140


def test_eeg_is_drawn_negative_up_at_7_microvolts_a_millimetre_on_every_page(technician, tmp_path):
    samples = sine(5, 70, 200, 90)
    samples[6000:] = 0
    samples[9000:9020] = -100 * np.hanning(20)
    at = technician(write_edf(tmp_path / "a.edf", {"EEG C4-M1": (200, samples / 1000, "mV")}))
    assert ink(at, 10, 20) == pytest.approx((10 * PX_PER_MM,) * 2, abs=2)
    at.press("Right")
    above, below = ink(at, 44, 46)
    assert above == pytest.approx(100 / 7 * PX_PER_MM, rel=0.1) and below < 5


def test_the_standard_montage_is_the_aasm_one_in_two_panes(at_night):
    upper, lower = (pane.page() for pane in at_night.scoring_view.panes.shown)
    assert [lane.derivation.label for lane in upper.lanes] == [
        "F4-M1",
        "C4-M1",
        "O2-M1",
        "E1-M2",
        "E2-M2",
        "Chin",
        "ECG",
    ]
    assert (upper.span.length_s, lower.span.length_s) == (33, 120)
    filters = {lane.kind: (lane.trace.low_hz, lane.trace.high_hz) for lane in at_night.state.display.lanes}
    assert [filters[kind] for kind in (Kind.EEG, Kind.EMG_LEG, Kind.EFFORT_THORAX)] == [(0.3, 35), (10, 100), (0.1, 15)]


def test_one_trace_is_shown_for_each_role():
    names = ("C4-M1", "Chin1-Chin2", "Chin3-Chin2", "SpO2", "SaO2", "Nasal Pressure", "Thorax", "RIP Sum", "Pleth")
    traces = standard_montage(memory_recording(dict.fromkeys(names, (100, [0] * 100))).channels).traces
    assert [each.signal for each in traces if not each.hidden] == [
        "C4-M1",
        "Chin1-Chin2",
        "Nasal Pressure",
        "Thorax",
        "SpO2",
    ]


def test_stages_are_not_scored_while_the_eeg_is_hidden(at_night):
    at_night.press("F7", "W", "F7", "1", "F7", "2")
    assert at_night.review.stages[:3] == ["W", "N2", None]


def test_one_key_swaps_in_the_backups(at_night):
    at_night.press("B")
    assert labels(at_night)[:4] == ["F3-M2", "C3-M2", "O1-M2", "E1-M2"]
    at_night.press("B")
    assert labels(at_night)[2:4] == ["O2-M1", "F3-M2"]


def test_pages_run_from_five_seconds_to_the_whole_night(at_night):
    at_night.press(*"+++++")
    at_night.press(*["Right"] * 4)
    assert (at_night.state.display.montage.upper_s, at_night.state.position.epoch) == (5, 1)
    at_night.press(*"-" * 12)
    assert at_night.scoring_view.panes.upper_pane.page().span == (0, 1800)
    assert not at_night.scoring_view.panes.picture(1).isNull()


def test_a_trace_can_be_referenced_to_the_mean_of_others():
    recording = memory_recording({"C4": (100, [9] * 100), "M1": (100, [2] * 100), "M2": (100, [4] * 100)})
    trace = replace(standard_montage(recording.channels).traces[0], signal="C4", references=("M1", "M2"))
    assert set(recording.read_derivation(derivation_of(trace, recording.channels))) == {6}


def test_display_settings_apply_at_once_are_kept_per_scorer_and_can_be_shared(at_night, tmp_path):
    at_night.run("traces")
    dialog = at_night.dialog
    dialog.change(sensitivity=5, notch_hz=60, colour="#112233")
    dialog.listed.item(2).setCheckState(Qt.CheckState.Unchecked)
    at_night.click("Down")
    assert (
        labels(at_night)[:3] == ["C4-M1", "F4-M1", "E1-M2"] and at_night.state.display.lanes[1].trace.sensitivity == 5
    )
    dialog.change(references=("SpO2",))
    assert "differ in rate" in dialog.problem.text()
    montage, recording = at_night.state.display.montage, at_night.state.recording

    at_night.will_choose(shared := tmp_path / "lab.montage.json")
    view.save_montage(at_night.window)
    at_night.window.reopen()
    assert at_night.state.display.montage == montage == read_montage(shared)
    at_night.window.open_review(recording, "cd")
    assert at_night.state.display.montage != montage
    view.use_montage(at_night.window, shared)
    assert at_night.state.display.montage == montage


def test_the_ruler_measures_duration_amplitude_and_frequency(technician, tmp_path):
    at = technician(write_edf(tmp_path / "a.edf", {"EEG C4-M1": (200, sine(10, 40, 200, 60))}))
    at.drag("C4-M1", 10, 12, Qt.KeyboardModifier.ShiftModifier)
    duration, amplitude, frequency = (
        float(part.split()[0])
        for part in ruler_text(at.state.recording, at.state.selection.measurement, at.state.findings).split("   ")
    )
    assert (duration, amplitude, frequency) == pytest.approx((2, 80, 10), rel=0.03)
    assert not at.review.events
    at.press("F")
    frequencies_hz, decibels = at.dialog.plot.listDataItems()[0].getData()
    assert frequencies_hz[decibels.argmax()] == pytest.approx(10, abs=0.3)


def test_a_corrected_channel_is_shown_as_what_it_is(technician, tmp_path):
    at = technician(write_edf(tmp_path / "a.edf", {"Input 7": (100, sine(10, 0.04, 100, 60), "")}))
    at.run("channels")
    kind, unit = at.dialog.fields[0]
    kind.setCurrentText("EEG")
    unit.setCurrentText("mV")
    at.confirm()
    (lane,) = at.state.display.lanes
    assert (lane.kind, lane.trace.fitted, lane.trace.sensitivity) == (Kind.EEG, False, 7)


def test_the_page_saves_as_a_picture_in_either_theme(at_night, tmp_path):
    lightness = []
    for name in ("light", "dark"):
        at_night.will_choose(tmp_path / name)
        at_night.run("save_picture")
        picture = QImage(str(tmp_path / f"{name}.png"))
        lightness.append(
            picture.scaled(1, 1, mode=Qt.TransformationMode.SmoothTransformation).pixelColor(0, 0).lightness()
        )
        at_night.run("dark")
    assert lightness[0] > 180 > 80 > lightness[1]


def test_a_key_is_remapped_unless_it_is_taken(at_night):
    at_night.press("F1")
    dialog = at_night.dialog
    table = dialog.tabs.currentWidget()
    table.selectRow([command.name for command in table.rows].index("stage_R"))
    for key in ("2", "4"):
        dialog.key.setKeySequence(QKeySequence(key))
        assert dialog.attempt(dialog.assign) == (key == "4")
    dialog.close()
    at_night.press("4", "R", "2")
    assert at_night.review.stages[:3] == ["R", "N2", None]


def test_settings_change_the_rules_of_the_open_review(at_night):
    at_night.run("settings")
    dialog = at_night.dialog
    dialog.rule.setCurrentIndex(1)
    dialog.codes["Supine"].setText("0 x")
    at_night.confirm()
    assert "numbers" in dialog.problem.text()
    dialog.codes["Supine"].setText("0, 1,5")
    at_night.confirm()
    rules = at_night.review.study.rules
    assert (rules.hypopnea_rule, rules.position_codes) == ("1B", ((0, "Supine"), (1.5, "Supine")))


def test_the_biocalibration_finds_the_alpha_rhythm_for_the_report_and_the_track(at_night):
    assert at_night.services.analysis.eye_states is None
    at_night.press("Ctrl+B")
    assert "has an alpha rhythm" in at_night.dialog.verdict.text() and at_night.review.scoring().alpha.has_rhythm
    at_night.click("Fit the eyes")
    at_night.wait(lambda: at_night.services.analysis.eye_states)
    at_night.wait(lambda: "Eyes" in [track.title for track in at_night.scoring_view.overview.tracks])
    assert at_night.services.analysis.eye_states.refitted and not at_night.window.grab().isNull()
    assert next(epoch_details(at_night.state))[0] == "Alpha rhythm"


def test_the_page_prints(at_night, tmp_path, monkeypatch):
    def print_to_file(dialog):
        dialog.printer().setOutputFileName(str(tmp_path / "page.pdf"))
        return True

    monkeypatch.setattr(QPrintDialog, "exec", print_to_file)
    at_night.press("Ctrl+P")
    assert b"/Image" in (tmp_path / "page.pdf").read_bytes()


def test_the_overview_and_the_side_panel_follow_their_keys(at_night):
    parts = (at_night.scoring_view.overview, at_night.scoring_view.side)
    at_night.press("F8", "Shift+V")
    assert [part.isVisible() for part in parts] == [False, True]
    at_night.press("F8", "F9")
    assert [part.isVisible() for part in parts] == [True, False]


def test_a_closed_dialog_no_longer_follows_the_review(at_night):
    at_night.run("compare")
    at_night.wait(at_night.dialog.isActiveWindow)
    at_night.dialog.close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    at_night.press("W", "1", "B")
    assert at_night.review.stages[:2] == ["W", "N1"] and not log_path().exists()
