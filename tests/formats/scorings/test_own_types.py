"""A lab's own event types in exports."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sleepviewer.core import Event, EventType, Lights, Scoring, SleepviewerError, Stage, Status
from sleepviewer.detection.merging import rivals
from sleepviewer.formats.scorings.answers import Answers
from sleepviewer.formats.scorings.own_types import checked_name
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.formats.scorings.writing import write_scoring

ENDINGS = (".edf", ".annot", ".xml", ".tsv", ".events.csv")
STANDARD_NAMES = ("Apnea", "obstructive apnoea", "Lights off", "Sleep stage W", "REM", "Comment", "Lab event")
AWKWARD_NAMES = (
    *(
        "Mask leak",
        "mask_leak",
        "a, b; c",
        '"Loud" snort',
        "<b>x</b> & y",
        "a@@C4",
        "=1+A1",
        "'=1+A1",
        "a|Apnea",
        "n/a",
    ),
    *(
        "… more",
        "Scoring summary: x",
        "Recording Start Time",
        "Stage",
        "M",
        "L",
        "Epoch",
        "5%41 x",
        "␊x␡",
        "睡眠",
        "#x",
    ),
    *("Lab event: Apnea", "Leak with arousal", "x with y", "Hypopnea with leak"),
)


def own(name, onset_s=10):
    return Event(onset_s, 12.5, EventType.OWN, "Flow", Status.SCORED, "a note", own_type=name)


def assert_comes_back(names, path):
    events = [own(name, 30 * place) for place, name in enumerate(names)]
    events += [Event(5, 0, EventType.COMMENT, text=name) for name in names]
    scoring = Scoring((Stage.N2,) * 2, (Status.SCORED,) * 2, tuple(sorted(events, key=lambda event: event.onset_s)))
    write_scoring(scoring, path)
    back = read_scoring(path)
    assert (set(back.events), back.lights, back.notices) == (set(events), Lights(), ())
    assert back.stages == (() if path.name.endswith(".events.csv") else scoring.stages)


@pytest.mark.parametrize("ending", ENDINGS)
def test_awkward_names_stay_the_labs_own(tmp_path, ending):
    assert_comes_back((*AWKWARD_NAMES, *STANDARD_NAMES), tmp_path / f"night{ending}")


names = st.text(
    st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(" @|,\"'<=_%"), min_size=1, max_size=12
)


@pytest.mark.parametrize("ending", ENDINGS)
@settings(max_examples=40)
@given(
    st.lists(
        names.map(str.strip).filter(bool) | st.sampled_from(AWKWARD_NAMES + STANDARD_NAMES), min_size=1, max_size=3
    )
)
def test_any_name_comes_back(tmp_path_factory, ending, some_names):
    assert_comes_back(some_names, tmp_path_factory.getbasetemp() / f"own{ending}")


@pytest.mark.parametrize("ending", ENDINGS)
def test_other_programs_see_the_name(tmp_path, ending):
    write_scoring(Scoring(events=(own("Mask leak"),)), tmp_path / f"night{ending}")
    written = {".annot": b"\nMask_leak\t", ".xml": b">Mask leak|", ".tsv": b"\tMask leak\t", ".edf": b"\x14Mask leak@@"}
    assert written.get(ending, b",Mask leak,") in (tmp_path / f"night{ending}").read_bytes()


def test_a_table_without_its_json_file_makes_no_apnea_of_one(tmp_path):
    write_scoring(Scoring(events=(own("Apnea"),)), tmp_path / "night.tsv")
    (tmp_path / "night.json").unlink()
    assert [event.type for event in read_scoring(tmp_path / "night.tsv").events] == [EventType.COMMENT]


@pytest.mark.parametrize("name", [*STANDARD_NAMES, "12", "x" * 41, "a\x00b"])
def test_a_name_that_means_something_else_is_refused(name):
    with pytest.raises(SleepviewerError):
        checked_name(name)


def test_only_events_of_one_name_are_rivals():
    assert rivals([own("Leak"), own("Talking")], [own("Talking", 12)]) == {1: own("Talking", 12)}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_lab_may_keep_its_own_type_for_a_wave(tmp_path, ending):
    assert Answers(["SP=Lab event: Spindle"]).to("SP").own_type == "Spindle"
    assert_comes_back([checked_name("Spindle"), checked_name("K-complex")], tmp_path / f"night{ending}")
