"""The window, the commands and Python give the same figures under a lab's own settings."""

import csv
import json
import shutil

import pytest

from sleepviewer import open_review
from sleepviewer.core import Rules
from sleepviewer.review.settings import Settings, save_settings
from sleepviewer.simulation.night import write_simulated_night
from tests.analysis.spoiled import detected, reported
from tests.gui.technician import Technician

RULES = Rules(
    hypopnea_rule="1B",
    desaturation_1b_pct=6,
    breathing_event_min_s=14,
    position_codes=((0, "Supine"), (90, "Right"), (-90, "Left")),
)
BREATHING = ("Thermistor", "Nasal Pressure", "Thorax", "Abdomen", "SpO2", "Pulse", "Position")
CHANNELS = {"night": ("C4-M1", "E1-M2", "Chin", "Left Leg", *BREATHING), "home": BREATHING}
# These tell of the file and of who made it.
NO_FIGURES = {"file", "scorer", "notices"}


def figures(fields):
    return {key: value for key, value in fields.items() if key not in NO_FIGURES}


def in_the_window(qtbot, monkeypatch, path):
    """Return the figures that the window shows, and the review that it leaves."""
    technician = Technician(qtbot, monkeypatch, path, {})
    try:
        technician.wait(lambda: technician.review.detections and not technician.review.detections.is_first_look)
        background = technician.services.analysis
        late = {f"{technician.review.study.index_name.lower()}_supine", "cheyne_stokes_min"}
        technician.wait(lambda: late <= {one.key for one in background.figures if one.value is not None})
        shown = {one.key: one.value for one in background.figures}
    finally:
        technician.leave()
    return shown, reported(path)


@pytest.mark.parametrize("study", CHANNELS)
def test_every_way_gives_the_same_figures(study, qtbot, monkeypatch, run, tmp_path):
    original, index = tmp_path / "night.edf", "ahi" if study == "night" else "rei"
    write_simulated_night(original, hours=0.5, ahi=45, seed=1, channels=CHANNELS[study])

    def copy_for(way):
        (tmp_path / way).mkdir()
        return shutil.copy(original, tmp_path / way / original.name)

    save_settings(Settings(scorer="ab", rules=RULES))
    with open_review(copy_for("python")) as review:
        if study == "night":
            review.auto_stage()
        review.auto_detect()
        expected = figures(review.figures())
    assert (expected["study"], expected["hypopnea_rule"]) == (study, "1B")
    assert 0 < expected[index] == expected[f"{index}_1b"] < expected[f"{index}_1a"] and expected[f"{index}_supine"]

    shown, saved = in_the_window(qtbot, monkeypatch, copy_for("window"))
    assert shown == pytest.approx({key: expected[key] for key in shown}, abs=1e-4)
    assert figures(saved) == expected

    single = copy_for("command")
    for ending in (".edf", ".annot", ".xml"):
        assert figures(detected(single, ending=ending)) == expected, ending

    cohort, found, reports = copy_for("cohort").parent, tmp_path / "found", tmp_path / "reports"
    assert run("detect", cohort, "-o", found, "--workers", 1)[0] == 0
    assert run("report", cohort, "--scoring", found, "-o", reports, "--format", "json", "--workers", 1)[0] == 0
    assert figures(json.loads((reports / "night_report.json").read_text("utf-8"))) == expected
    (row,) = csv.DictReader((reports / "summary.csv").read_text("utf-8-sig").splitlines())
    assert float(row[index]) == expected[index]

    save_settings(Settings())
    assert figures(reported(single, single.with_name("detected.edf"))) == expected
    assert detected(single, ending=".xml")[f"{index}_1b"] > expected[index]


def test_the_labs_hypopnea_rule_chooses_between_the_two_indices_and_changes_neither(tmp_path):
    write_simulated_night(tmp_path / "night.edf", hours=0.5, ahi=45, seed=1, channels=BREATHING)
    by_1a = detected(tmp_path / "night.edf")
    save_settings(Settings(rules=Rules(hypopnea_rule="1B")))
    by_1b = detected(tmp_path / "night.edf")
    assert by_1a["rei"] == by_1b["rei_1a"] > by_1b["rei"] == by_1a["rei_1b"]
