"""Only a person's work gives a breathing candidate its label."""

import numpy as np
import pytest

import sleepviewer
from sleepviewer.core import SILENT, Event, EventType, Pass, Scoring, Status
from sleepviewer.formats.scorings.options import NO_CHOICES
from sleepviewer.review.edits import set_entries
from sleepviewer.review.event_edits import accept_the_rest
from sleepviewer.simulation.night import write_simulated_night
from sleepviewer.training.lab.breathing_labels import EVENT, NO_EVENT, NO_LABEL, reviewed_breathing
from sleepviewer.training.lab.nights import scored_nights

COMPLETE = frozenset({Pass.BREATHING})
ALL_NIGHT = np.ones(1800, bool)


def event(onset_s, status=Status.SUGGESTED, kind=EventType.HYPOPNEA):
    return Event(onset_s, 15, kind, status=status)


def labels(scoring, counted=ALL_NIGHT):
    return reviewed_breathing(scoring).labels([event(at_s) for at_s in range(100, 600, 100)], counted).tolist()


def test_an_import_speaks_only_for_the_time_between_its_events():
    scoring = Scoring(events=(event(205, Status.IMPORTED), event(395, Status.IMPORTED, EventType.CENTRAL_APNEA)))
    assert labels(scoring) == [NO_LABEL, EVENT, NO_EVENT, EVENT, NO_LABEL]


def test_a_completed_pass_speaks_for_all_of_sleep_and_a_rera_for_nothing():
    scoring = Scoring(events=(event(200, Status.SCORED), event(300, Status.SCORED, EventType.RERA)), completed=COMPLETE)
    assert labels(scoring, np.arange(1800) < 450) == [NO_EVENT, EVENT, NO_LABEL, NO_EVENT, NO_LABEL]


@pytest.mark.parametrize(
    "scoring",
    [
        Scoring(events=(event(200, Status.ACCEPTED),)),
        Scoring(events=(event(200),), detected=COMPLETE),
        Scoring(events=(event(200, Status.ACCEPTED), event(300, Status.ACCEPTED_RANGE)), completed=COMPLETE),
        Scoring(events=(event(200, Status.IMPORTED, EventType.AROUSAL),)),
    ],
)
def test_breathing_that_was_not_reviewed_gives_no_labels(scoring):
    assert reviewed_breathing(scoring) is None


@pytest.mark.parametrize("rest_at_once", [True, False])
def test_in_a_review_what_is_pending_or_was_accepted_at_once_has_no_label(tmp_path, rest_at_once):
    write_simulated_night(tmp_path / "a.edf", hours=0.5, ahi=40, channels=("Nasal Pressure", "Thorax", "SpO2"))
    with sleepviewer.open_review(tmp_path / "a.edf", "ab") as review:
        review.auto_detect()
        candidates = review.detections.candidates[Pass.BREATHING].events
        suggested = [one for one in review.events if one.probability]
        review.reject_event(suggested[0])
        for one in suggested[1:2] if rest_at_once else suggested[1:]:
            review.accept_event(review.current(one))
        assert review.possible_misses
        assert not any(night.breathing for night in scored_nights(tmp_path, NO_CHOICES, SILENT)[0])
        review.apply(
            accept_the_rest(review, Pass.BREATHING) if rest_at_once else set_entries(review, "Done", completed=COMPLETE)
        )
    ((night,), _) = scored_nights(tmp_path, NO_CHOICES, SILENT)
    found = night.breathing[1].labels(candidates, ALL_NIGHT).tolist()
    assert (found.count(NO_EVENT), found.count(EVENT)) == (1, 1 if rest_at_once else len(suggested) - 1)


def test_stages_and_events_may_be_in_two_files(tmp_path):
    write_simulated_night(tmp_path / "a.edf", hours=0.1, channels=("Thorax",))
    (tmp_path / "a-stages.txt").write_text("W\nN2\n" * 6)
    (tmp_path / "a-events.csv").write_text("onset_s,duration_s,type\n35,12,Hypopnea\n")
    ((night,), _) = scored_nights(tmp_path, NO_CHOICES, SILENT)
    scoring, reviewed = night.breathing
    assert scoring.stages[:2] == ("W", "N2") and [one.onset_s for one in reviewed.marked] == [35]
