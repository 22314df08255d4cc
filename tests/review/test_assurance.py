import pytest
from msgspec.structs import replace

from sleepviewer.core import Event, EventType, Pass, Stage, Status
from sleepviewer.core.waves import WaveKind, Waves
from sleepviewer.detection.detections import Detections
from sleepviewer.review import edits
from sleepviewer.review.assurance import stopping_advice
from sleepviewer.review.reasons import NOT_MEASURED, conflict_at, stage_reasons
from sleepviewer.review.rule_conflicts import conflict_checks
from sleepviewer.viewing.epoch_queue import EpochQueue
from tests.predictions import prediction_of, slow_waves_of, torn_between, track_of

NIGHT = ["W"] * 3 + ["N2"] * 9 + ["R"] * 5 + ["W"] * 3
LANDMARKS = {3, 12, 16, 17}


def follow_queue(review, stages):
    visited = []
    while not stopping_advice(review).can_stop:
        visited.append(review.next_doubtful())
        review.set_stage(visited[-1], stages[visited[-1]])
    return visited


def test_there_are_no_reasons_and_no_advice_before_staging(review):
    assert (stage_reasons(review, 0), conflict_at(review, 0), stopping_advice(review)) == ([], "", (False, "", None))


def test_the_reasons_follow_the_arousals(review):
    waves = Waves({WaveKind.SPINDLE: track_of([(72, 73)], 20), WaveKind.K_COMPLEX: track_of([], 20)})
    review.set_prediction(replace(torn_between("N2", "N1", 20), waves=waves))
    assert stage_reasons(review, 2) == [(Stage.N2, "spindle at 12 s"), (Stage.N1, NOT_MEASURED)]
    arousal = Event(80, 8, EventType.AROUSAL, "C4-M1", Status.SUGGESTED)
    review.set_detections(Detections((arousal,), frozenset({Pass.AROUSALS})))
    assert stage_reasons(review, 3)[1].text == "arousal 10 s before, no spindle or K-complex since"
    assert "after an arousal" in conflict_at(review, 3)
    review.reject_event(arousal)
    assert (stage_reasons(review, 2)[0].text, conflict_at(review, 3)) == ("spindle at 12 s, no arousal since", "")


def test_a_doubtful_night_cannot_stop(review):
    review.set_prediction(prediction_of(NIGHT, 0.6))
    advice = stopping_advice(review)
    assert (advice.can_stop, advice.epoch) == (False, review.next_doubtful())


def test_with_few_errors_the_queue_leads_to_the_landmarks_and_the_conflicts(review):
    waves = slow_waves_of([9 if epoch == 7 else 0 for epoch in range(20)])
    review.set_prediction(replace(prediction_of(NIGHT, 0.999), waves=waves))
    assert stopping_advice(review).epoch == 7
    assert set(follow_queue(review, NIGHT)) == {7, *LANDMARKS}


def test_a_landmark_in_an_accepted_range_was_not_seen(review):
    review.set_prediction(prediction_of(NIGHT, 0.999))
    review.apply(edits.accept_range(review, range(20)))
    assert stopping_advice(review) == (False, "Nearly done. Sleep onset is still to be seen.", 3)


@pytest.mark.parametrize("accepted", [range(20), range(10)])
def test_the_queue_leads_into_accepted_ranges_until_the_review_can_stop(review, accepted):
    review.set_prediction(prediction_of(NIGHT, 0.999))
    review.apply(edits.accept_range(review, accepted))
    queue, epoch = EpochQueue(review), 0
    for _ in LANDMARKS:
        epoch = queue.advance_from(epoch)
        review.set_stage(epoch, NIGHT[epoch])
    assert stopping_advice(review).can_stop
    assert queue.advance_from(epoch) not in accepted


def test_first_suggestions_never_let_the_review_stop(review):
    review.set_prediction(prediction_of(NIGHT, 0.999), first_look=True)
    for epoch in LANDMARKS:
        review.set_stage(epoch, NIGHT[epoch])
    assert not stopping_advice(review).can_stop
    assert stage_reasons(review, 5) == []


def test_a_recording_that_ends_in_sleep_has_no_final_awakening(review):
    review.set_prediction(prediction_of(["N2"] * 20, 0.999))
    review.set_stage(0, "N2")
    assert stopping_advice(review).text == "Nearly done. The last epoch of sleep is still to be seen."


def test_a_conflict_that_the_scorer_keeps_upholding_stops_coming_and_is_one_check(review):
    waves = slow_waves_of([9 if 4 <= epoch < 12 else 0 for epoch in range(20)])
    review.set_prediction(replace(prediction_of(NIGHT, 0.9999), waves=waves))
    assert len(set(follow_queue(review, NIGHT)) - LANDMARKS) == 3
    unseen, decided = (text for text, _ in conflict_checks(review))
    assert "unseen epochs" in unseen and unseen.endswith("and 1 more") and "decided epochs" in decided


def test_a_decision_against_a_rule_is_a_sign_off_check(review):
    review.set_prediction(replace(prediction_of(["N3"] * 20), waves=slow_waves_of([9.1] * 20)))
    assert conflict_checks(review) == []
    review.set_stage(4, "N2")
    assert conflict_checks(review) == [("N1, N2 or R with the slow waves of N3: decided epoch 5", 120)]


@pytest.mark.parametrize(("latest", "following"), [(0, 3), (19, 16)])
def test_the_queue_finishes_a_stretch_before_it_jumps(review, latest, following):
    review.set_prediction(prediction_of(["N2"] * 20, [0.5 if epoch in (3, 16) else 0.9 for epoch in range(20)]))
    for epoch in (19 - latest, latest):
        review.set_stage(epoch, "N2")
    assert review.next_doubtful() == following
