import pytest

from sleepviewer.core import Event, EventType, Status
from sleepviewer.detection.detections import Detections
from sleepviewer.review import event_edits

AROUSAL = Event(100, 5, EventType.AROUSAL)
COMMENT = Event(200, 0, EventType.COMMENT, text="Patient COUGHS")
SUGGESTED = Event(600, 20, EventType.OBSTRUCTIVE_APNEA, status=Status.SUGGESTED)


@pytest.fixture(autouse=True)
def with_events(state):
    state.review.set_detections(Detections((SUGGESTED,)))
    for event in (AROUSAL, COMMENT):
        state.edit(event_edits.add_event(state.review, event))


def test_showing_an_event_selects_it_until_the_page_turns(state):
    state.show_event(SUGGESTED)
    assert (state.position.epoch, state.selection.event) == (20, SUGGESTED)
    state.position.turn(1)
    assert state.selection.event is None


def test_no_view_finds_a_deleted_event_selected(state):
    state.selection.select(AROUSAL)
    found = []
    state.review_changed.subscribe(lambda _: found.append(state.selection.event))
    state.edit(event_edits.delete_event(state.review, AROUSAL))
    assert set(found) == {None}


def test_a_signed_review_says_why_it_takes_no_edit(state):
    said = []
    state.said.subscribe(said.append)
    state.review.sign()
    assert not state.edit(event_edits.delete_event(state.review, AROUSAL))
    assert said == [state.review.read_only] and AROUSAL in state.review.events


def test_the_list_follows_its_filter_the_search_and_the_review(state):
    listed = state.event_list
    listed.search("Coughs")
    assert listed.events == [COMMENT]
    listed.search("")
    listed.set_filter("Arousals")
    assert listed.events == [AROUSAL]
    state.edit(event_edits.delete_event(state.review, AROUSAL))
    assert listed.events == []


def test_steps_go_through_the_list_from_a_time_or_an_event(state):
    listed = state.event_list
    assert (list(listed.beyond(150, 1)), list(listed.beyond(150, -1))) == ([COMMENT, SUGGESTED], [AROUSAL])
    assert (list(listed.beyond(COMMENT, -1)), list(listed.beyond(SUGGESTED, 1))) == ([AROUSAL], [])
    assert list(listed.beyond(0, 1, suggested_only=True)) == [SUGGESTED]
