import json

import pytest
from PySide6.QtWidgets import QApplication

from sleepviewer.core import Pass
from sleepviewer.core.files import user_folder
from sleepviewer.simulation.night import write_simulated_night
from sleepviewer.viewing.display import Display


def heights_px(at):
    QApplication.processEvents()
    panes = at.scoring_view.panes.shown
    return {lane.derivation.label: box.height() for pane in panes for lane, box in pane.page().boxes.items()}


@pytest.fixture
def at_home(technician, tmp_path):
    write_simulated_night(tmp_path / "home.edf", hours=0.5, channels=("Nasal Pressure", "Thorax", "SpO2"))
    return technician(tmp_path / "home.edf")


def test_each_pass_gives_the_room_to_its_signals_on_a_small_screen(at_night):
    at_night.window.resize(1366, 768)
    staging = heights_px(at_night)
    at_night.press("F4")
    breathing = heights_px(at_night)
    assert breathing["Nasal Pressure"] >= 60 and min(breathing["Thorax"], breathing["SpO2"]) >= 36
    assert {"C4-M1", "Chin"} <= breathing.keys() and not {"F4-M1", "E1-M2", "Left Leg"} & breathing.keys()
    at_night.press("F3")
    assert all(heights_px(at_night)[label] > 1.4 * staging[label] for label in ("O2-M1", "E1-M2", "Chin"))
    at_night.press("F5")
    assert heights_px(at_night)["Left Leg"] >= 80 and heights_px(at_night)["Nasal Pressure"] >= 30
    at_night.press("F2")
    assert heights_px(at_night) == pytest.approx(staging, abs=1)


def test_layouts_leave_the_montage_alone_and_each_pass_keeps_its_pages(at_night):
    display = at_night.state.display
    montage = display.montage
    at_night.press("F3", "F5", "F4")
    assert display.montage == montage
    at_night.press(".")
    assert (display.page_s("upper"), display.page_s("lower")) == (180, 180)
    at_night.press("F2")
    assert (display.page_s("upper"), display.page_s("lower"), display.montage.traces) == (30, 120, montage.traces)
    assert Display(at_night.state.recording, "ab", "light", Pass.BREATHING).page_s("lower") == 180


def test_a_display_that_was_stored_without_passes_gives_them_its_pages(at_night):
    at_night.press(".", ".")
    (path,) = (user_folder() / "displays").iterdir()
    stored = json.loads(path.read_text("utf-8"))
    del stored["pass_pages_s"]
    path.write_text(json.dumps(stored))
    assert Display(at_night.state.recording, "ab", "light", Pass.BREATHING).page_s("lower") == 300


def test_the_arrows_turn_the_breathing_page_with_overlap(at_night):
    at_night.state.position.go_to_epoch(10)
    at_night.press("F4")
    pane = at_night.scoring_view.panes.lower_pane
    before = pane.page().span
    at_night.press("Right")
    assert before.stop_s - pane.page().span.start_s == 30
    at_night.press("Left", "F2", "Right")
    assert at_night.state.position.epoch == 11


def test_a_home_test_opens_on_breathing_and_says_what_it_lacks(at_home):
    display = at_home.state.display
    assert display.current_pass is Pass.BREATHING and not display.missing_signals_text
    assert at_home.scoring_view.panes.upper_pane.isHidden()
    at_home.press("F5")
    assert "leg EMG" in display.missing_signals_text and len(heights_px(at_home)) == 3


def test_the_overview_gives_the_room_to_the_rows_of_the_pass(at_night):
    at_night.press("F4")
    rows = {track.title: track.height for track in at_night.scoring_view.overview.tracks}
    assert min(rows["Apneas"], rows["Desaturations"]) > rows["Arousals"] >= 9 and "Spectrum" not in rows


def test_a_key_that_the_scorer_gave_away_stays_theirs(technician, night_path):
    at = technician(night_path, keys={"next_page": ["F4"]})
    at.press("F4")
    assert (at.state.position.epoch, at.state.display.current_pass) == (1, Pass.STAGES)
