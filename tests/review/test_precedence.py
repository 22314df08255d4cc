"""The report, the worklist and the patient's later studies go by the same review."""

import pytest

from sleepviewer import open_recording, open_review
from sleepviewer.core import ReviewError, Stage
from sleepviewer.report.records.observations import INCOMPLETE, night_observations
from sleepviewer.review.listing.columns import COLUMNS, ListedStudy
from sleepviewer.review.listing.earlier import earlier_studies
from sleepviewer.review.listing.scanning import list_studies
from sleepviewer.review.review import Review
from sleepviewer.review.sources import load_scoring
from tests.studies import score_and_sign, signed_study, small_study


def listed(path):
    (entry,) = (each for each in list_studies(path.parent) if each.file == path.name)
    return ListedStudy(entry, "ef")


def test_a_blind_exercise_does_not_stand_in_for_the_clinical_review(tmp_path):
    path = signed_study(tmp_path / "a.edf", 1, year=2020)
    with Review(open_recording(path), "cd", blind=True) as exercise:
        score_and_sign(exercise, 7)
    assert (load_scoring(path).scorer, listed(path).fields()["scorer"], listed(path).fields()["index"]) == (
        "ab",
        "ab",
        6,
    )
    later = small_study(tmp_path / "b.edf", seed=1)
    with open_review(later, "ab") as review:
        assert [study.values["ahi"] for study in earlier_studies(review.scoring(), later)] == [6]
    with open_review(path, "ab") as review:
        review.amend("A slip")
    assert (load_scoring(path).scorer, listed(path).entry.state, listed(path).index) == ("ab", "in review", None)


def test_another_scorers_review_that_replaces_a_final_one_is_a_correction(tmp_path):
    path = signed_study(tmp_path / "a.edf")
    with open_review(path, "ab") as review:
        review.countersign("Dr Read", "Mild.")
        review.return_to_scorer("Dr Read", "Somebody else should score it")
    with open_review(path, "cd") as review:
        score_and_sign(review, 7)
        review.countersign("Dr Read", "Severe.")
    assert (load_scoring(path).scorer, load_scoring(path).result_status) == ("cd", "corrected")


def test_an_index_of_half_a_night_says_so_wherever_it_stands_alone(tmp_path):
    path = small_study(tmp_path / "a.edf")
    with open_review(path, "ab") as review:
        score_and_sign(review, 2, (Stage.N2,) * 6)
        ahi = next(
            each for each in night_observations(review.analysis.results(review.scoring())) if each.number == "40.0"
        )
    assert ahi.note == INCOMPLETE
    assert (
        COLUMNS["index"].text(listed(path)) == "AHI 40.0 /h, incomplete" and listed(path).fields()["index_incomplete"]
    )


def test_a_review_that_was_returned_elsewhere_is_not_current(tmp_path):
    path = signed_study(tmp_path / "a.edf")
    with open_review(path, "ab") as here, open_review(path, "ab") as there:
        here.require_current()
        there.return_to_scorer("Dr Read", "Look again")
        there.require_current()
        with pytest.raises(ReviewError, match="open it again"):
            here.require_current()


@pytest.mark.parametrize(
    ("physician", "text"),
    [
        ("Dr Read", None),
        ("Dr Read", "\ud800"),
        ("Dr Read", "\0"),
        ("Dr Read", "x" * 10**6),
        ("\0", "x"),
        ("D" * 999, "x"),
    ],
    ids=range(6),
)
def test_what_no_report_could_print_is_refused_in_words(tmp_path, physician, text):
    with open_review(signed_study(tmp_path / "a.edf"), "ab") as review:
        for step in (review.countersign, review.return_to_scorer):
            with pytest.raises(ReviewError):
                step(physician, text)
        assert review.signed and not review.countersignature
