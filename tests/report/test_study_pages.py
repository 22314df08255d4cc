"""What the pages say for each kind of study, and where a figure is withheld."""

import datetime as dt
from dataclasses import replace

import numpy as np
import pytest

from sleepviewer.analysis.lab import StudyChoice
from sleepviewer.core import AgeGroup, Event, Kind, Lights, Pass, Start, Status, StudyType
from sleepviewer.core import EventType as T
from sleepviewer.report.layout.document import Chart, Heading, Table
from tests.indices.nights import every, night, sensor, signals, trend
from tests.report.pages import Pages

APNEAS = every(100, 8, 200, 15, T.OBSTRUCTIVE_APNEA)
HOUR = night("N2*120", *APNEAS, lights=(0, 3600), start=Start(dt.date(2025, 1, 1), dt.time(23)), scorer="ab")
NAPS = replace(
    night("W*4 N1*6 R*30 -*200 W*40 -*200 W*10 N2*30 -*200 W*2 N2*30 R*8"),
    lights=Lights.from_periods([Lights(7200 * nap, 7200 * nap + 1200) for nap in range(4)]),
    start=Start(dt.date(2025, 1, 1), dt.time(9)),
)


@pytest.mark.parametrize("study_type", StudyType)
def test_the_study_gives_the_title(study_type):
    assert Pages(HOUR, choice=StudyChoice(study_type)).document.title == f"{study_type.label} report"


def test_naps_have_their_tiles_a_row_each_and_a_place_in_the_chart():
    pages = Pages(NAPS)
    assert [pages.tiles[label].number for label in ("Naps", "Mean sleep latency", "SOREMPs")] == ["4", "7.0", "1"]
    assert pages.rows["Nap 1"][:2] == ["09:00:00", "09:20:00"]
    assert [pages.rows[f"Nap {number}"][-3:] for number in (1, 2, 3, 4)] == [
        ["2.0", "3.0", "yes"],
        ["no sleep", "no R", "no"],
        ["5.0", "no R", "no"],
        ["1.0", "15.0", "no"],
    ]
    day, *naps = pages.of(Chart)
    assert len(naps) == 4
    assert all(f"Nap {number}" in day.svg and f"Nap {number}" in nap.svg for number, nap in enumerate(naps, 1))
    assert [heading.text for heading in pages.of(Heading)] == [
        "The day",
        "Naps",
        "The night before",
        "Each nap",
        "Arrhythmias",
        "Medication, deviations and notes",
        "Scoring and sign-off",
    ]


def test_naps_that_nobody_staged_are_not_said_to_be_without_sleep():
    pages = Pages(replace(night("-*760"), lights=NAPS.lights))
    assert pages.tiles["Mean sleep latency"][1:] == ("n/a", "", "a nap is not wholly staged")
    assert set(pages.rows["Nap 1"][2:]) == {"n/a"}


def test_a_night_in_two_periods_shows_both():
    pages = Pages(night("N2*400", lights=(0, 12_000, ((4200, 7800),))))
    assert [pages.rows[f"Period {number}"][2] for number in (1, 2)] == ["70.0", "70.0"]
    assert "Period 2" in pages.of(Chart)[0].svg
    assert "Period 1" not in Pages(HOUR).rows


def test_apneas_without_a_type_have_a_row_and_the_other_rows_say_why_they_are_empty():
    pages = Pages(replace(HOUR, events=(Event(50, 15, T.APNEA), *APNEAS)))
    labels = ("Obstructive apneas", "Central apneas", "Apneas without a type", "All apneas", "RERAs", "RDI")
    assert [pages.rows[label][0] for label in labels] == ["8", "n/a", "1", "9", "n/a", "n/a"]
    assert "Central apneas and mixed apneas: n/a, since the type of 1 of the apneas is not known" in pages.text
    assert "RERAs and RDI: n/a, since nobody looked for RERAs" in pages.text
    assert "Apneas without a type" not in Pages(HOUR).rows


def test_a_withheld_class_is_said_in_the_tile_beside_the_index_over_valid_signals():
    pages = Pages(HOUR, signals(3600, spo2=trend("SpO2", 3600, 95, (610, 612, 86), (1200, 3600, np.nan))))
    assert list(pages.tiles)[5:7] == ["AHI, rule 1A", "AHI, valid signals"]
    assert pages.tiles["AHI, rule 1A"].note.startswith("No class")
    assert pages.tiles["AHI, valid signals"].number == "24.0"
    assert pages.rows["Sleep without oximetry, min"] == ["40.0"]
    assert pages.rows["Time of the lowest SpO2"] == ["23:10:10"]
    whole = Pages(HOUR, signals(3600, spo2=trend("SpO2", 3600, 95)))
    assert whole.tiles["AHI, rule 1A"].note == "Mild" and "AHI, valid signals" not in whole.tiles


@pytest.mark.parametrize("study_type", [StudyType.NIGHT, StudyType.HOME])
def test_a_leg_index_that_is_withheld_gives_its_cause(study_type):
    leg = sensor("Leg", Kind.EMG_LEG, np.zeros(3600, bool), "Leg holds no signal")
    scoring = replace(HOUR, detected=frozenset(Pass))
    pages = Pages(scoring, signals(3600, others=[leg]), StudyChoice(study_type))
    assert "Limb movements: n/a, since Leg holds no signal" in pages.text


def test_both_pressures_are_in_the_chart_and_the_table():
    pages = Pages(HOUR, signals(3600, pressure=trend("EPAP", 3600, 6), ipap=trend("IPAP", 3600, 12)))
    figures = next(table for table in pages.of(Table) if "Time,\nmin" in table.header).rows[0]
    assert figures[:3] == ["Bilevel 12/6 cmH2O", "60.0", "60.0"] and "8.0" in figures
    assert all(f">{words}<" in pages.of(Chart)[0].svg for words in ("IPAP", "CPAP, EPAP", "15"))


def test_events_accepted_at_once_are_disclosed_as_epochs_are():
    events = every(100, 8, 200, 15, T.OBSTRUCTIVE_APNEA, status=Status.ACCEPTED_RANGE)
    pages = Pages(night("N2*120", *events, status=Status.ACCEPTED_RANGE))
    assert "120 epochs, 120 accepted many at a time · 8 of 8 events, 8 accepted many at a time" in pages.blocks[1].text
    assert pages.rows["Epochs"] == ["120 of 120 reviewed (100%); 120 accepted many at a time"]
    assert pages.rows["Events"] == ["8 of 8 reviewed (100%); 8 accepted many at a time"]


def test_a_partly_scored_review_says_so():
    pages = Pages(night("N2*30 -*90"))
    assert pages.document.status == "Preliminary · Not signed · incomplete"
    assert "30 of 120 epochs, 90 not scored" in pages.blocks[1].text
    assert pages.rows["Epochs"] == ["30 of 120 reviewed (25%); 90 not scored"]


def test_the_closing_rules_are_true_for_the_study():
    def closing(**choice):
        return Pages(HOUR, choice=StudyChoice(**choice)).blocks[-1].text

    assert all(words in closing() for words in ("or an arousal", "The AHI is mild from 5", "per hour of sleep"))
    home = closing(type=StudyType.HOME)
    assert "arousal" not in home and "The REI is mild" in home and "per hour of monitoring time" in home
    child = closing(age_group=AgeGroup.CHILD)
    assert "The obstructive AHI is mild from 1, moderate from 5" in child and "2 baseline breaths" in child
