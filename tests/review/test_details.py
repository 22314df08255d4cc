"""Typed details: how they are read, shared, and used by the commands."""

import datetime as dt
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleepviewer import open_recording, open_review
from sleepviewer.core import SILENT, AgeGroup, ModelError, Patient, ReviewError
from sleepviewer.core.details import DETAIL_LABELS, DetailChange, StudyDetails, details_of, merged_changes
from sleepviewer.formats.scorings.belonging import conflict_between
from sleepviewer.formats.scorings.options import NO_CHOICES
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.review import edits
from sleepviewer.review.detail_log import log_with_details
from sleepviewer.review.details import new_changes
from sleepviewer.review.review import Review
from sleepviewer.review.typed_values import field_text, spelled_date, typed_value, value_text
from sleepviewer.training.lab.nights import scored_nights
from sleepviewer.training.lab.people import person_numbers
from tests.recordings import noise_signals, write_edf
from tests.review.test_nap_days import score, write, write_night
from tests.studies import signed_study, small_study

CHILD, INFANT, ADULT = dt.date(2018, 5, 6), dt.date(2024, 1, 2), dt.date(1961, 4, 23)
NOON = dt.datetime(2024, 3, 15, 12, tzinfo=dt.UTC)


def type_as(scorer, path, **details):
    with open_review(path, scorer) as review:
        review.set_details(**details)
    return path


@pytest.fixture
def reported(run, tmp_path):
    def fields(*arguments):
        assert run("report", *arguments, "-o", tmp_path / "report.json")[0] == 0
        return json.loads((tmp_path / "report.json").read_text())

    return fields


@pytest.mark.parametrize(
    ("field", "texts", "value"),
    [
        ("birth_date", "23.4.1961|23/04/1961|4/23/1961|23-APR-1961|April 23rd, 1961|19610423|23041961", ADULT),
        ("birth_date", "3.2.1961|3. Feb. 1961|3 février 1961|1961/2/3", dt.date(1961, 2, 3)),
        ("height_cm", "178|178 cm|178\xa0cm|1,78|1.78 m|1m78", 178),
        ("height_cm", "5'10\"|5 ft 10 in|5’ 10|5\u203210\u2033|5 feet 10 inches|70 in", 177.8),
        ("weight_kg", "82,5|82.5 KG|82.5\u202fkgs|181.9 lb|82500 g", 82.5),
        ("epworth_score", "0|0/24", 0),
        ("weight_kg", " ", None),
    ],
)
def test_values_are_read_as_labs_type_them(field, texts, value):
    assert {typed_value(field, text) for text in texts.split("|")} == {value}


@pytest.mark.parametrize(
    ("field", "text", "message"),
    [
        ("birth_date", "3/4/1961", "4 March 1961 or 3 April 1961"),
        ("birth_date", "03041961", "could be"),
        ("birth_date", "3 jui 1961", "June 1961 or 3 July"),
        ("birth_date", "23.4.61", "four digits"),
        ("birth_date", "30.2.1961", "not a date"),
        ("height_cm", "5.10", "not a height"),
        ("height_cm", "70", "70 in or 70 cm"),
        ("weight_kg", "nan", "not a weight"),
        ("epworth_score", "25", "0 to 24"),
        ("medication", "x" * 4001, "too many"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_ambiguous_or_wrong_is_refused(field, text, message):
    with pytest.raises(ReviewError, match=message):
        typed_value(field, text)


@pytest.mark.parametrize("height_cm", [39.9, 40, 70.5, 90, 90.1, 178])
def test_a_height_reads_back_as_it_is_shown(height_cm):
    assert typed_value("height_cm", field_text("height_cm", height_cm)) == height_cm


@given(st.dates(dt.date(1900, 1, 1), dt.date(2100, 1, 1)))
def test_a_date_reads_back_as_it_is_shown_and_never_as_another(date):
    assert typed_value("birth_date", value_text(date)) == typed_value("birth_date", spelled_date(date)) == date
    if date.day > 12 or date.day == date.month:
        assert typed_value("birth_date", f"{date:%m/%d/%Y}") == date
    else:
        with pytest.raises(ReviewError):
            typed_value("birth_date", f"{date:%m/%d/%Y}")


@given(
    st.sampled_from(["birth_date", "height_cm", "weight_kg", "epworth_score"]),
    st.text("0129 .,/-'\"mag²٣", max_size=10),
)
def test_any_text_is_refused_or_gives_a_value_that_can_be_kept(field, text):
    try:
        value = typed_value(field, text)
    except ReviewError:
        return
    assert getattr(details_of(Patient(), new_changes(Patient(), (), {field: value}, "ab", NOON)), field) == value


@given(st.lists(st.tuples(st.integers(-3, 3), st.text(max_size=3), st.booleans()), min_size=1))
def test_the_last_typed_stands_whatever_the_clocks_and_the_order_of_merging(steps):
    header, reviews = Patient("Header"), {True: (), False: ()}
    for hours_off, name, which in steps:
        history = merged_changes(*reviews.values())
        now = NOON + dt.timedelta(hours=hours_off)
        reviews[which] = merged_changes(history, new_changes(header, history, {"name": name}, str(which), now))
    merged = merged_changes(reviews[True], reviews[False])
    assert merged == merged_changes(reviews[False], reviews[True], merged)
    assert details_of(header, merged).name == name


def test_every_detail_has_a_label_and_a_tie_is_broken_alike_everywhere():
    assert set(DETAIL_LABELS) == set(StudyDetails.__struct_fields__)
    one, other = (DetailChange(NOON, "ab", "name", name) for name in "xy")
    assert merged_changes([one], [other]) == merged_changes([other], [one])


@pytest.mark.parametrize(
    "typed", [{"age": 3}, {"epworth_score": 25}, {"sex": "woman"}, {"name": "\ud800"}, {"birth_date": "2999-01-01"}]
)
def test_a_bad_detail_changes_nothing(review, typed):
    with pytest.raises(ReviewError):
        review.set_details(referrer="Dr X", **typed)
    assert not review.details.referrer


def test_details_are_shared_and_logged_and_the_recording_stays(night):
    before = night.read_bytes()
    type_as("ab", night, name="Ann", weight_kg=80)
    type_as("cd", night, name="Anne\n|^<")
    with open_review(night, "ab") as review:
        assert (review.details.name, review.details.weight_kg) == ("Anne\n|^<", 80)
        last = log_with_details(review.document())[-1]
        assert (last.scorer, last.text) == ("cd", "Name: “Anne\n|^<”, was “Ann”")
        type_as("cd", night, identifier="7")
        review.sign()
        assert review.figures()["patient_id"] == "7" and night.read_bytes() == before
    with Review(review.recording, "ef", blind=True) as blind:
        assert blind.details.name and not log_with_details(blind.document())


def test_a_signed_review_keeps_its_own_and_says_so_until_it_is_amended(tmp_path, reported, run):
    night = signed_study(tmp_path / "night.edf", details={"name": "Ann"})
    run("export", night, "-o", export := tmp_path / "scoring.edf")
    assert "corrected" not in reported(night)["notices"]
    type_as("cd", night, name="Anne")
    for fields in (reported(night), reported(night, "--scoring", export)):
        assert fields["patient_name"] == "Ann" and fields["notices"].count("(Name; by cd") == 1
    with open_review(night, "ab") as review:
        assert "(Name; by cd" in review.figures()["notices"]
        review.amend("The name")
        assert review.details.name == "Anne" and not review.later_corrections


def test_the_rules_follow_the_birth_date_unless_they_were_chosen_and_survive_undo(review):
    review.apply(edits.set_entries(review, "Notes", notes="x"))
    review.set_details(birth_date=CHILD)
    review.undo()
    review.reload()
    assert review.study.is_child
    review.apply(edits.set_study(review, "Adult", age_group=AgeGroup.ADULT))
    review.set_details(birth_date=CHILD.replace(day=7))
    review.reload()
    assert not review.study.is_child


def test_rules_that_change_at_the_moment_of_signing_are_not_signed_unseen(review, night):
    type_as("cd", night, birth_date=CHILD)
    with pytest.raises(ReviewError, match="child rules hold now"):
        review.sign()
    review.sign()
    assert review.figures()["rules"] == "child"


def test_the_commands_go_by_a_typed_birth_date(tmp_path, run, reported):
    night, export = small_study(tmp_path / "night.edf"), tmp_path / "earlier.edf"
    with open_review(night, "ab") as review:
        score(review, "N2*20")
    run("export", night, "-o", export)
    type_as("cd", night, birth_date=CHILD)
    assert reported(night)["rules"] == reported(night, "--scoring", export)["rules"] == "child"
    assert reported(night, "--scoring", export, "--rules", "adult")["rules"] == "adult"
    type_as("cd", night, birth_date=INFANT)
    status, _, error = run("stage", night, "-o", tmp_path / "stages.csv")
    assert status and "infant" in error
    assert run("detect", night, "-o", tmp_path / "found.edf")[0] == 0
    assert read_scoring(tmp_path / "found.edf").age_group == "child"
    with open_review(night, "ab") as review, pytest.raises(ModelError, match="infant"):
        review.auto_stage()


def test_an_unscored_home_test_has_its_details(tmp_path, reported):
    night = type_as("ab", small_study(tmp_path / "night.edf"), name="Ann")
    assert reported(night, "--study", "home")["patient_name"] == "Ann"


def test_a_typed_id_links_the_night_before_and_groups_people(tmp_path):
    night = write_night(tmp_path / "night.edf", patient={"code": "A7"})
    with open_review(write(tmp_path / "day.edf", patient={"code": "B8"}), "ab", "mslt") as day:
        score(day, "W*4 N2*10 R*26")
        day.set_details(identifier="4711")
        assert day.figures()["night_before_tst_min"] is None
        type_as("cd", night, identifier="4711")
        assert day.figures()["night_before_tst_min"] == 110
    nights, _ = scored_nights(tmp_path, NO_CHOICES, SILENT)
    assert person_numbers([each.name for each in nights], [each.recording.patient for each in nights]) == [0, 0]


@pytest.mark.parametrize("header", ["P1 X X Wrong_Name", "Wrong Name"])
@pytest.mark.parametrize("ending", [".edf", ".xml", ".annot", ".events.csv"])
def test_exports_hold_no_typed_detail_and_still_belong_to_their_recording(tmp_path, run, header, ending):
    night = small_study(tmp_path / "night.edf")
    content = night.read_bytes()
    night.write_bytes(content[:8] + header.ljust(80).encode() + content[88:])
    signed_study(night, details={"name": "Zofia Kwiat", "identifier": "990077", "birth_date": ADULT})
    export = tmp_path / f"night_ab{ending}"
    assert run("export", tmp_path / "night.edf.ab.review.json", "-o", export)[0] == 0
    assert not any(word in export.read_bytes() for word in (b"Kwiat", b"990077"))
    scoring = read_scoring(export, open_recording(night))
    with open_review(night, "ab") as review:
        assert scoring.events and not conflict_between(review.scoring(), scoring)


def test_a_coded_copy_has_no_typed_name_or_text(tmp_path, run):
    (tmp_path / "lab").mkdir()
    labels = ["EEG C4-M1", "Flow Core", "Thorax Light"]  # both are words that a label may keep
    night = write_edf(tmp_path / "lab/night.edf", noise_signals(600, labels))
    signed_study(night, details={"name": "Zofia Core", "birth_date": CHILD, "indication": "Qzsecret"})
    with open_review(night, "ab") as review:
        review.return_to_scorer("Dr Light", "Qzsecret")
        review.sign()
        review.countersign("Dr Light", "Qzsecret")
    assert run("export", night, "-o", tmp_path / "lab/night_ab.edf")[0] == 0
    assert run("deidentify", tmp_path / "lab", "-o", tmp_path / "out")[0] == 0
    copies = sorted((tmp_path / "out").iterdir())
    content = b"".join(path.read_bytes() for path in copies)
    assert len(copies) == 2 and not [
        word for word in (b"Zofia", b"Core", b"Dr L", b"x Light", b"Qzs", b"2018") if word in content
    ]
    assert content.count(b"aged_under_13") == 2 and "Zofia Core" in (tmp_path / "out-key.csv").read_text()
