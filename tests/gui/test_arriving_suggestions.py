"""A key that was on its way when a model's result came accepts nothing new."""

import pytest

from sleepviewer.core import Event, EventType, Pass, Stage, Status
from sleepviewer.detection.detections import Detections
from sleepviewer.gui.actions.event_queue import JUST_CHANGED
from sleepviewer.viewing import fresh
from tests.predictions import prediction_of


@pytest.fixture
def clock(at_night, monkeypatch):
    now_s = [0]
    monkeypatch.setattr(fresh, "_ARRIVAL_S", 1)
    monkeypatch.setattr(fresh, "monotonic", lambda: now_s[0])
    return now_s


@pytest.fixture
def job_of(at_night, monkeypatch):
    """Return a function that starts a job and gives it back unrun."""

    def job_of(start):
        jobs = []
        with monkeypatch.context() as patch:
            patch.setattr(at_night.services.jobs, "start", lambda name, job: jobs.append(job))
            start()
        return jobs[0]

    return job_of


def breathing(*events):
    return Detections(events, frozenset({Pass.BREATHING}))


def suggested(at_night, event_type, onset_s=40):
    channel = next(lane.derivation.label for lane in at_night.state.display.montage_lanes if "flow" in lane.kind)
    return Event(onset_s, 15, event_type, channel, Status.SUGGESTED, probability=0.6)


def test_space_does_not_accept_a_stage_that_has_just_come(at_night, clock, job_of):
    job = job_of(at_night.services.analysis.stage)
    job.preview(prediction_of(["N2"] * 60))
    at_night.press("Space")
    assert (at_night.said, at_night.review.manual.decisions) == (JUST_CHANGED, {})
    clock[0] = 2
    job.done(prediction_of(["W"] * 60))
    at_night.press("Space")
    assert at_night.review.manual.looked_at == {0: Stage.N2}


def test_a_range_accepts_no_more_than_its_dialog_said(at_night):
    at_night.review.set_prediction(prediction_of(["N2"] * 60))
    at_night.review.set_stage(3, "W")
    at_night.press("]")
    at_night.review.undo()
    at_night.confirm()
    assert not at_night.review.manual.decisions
    at_night.confirm()
    assert len(at_night.review.manual.decisions) == 60


@pytest.mark.parametrize(("key", "onset_s"), [("Space", 40), ("O", 900)])
def test_a_key_for_a_replaced_event_scores_nothing(at_night, clock, job_of, key, onset_s):
    at_night.review.set_detections(breathing(suggested(at_night, EventType.OBSTRUCTIVE_APNEA)))
    at_night.press("F4")
    at_night.state.show_event(next(event for event in at_night.review.events if event.status.is_pending))
    before = list(at_night.review.manual.events)
    job_of(at_night.services.analysis.detect).done(breathing(suggested(at_night, EventType.CENTRAL_APNEA, onset_s)))
    at_night.press(key)
    assert (at_night.said, list(at_night.review.manual.events)) == (JUST_CHANGED, before)
