"""The rules of the MSLT and the MWT, on hypnograms whose answers can be worked out by hand."""

from dataclasses import replace

import pytest

from sleepviewer.analysis.lab import StudyChoice
from sleepviewer.core import Lights, Rules, Status, StudyType
from sleepviewer.core.night_before import NightBefore
from sleepviewer.indices.checks import sign_off_checks
from sleepviewer.indices.naps import landmarks, naps_of
from sleepviewer.indices.sleep import epoch_codes
from tests.indices.nights import night, signals
from tests.report.pages import Pages, results_of

MSLT, MWT = StudyType.MSLT, StudyType.MWT
APART = 240  # epochs


def day(*naps, study_type=MSLT, status=Status.SCORED, **fields):
    """Naps two hours apart, each with its lights."""
    counts = [len(night(nap).stages) for nap in naps]
    text = " ".join(f"{nap} -*{APART - count}" for nap, count in zip(naps, counts, strict=True))
    periods = [Lights(place * APART * 30, (place * APART + count) * 30) for place, count in enumerate(counts)]
    scoring = replace(night(text, status=status, **fields), lights=Lights.from_periods(periods))
    return results_of(scoring, choice=StudyChoice(study_type))


def checks(results):
    return [check.text for check in sign_off_checks(results.scoring)]


@pytest.mark.parametrize(
    ("nap", "latency_min", "rem_latency_min", "soremps"),
    [
        ("W*40", 20, None, 0),
        ("W*39 N1*30", 19.5, None, 0),
        ("W*40 N1*2 R*4", 20, None, 0),
        ("W*44 N1*2 R*4", 20, None, 0),
        ("W*6 N1*1 W*8 N2*20 R*1", 3, 14.5, 1),
        ("W*6 N2*30 R*2", 3, 15, 0),
        ("W*6 N2*32 R*2", 3, 16, 0),
        ("R*30", 0, 0, 1),
    ],
)
def test_one_nap(nap, latency_min, rem_latency_min, soremps):
    fields = day(nap).fields()
    keys = ("nap_count", "mean_sleep_latency_min", "nap1_rem_latency_min", "soremp_count")
    assert [fields[key] for key in keys] == [1, latency_min, rem_latency_min, soremps]


def test_a_file_without_lights_marks_is_one_nap():
    fields = results_of(night("W*8 N1*2 N2*10 R*20"), choice=StudyChoice(MSLT)).fields()
    assert (fields["nap_count"], fields["mean_sleep_latency_min"], fields["soremp_count"]) == (1, 4, 1)


def test_the_lab_sets_the_limits():
    fields = day("W*50", "W*4 N2*32 R*2", rules=Rules(mslt_nap_min=25, soremp_within_min=17)).fields()
    assert (fields["mean_sleep_latency_min"], fields["soremp_count"]) == (13.5, 1)


@pytest.mark.parametrize(
    ("trial", "latency_min", "due_min"),
    [
        ("W*80", 40, 40),
        ("W*82 N2*2", 40, 40),
        ("W*20 N1*3 W*5", 10, 11.5),
        ("W*20 N1*2 W*58", 10, 40),
        ("W*20 N1*2 W*8 N1*1 N2*1", 10, 16),
        ("W*50 R*1", 25, 25.5),
    ],
)
def test_a_trial_ends_with_three_n1_or_other_sleep_or_after_40_minutes(trial, latency_min, due_min):
    results = day(trial, study_type=MWT)
    (nap,) = naps_of(results.timeline.epoch_codes, results.study)
    assert (nap.latency_min, nap.due_end_s / 60, nap.missing_min) == (latency_min, due_min, 0)


def test_an_mwt_speaks_of_trials_and_counts_no_soremp():
    results = day("W*80", "W*20 R*1", "W*20 N1*2 W*8", study_type=MWT)
    assert (results.fields()["mean_sleep_latency_min"], results.fields()["soremp_count"]) == (20, None)
    assert checks(results) == ["The test needs at least 4 trials, and has 3", "Trial 3 ended 25.0 min too early"]
    pages = Pages(results.scoring)
    words = " ".join([pages.text, *map(str, pages.tiles.values()), *pages.rows]).lower()
    assert "trial" in words
    assert "soremp" not in words and "nap" not in words


def test_checks_and_caveats_name_what_departs_from_the_protocol():
    results = day("W*30", "W*4 N2*20", "W*42 N2*4", "W*2 U*2 N2*30", "W*4 N2*29 R*1")
    departures = [
        "Nap 1 ended 5.0 min too early, and still counts as 20 min",
        "Nap 2 ended 5.0 min too early, so a SOREMP may have been missed",
        "Nap 3 has sleep only after 20 min, and counts as one without sleep",
        "Nap 4 has unscorable epochs that may hide its sleep onset",
    ]
    assert checks(results) == departures
    assert {f"{text}." for text in departures} <= set(results.figures.caveats)


def test_the_deciding_epochs_of_each_nap_must_be_looked_at():
    results = day("W*4 N2*10 R*20", "W*40", "N1*30", "W*40", status=Status.ACCEPTED_RANGE)
    naps = naps_of(epoch_codes(results.scoring.stages), results.study)
    assert [epoch for nap in naps for _, epoch in landmarks(nap)] == [4, 3, 14, 480]
    named = ("1: sleep onset", "1: the epoch before sleep onset", "1: the first R epoch", "3: sleep onset")
    assert checks(results) == [f"Nap {name} is only accepted with a range" for name in named]


def test_no_pass_of_events_is_asked_for():
    scoring = day(*["W*40"] * 4).scoring
    assert sign_off_checks(scoring, signals(4 * APART * 30)) == []


@pytest.mark.parametrize(("rem_latency_min", "total", "verdict"), [(9, 2, "is met"), (16, 1, "is not met")])
def test_the_night_before_may_give_one_soremp(rem_latency_min, total, verdict):
    naps = ("W*4 N2*10 R*20", "W*40", "W*10 N2*30", "W*10 N2*30")
    results = day(*naps, night_before=NightBefore(420, rem_latency_min, is_signed=True))
    keys = ("mean_sleep_latency_min", "soremp_count", "night_before_soremp_count", "soremp_total_count")
    assert [results.fields()[key] for key in keys] == [8, 1, total - 1, total]
    assert verdict in Pages(results.scoring).text
