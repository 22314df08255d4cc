import re
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from sleepviewer.analysis.lab import Lab
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.core import AgeGroup, Event, EventType, Gap, Kind, Lights, Pass, Rules, Scoring, Study, StudyType
from sleepviewer.core.estimate import class_within
from sleepviewer.detection.one_sensor.index import IndexFit
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.details import review_summary
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.formats.scorings.writing import write_scoring
from sleepviewer.indices.figures import night_figures
from sleepviewer.indices.home import is_adequate
from sleepviewer.indices.time_off import TimeOff
from sleepviewer.report.night import write_report
from sleepviewer.sensors.signals import Sensor, Signals, Trend
from sleepviewer.simulation.night import write_simulated_night

SECONDS = np.arange(300 * 60)


def minutes(start, stop):
    return (60 * start <= SECONDS) & (60 * stop > SECONDS)


def event(kind, start_min, stop_min):
    return Event(60.0 * start_min, 60.0 * (stop_min - start_min), kind)


def home_scoring(events, lights=Lights(), rules=Rules()):  # noqa: B008
    study = Study(type=StudyType.HOME, type_chosen=True, age_group=AgeGroup.ADULT, rules=rules, lights=lights)
    return Scoring(events=tuple(events), completed=frozenset({Pass.BREATHING})).with_study(study)


def five_hours(needed_h=4):
    """Each cause overlaps the one before it."""
    events = [
        event(EventType.AWAKE, 5, 20),
        event(EventType.OBSTRUCTIVE_APNEA, 12, 12.5),
        event(EventType.UPRIGHT, 18, 18),
        event(EventType.BAD_SIGNAL, 24, 28),
        event(EventType.SUPINE, 25, 25),
        *(event(EventType.OBSTRUCTIVE_APNEA, start, start + 0.5) for start in range(100, 120)),
    ]
    flow = Sensor("Flow", Kind.FLOW_PRESSURE, lambda: (~minutes(27, 48), ""))
    spo2 = Trend("SpO2", "%", np.where(minutes(40, 58), np.nan, 96.0))
    signals = Signals(len(SECONDS), (flow,), spo2, gaps=(Gap(60 * 298, 120),))
    return night_figures(home_scoring(events, Lights(600), Rules(adequate_home_test_h=needed_h)), signals)


def test_each_minute_is_taken_off_once_and_the_rest_is_monitoring_time():
    figures = five_hours()
    assert [figures[cause.key].value for cause in TimeOff] == [10, 2, 10, 5, 3, 20, 10]
    assert (figures["recording_min"].value, figures["monitoring_min"].value) == (300, 240)
    assert figures["rei"].value == figures["rei_supine"].value == 5


def test_a_sensor_s_quality_is_its_share_of_the_trimmed_recording():
    figures = five_hours()
    assert figures["quality_flow_pressure_pct"].value == pytest.approx(100 * (288 - 24) / 288)
    assert figures["quality_spo2_pct"].value == pytest.approx(100 * (288 - 22) / 288)


def test_four_hours_are_adequate_unless_the_lab_asks_for_more():
    assert is_adequate(five_hours()) is True
    assert is_adequate(five_hours(4.1)) is False


def test_oximetry_alone_is_inadequate_and_a_scoring_alone_cannot_tell():
    scoring = home_scoring([], Lights(0, len(SECONDS)))
    oximetry = Signals(len(SECONDS), spo2=Trend("SpO2", "%", np.full(len(SECONDS), 96.0)))
    assert is_adequate(night_figures(scoring, oximetry)) is False
    assert is_adequate(night_figures(scoring)) is None
    assert [night_figures(scoring, oximetry)[key].value for key in ("off_flow_min", "off_upright_min")] == [None, None]


def test_the_interval_lies_around_the_root_and_a_class_must_hold_all_of_it():
    fit = IndexFit(0.5, -1, 2)
    assert (fit.per_hour(10, 32), fit.per_hour(20, 32)) == (16, 20)
    assert (fit.interval(16), fit.interval(0)) == ((9, 36), (0, 4))
    assert [class_within(each) for each in [(9, 36), (0, 4), (0, 5), (30, 60)]] == [None, "normal", None, "severe"]


@pytest.fixture
def simulated(tmp_path):
    truth = write_simulated_night(tmp_path / "home.edf", hours=0.3, ahi=30, channels=("Nasal Pressure", "SpO2"))
    return open_recording(tmp_path / "home.edf"), truth


@pytest.mark.parametrize("ending", [".edf", ".events.csv", ".annot", ".xml", ".tsv"])
def test_marks_survive_export(simulated, tmp_path, ending):
    marks = [Event(61.0, 47.0, EventType.AWAKE), Event(200.0, 13.0, EventType.BAD_SIGNAL)]
    scoring = replace(
        NightAnalysis(simulated[0], Lab(Rules())).unscored(), events=tuple(marks), study_type=StudyType.HOME
    )
    write_scoring(scoring, tmp_path / f"out{ending}", simulated[0])
    read = read_scoring(tmp_path / f"out{ending}", simulated[0]).events
    assert [(one.onset_s, one.duration_s, one.type, one.channel) for one in read] == [
        structs.astuple(mark)[:4] for mark in marks
    ]
    assert "epoch" not in review_summary(scoring)


@pytest.mark.parametrize("is_scored", [False, True])
def test_the_report_has_no_word_of_sleep_staging_even_where_the_scoring_has(simulated, tmp_path, is_scored):
    recording, truth = simulated
    analysis = NightAnalysis(recording, Lab(Rules()))
    scoring = replace(truth if is_scored else analysis.unscored(), study_type=StudyType.HOME, type_chosen=True)
    write_report(scoring, analysis, tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text("utf-8")
    assert not re.findall(r"(?i)arousal|stag(?:e|ing)|hypnogram|epoch|\bAHI\b|\bEEG\b", page)
    for words in ("Inadequate test", "does not rule out", "Marked awake", "Nasal Pressure", "Sleepviewer simulator"):
        assert words in page


def test_stage_refuses_a_home_test(simulated, tmp_path, run):
    code, _, error = run("stage", simulated[0].path, "-o", tmp_path / "out.csv", "--study", "home")
    assert code and "a home test has no stages" in error
