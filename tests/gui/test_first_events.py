import os
import shutil

from sleepviewer.core import BREATHING_EVENTS, Pass, Status
from sleepviewer.core.files import RESOURCES
from sleepviewer.review.listing.entry import State, state_of
from sleepviewer.review.saved import FIRST_SEARCH
from tests.predictions import prediction_of


def test_a_first_search_suggests_breathing_but_cannot_be_accepted_at_once(at_night):
    review = at_night.review
    review.set_detections(review.analysis.first_events(review.scoring()))
    assert review.detections.passes == {Pass.BREATHING}
    event = next(event for event in review.events if event.type in BREATHING_EVENTS)
    review.accept_event(event)

    at_night.press("F4", "Ctrl+Shift+Return")
    assert "nothing is accepted" in at_night.said
    assert not review.manual.entries.completed
    at_night.wait(lambda: not review.detections.is_first_look)
    assert Pass.AROUSALS in review.detections.passes
    same = [each for each in review.events if each.type in BREATHING_EVENTS and abs(each.onset_s - event.onset_s) < 5]
    assert [each.status for each in same] == [Status.ACCEPTED]


def test_first_looks_that_were_left_are_named_before_signing_and_in_the_report(at_night):
    review = at_night.review
    review.set_prediction(prediction_of(["N2"] * 60), first_look=True)
    review.set_detections(review.analysis.first_events(review.scoring()))
    at_night.press("Ctrl+K")
    at_night.wait(at_night.dialog.sign.isEnabled)
    texts = [check.text for check in at_night.dialog.checks.rows]
    assert FIRST_SEARCH in texts and "Staging was not finished; Ctrl+T stages again" in texts
    assert FIRST_SEARCH in review.figures()["notices"]


def test_the_stages_of_a_first_look_cannot_be_accepted_at_once(at_night):
    review = at_night.review
    review.set_prediction(prediction_of(["N2"] * 60), first_look=True)
    assert state_of(review.document()) is State.NEW
    at_night.press("Ctrl+Shift+Return")
    assert "nothing is accepted" in at_night.said and not review.manual.decisions
    at_night.wait(lambda: review.is_staged)


def test_the_one_eeg_of_a_first_look_is_not_taken_for_the_scorers_choice(at_night):
    review = at_night.review
    review.set_prediction(prediction_of(["N2"] * 60), first_look=True)
    at_night.press("Right", "Right", "L")
    at_night.wait(lambda: review.is_staged)
    assert {"C4-M1", "F4-M1", "E1-M2"} <= set(review.prediction.lost)


def test_events_are_searched_in_full_although_staging_fails(technician, night_path, tmp_path):
    model = shutil.copytree(RESOURCES / "models" / "staging", tmp_path / "model")
    for path in model.rglob("*.safetensors"):
        os.truncate(path, 100)
    at = technician(night_path, stage_on_opening=True, detect_after_staging=True, model_folder=str(model))
    at.wait(lambda: "not staged" in at.banners)
    at.wait(lambda: at.review.was_searched(Pass.AROUSALS))
