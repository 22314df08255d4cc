"""An open review merges only what an edit touches. It must always hold what merging the whole night gives."""

import random

import numpy as np
import pytest
from msgspec.structs import replace

from sleepviewer import open_recording
from sleepviewer.core import Event, EventType, Pass, Stage, Status
from sleepviewer.core.event_index import EventColumns
from sleepviewer.detection.candidates import AdaptedCandidates, Candidates
from sleepviewer.detection.detections import Detections, RaisedChin
from sleepviewer.review import edits, event_edits
from sleepviewer.review.manual import Edit, ImportedSuggestions
from sleepviewer.review.review import Review
from sleepviewer.review.saved import events_of, scoring_of

TYPES = [
    *(EventType.LIMB_MOVEMENT,) * 3,
    EventType.HYPOPNEA,
    EventType.CENTRAL_APNEA,
    EventType.AROUSAL,
    EventType.DESATURATION,
    EventType.SUPINE,
    EventType.LEFT,
    EventType.COMMENT,
]


def any_event(draw, status):
    """Whole seconds make many events touch and tie."""
    event_type = draw.choice(TYPES)
    duration_s = draw.choice([0, 1, 2, 3] if event_type is EventType.LIMB_MOVEMENT else [0, 1, 3, 12, 12, 90])
    return Event(draw.randrange(500), duration_s, event_type, draw.choice(["", "Left", "Right"]), status)


def any_detections(draw):
    movements = [Event(at_s, 1, EventType.LIMB_MOVEMENT, "Left", Status.SUGGESTED) for at_s in range(5, 590, 20)]
    logits = np.array([draw.gauss(2, 2) for _ in movements])
    return Detections(
        tuple({any_event(draw, Status.SUGGESTED): None for _ in range(30)}),
        frozenset({Pass.LIMBS}),
        candidates={Pass.LIMBS: Candidates.of(movements, logits, np.zeros((len(movements), 1)))},
        chin=RaisedChin("Chin", 16, np.arange(0, 600 * 16, 50).reshape(-1, 2)),
        bound_to_stages=draw.random() < 0.15,
    )


def change_anything(review, draw):
    event = draw.choice([*review.events, *review.possible_misses, any_event(draw, Status.SCORED)])
    imported = ImportedSuggestions("x", (None,) * 20, tuple(any_event(draw, Status.SUGGESTED) for _ in range(30)))
    own = frozenset(any_event(draw, draw.choice([Status.SCORED, Status.IMPORTED])) for _ in range(draw.choice([1, 4])))
    usual = [
        Edit("Added", added=own),
        event_edits.delete_event(review, event),
        event_edits.accept_event(review, event),
        event_edits.retype_events(review, [event], draw.choice(TYPES)),
        edits.decide(review, draw.randrange(20), draw.choice([Stage.W, Stage.N2, Stage.N2, Stage.R])),
    ]
    lot = draw.randrange(30)
    if lot == 0:
        review.set_detections(any_detections(draw))
    elif lot == 1:
        review.apply(Edit("Imported", entries=replace(review.manual.entries, imported=imported)))
    elif lot < 5 and review.pending_event_learning():
        learned = AdaptedCandidates(np.array([draw.random() for _ in range(30)]), shifts_s=(draw.choice([0, -1]), 0))
        review.set_adapted_events(review.pending_event_learning(), learned)
    elif lot < 10:
        draw.choice([review.undo, review.undo, review.redo])()
    else:
        review.apply(draw.choice(usual))


@pytest.mark.parametrize("seed", range(6))
def test_the_events_that_count_are_those_of_the_whole_night(night, seed):
    draw, seen = random.Random(seed), set()
    with Review(open_recording(night), "ab", in_background=True) as review:
        for _ in range(150):
            change_anything(review, draw)
            assert review.scoring().events == scoring_of(review.document()).events
            if review.pending_patterns and draw.random() < 0.5:
                continue  # the next key comes before the series are found
            if review.pending_patterns:
                review.set_patterns(review.pending_patterns, review.pending_patterns.find())
            own = review.document().events
            assert set(own) == review.manual.events and len(own) == len(review.manual.events)
            whole = events_of(review.manual.entries, review.hypnogram(), own, review.event_suggestions)
            assert (review.events, review.possible_misses) == whole
            assert all(map(np.array_equal, review.counting.standing.columns, EventColumns.of(review.events)))
            seen |= {event.type for event in review.events}
    assert seen & {EventType.PLMS, EventType.R_WITHOUT_ATONIA}


def test_series_that_were_found_before_a_later_edit_are_dropped(night):
    movements = tuple(Event(at_s, 1, EventType.LIMB_MOVEMENT, status=Status.SUGGESTED) for at_s in range(5, 100, 20))
    with Review(open_recording(night), "ab", in_background=True) as review:
        for epoch in range(20):
            review.apply(edits.decide(review, epoch, Stage.N2))
        review.set_detections(Detections(movements, frozenset({Pass.LIMBS})))
        review.reject_event(movements[0])
        overtaken = review.pending_patterns
        review.reject_event(movements[1])
        review.set_patterns(overtaken, overtaken.find())
        assert review.pending_patterns and overtaken.find()
        review.sign()
        assert review.events == movements[2:]
