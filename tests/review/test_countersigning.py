"""From a scorer's signature to a final study, with more than one program at it."""

import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sleepviewer import open_recording, open_review
from sleepviewer.core import ReviewError
from sleepviewer.core.interpretation import Interpretation
from sleepviewer.review import store
from sleepviewer.review.drafts import Draft, load_draft, save_draft
from sleepviewer.review.review import Review
from sleepviewer.review.saved import other_signer, saved_scorings
from tests.recordings import set_header

TEXT = "One | two ^ <b>\nthree"


def as_physician(night):
    return Review(open_recording(night), "ab", as_guest=True)


def saved(night):
    return saved_scorings(open_recording(night))[0]


def test_countersigning_follows_signing_and_an_amendment_lifts_both(review, night):
    with pytest.raises(ReviewError, match="not signed"):
        review.countersign("Dr Cd", TEXT)
    review.sign()
    for name, text in (("Dr Cd", " "), (" ", TEXT)):
        with pytest.raises(ReviewError):
            review.countersign(name, text)
    review.countersign("Dr Cd", TEXT)
    fields = review.figures()
    assert [fields[key] for key in ("signed_by", "interpreted_by", "interpretation")] == ["ab", "Dr Cd", TEXT]
    assert saved(night).result_status == "final"
    with pytest.raises(ReviewError):
        review.countersign("Dr Ef", TEXT)
    review.amend("A slip")
    assert not saved(night).signature and not saved(night).countersignature
    review.sign()
    assert saved(night).result_status == "preliminary"
    with open_review(night, "ab") as reopened:
        reopened.countersign("Dr Ef", TEXT)
    assert saved(night).result_status == "corrected"


def test_nobody_countersigns_another_scoring_than_they_opened(review, night):
    review.sign()
    physician = as_physician(night)
    review.amend("A slip")
    review.set_stage(0, "R")
    with pytest.raises(ReviewError, match="open it again"):
        physician.countersign("Dr Cd", TEXT)
    review.sign()
    with pytest.raises(ReviewError, match="open it again"):
        physician.countersign("Dr Cd", TEXT)
    assert not physician.countersignature and not saved(night).countersignatures
    physician.reload()
    physician.countersign("Dr Cd", TEXT)
    with pytest.raises(ReviewError):
        physician.amend("Not theirs")
    review.close()
    assert saved(night).countersignature.physician == "Dr Cd"


def test_a_countersignature_that_others_could_not_see_is_refused(review, night, monkeypatch):
    def refuse(*_):
        raise OSError(30, "Read-only file system")

    review.sign()
    physician = as_physician(night)
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_atomically", refuse)
        with pytest.raises(ReviewError, match="Read-only"):
            physician.countersign("Dr Cd", TEXT)
    assert not physician.countersignature
    review.amend("The lock is free")


def test_a_study_has_one_final_review_which_comes_first(review, night):
    review.sign()
    review.countersign("Dr Cd", TEXT)
    with open_review(night, "ef") as later:
        later.sign()
        with pytest.raises(ReviewError, match="review of ab"):
            later.countersign("Dr Cd", TEXT)
    assert other_signer(review.recording, "Dr Cd") == "ab"


def test_the_physician_gets_the_clinical_review_though_a_blind_one_was_signed_later(review):
    review.sign()
    with Review(review.recording, "ef", blind=True) as blind:
        blind.sign()
    assert other_signer(review.recording, "Dr Cd") == "ab"


def test_an_interpretation_that_was_edited_in_the_file_is_not_final(review, night):
    review.sign()
    review.countersign("Dr Cd", TEXT)
    fields = json.loads(review.store.home.read_text())
    fields["countersignatures"][0]["interpretation"]["text"] = "Another"
    review.store.home.write_text(json.dumps(fields))
    assert saved(night).result_status == "preliminary"


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(["sign", "amend", "countersign", "return", "scorer opens", "physician opens"]),
        min_size=6,
        max_size=14,
    )
)
def test_in_any_order_the_file_holds_each_step_that_succeeded_and_no_other(night, tmp_path_factory, steps):
    path = shutil.copy(night, tmp_path_factory.mktemp("lab") / "night.edf")
    with open_review(path, "ab") as scorer:
        scorer.sign()
        physician, done = as_physician(path), ["sign"]
        actions = {
            "sign": scorer.sign,
            "amend": lambda: scorer.amend("Why"),
            "countersign": lambda: physician.countersign("Dr Cd", TEXT),
            "return": lambda: physician.return_to_scorer("Dr Cd", "Why"),
            "scorer opens": scorer.reload,
            "physician opens": physician.reload,
        }
        for step in steps:
            try:
                actions[step]()
            except ReviewError:
                continue
            done += [] if "opens" in step else [step]
    scoring = saved(path)
    assert len(scoring.countersignatures) == done.count("countersign")
    assert len(scoring.amendments) == done.count("amend") + done.count("return")
    assert bool(scoring.signature) == (done[-1] in ("sign", "countersign"))
    assert bool(scoring.countersignature) == (done[-1] == "countersign")


def test_a_draft_follows_its_study_and_is_nobody_elses(review, night):
    review.sign()
    time = review.document().signatures[0].time
    draft = Draft(Interpretation(TEXT), time, time)
    save_draft(review, "Dr Cd", draft)
    twin = shutil.copy(night, night.with_name("twin.edf"))
    set_header(twin, patient="P9 X X Other")
    with open_review(twin, "ab") as other:
        assert load_draft(other, "Dr Cd") is load_draft(review, "Dr Ef") is None
    twin.unlink()
    assert load_draft(as_physician(night.rename(night.with_name("renamed.edf"))), "dr  cd") == draft
