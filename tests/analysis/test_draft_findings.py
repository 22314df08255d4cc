"""The draft of the findings says what the figures say, and nothing else."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from sleepviewer.analysis.draft_findings import draft_findings
from sleepviewer.analysis.lab import StudyChoice
from sleepviewer.core import AgeGroup, Event, EventType, Pass, Status, StudyType
from sleepviewer.core.night_before import NightBefore
from sleepviewer.indices.figures import night_figures
from sleepviewer.viewing.figure_places import figures_to_read, places_of
from tests.indices.nights import every, night, oximeter, signals
from tests.indices.test_naps import MWT, day
from tests.report.pages import results_of

MEASURED = re.compile(r"(?<!above )\b\d+(?:\.\d+)? (?:/h|min|%|bpm|mmHg)")
DIAGNOSES = re.compile(r"syndrome|disorder|narcolepsy|insomnia|sleep apnea(?! test)|consistent with|suggests", re.I)


def figures_of(text, events=(), *, study_type=StudyType.NIGHT, age_group=AgeGroup.ADULT, lost=(0, 0), **fields):
    scoring = night(text, *events, completed=frozenset(Pass), **fields)
    scoring = results_of(scoring, choice=StudyChoice(study_type, age_group)).scoring
    length_s = 30 * len(scoring.stages)
    return night_figures(scoring, signals(length_s, flow_lost=lost, spo2=oximeter(length_s, (700, 760, 88))))


APNEAS = every(180, 20, 660, 15, EventType.OBSTRUCTIVE_APNEA)
NIGHT = "W*20 N2*100 R*20"


def test_a_night_has_its_figures_and_its_class():
    text = draft_findings(figures_of(NIGHT, APNEAS))
    assert "The total sleep time was 60.0 min, the sleep efficiency 85.7 %" in text
    assert "The AHI (1A) was 20.0 /h. By the AHI (1A), the class is moderate." in text
    assert "the lowest SpO2 88.0 %" in text and "provisional" not in text and "incomplete" not in text


def test_what_is_withheld_missing_provisional_or_incomplete_is_said_to_be():
    text = draft_findings(figures_of(NIGHT, APNEAS, lost=(600, 3000)))
    assert "The severity class is withheld, since under half" in text and "the class is" not in text
    text = draft_findings(figures_of("W*20 N2*50 -*5 N2*45", APNEAS[:5], status=Status.SUGGESTED))
    assert "The REM latency is n/a (there is no R)." in text and "The scoring is incomplete" in text
    assert "total sleep time was 47.5 min (provisional)" in text


def test_each_period_and_each_setting_has_its_own_index():
    notes = [Event(2400, 0, EventType.COMMENT, text="CPAP 6"), Event(3300, 0, EventType.COMMENT, text="CPAP 8")]
    text = draft_findings(figures_of(NIGHT, [*APNEAS[:10], *notes], treatment_start_s=2400))
    diagnostic, treatment = text.split("Treatment period:")
    assert "Split night" in text and "AHI (1A) was 20.0 /h" in diagnostic and "AHI (1A) was 0.0 /h" in treatment
    assert re.search(r"CPAP 8.*: AHI 0.0 /h in 15.0 min", treatment)


def test_a_home_test_has_an_rei_and_a_child_an_obstructive_index():
    text = draft_findings(figures_of("-*140", APNEAS, study_type=StudyType.HOME))
    assert "The REI (1A) was" in text and "Inadequate test" in text and "total sleep time" not in text
    assert "By the obstructive AHI, the class is severe" in draft_findings(
        figures_of(NIGHT, APNEAS, age_group=AgeGroup.CHILD)
    )


def test_naps_have_their_latencies():
    before = {"night_before": NightBefore(400, None, True, False), "night_before_chosen": True}
    figures = day("W*6 N2*10 R*4", "W*44 N1*2", **before).figures
    text = draft_findings(figures)
    assert "The mean sleep latency was 11.5 min and the number of SOREMPs 1." in text
    assert "Nap 1: sleep latency 3.0 min, REM latency 5.0 min. Nap 2: no sleep in the time allowed" in text
    assert "The night before: The total sleep time was 400.0 min" in text
    assert [place.onset_s for place in places_of(figures["soremp_count"], figures, ())] == [480]
    text = draft_findings(day("W*80", "W*2 -*3 W*9", study_type=MWT).figures)
    assert "The mean sleep latency is n/a" in text and "SOREMP" not in text


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(st.sampled_from(["W", "N1", "N2", "N3", "R", "U", "-"]), st.integers(10, 40)), min_size=3, max_size=6
    ),
    st.integers(0, 20),
    st.sampled_from(StudyType),
    st.sampled_from(AgeGroup),
    st.sampled_from([Status.SCORED, Status.SUGGESTED]),
)
def test_every_measurement_is_a_figure_with_its_mark_and_leads_into_the_night(
    runs, count, study_type, age_group, status
):
    stages = " ".join(f"{stage}*{length}" for stage, length in runs)
    figures = figures_of(stages, APNEAS[:count], study_type=study_type, age_group=age_group, status=status)
    text = draft_findings(structs.replace(figures, caveats=()))
    assert not DIAGNOSES.search(text) and "None" not in text
    for reason in {figure.denominator for figure in figures} | {figures.night.why_no_severity}:
        text = text.replace(reason, "") if MEASURED.search(reason) else text
    for found in MEASURED.finditer(text):
        is_marked = text[found.end() :].startswith(" (provisional)")
        assert (found[0], is_marked) in {(figure.text, figure.provisional) for figure in figures}
    assert bool(figures.night.severity and not study_type.has_naps) == ("the class is" in text)
    hypnogram = night(stages).stages
    for figure in figures_to_read(figures):
        assert all(0 <= place.onset_s < 30 * len(hypnogram) for place in places_of(figure, figures, hypnogram))
