from sleepviewer.core import BREATHING_EVENTS, Pass, Status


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
