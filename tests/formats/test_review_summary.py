from sleepviewer.core import Event, EventType, Scoring, Status
from sleepviewer.formats.scorings.details import review_summary


def test_comments_and_waves_are_no_reviewed_events_as_in_the_report():
    types = (EventType.HYPOPNEA, EventType.COMMENT, EventType.SPINDLE)
    events = tuple(Event(10, 12, event_type, "", Status.SCORED) for event_type in types)
    assert review_summary(Scoring((), (), events=events)) == "1 of 1 events reviewed"
