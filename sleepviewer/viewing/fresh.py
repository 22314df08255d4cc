"""The suggestions that learning brought too recently for a person to have seen them."""

from time import monotonic

from sleepviewer.core import Event, Status
from sleepviewer.core.event_index import EventIndex
from sleepviewer.review.review import Change, Review

# A key that comes sooner was on its way before the screen changed.
_REACTION_S = 0.5


class FreshSuggestions:
    """Keeps a key that was meant for the screen as it was from accepting what has just appeared on it."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._shown = review.counting.standing, review.counting.possible_misses
        self._replaced: list[tuple[float, EventIndex, EventIndex]] = []

    def follow(self, change: Change) -> None:
        """Take note of a change to the review."""
        if change & Change.LEARNED and change & Change.EVENTS:
            self._replaced = [*self._recently_replaced(), (monotonic(), *self._shown)]
        self._shown = self._review.counting.standing, self._review.counting.possible_misses

    def page_turned(self) -> None:
        """A new page is seen as it is now."""
        self._replaced = []

    def is_new(self, event: Event) -> bool:
        """Tell whether a pending event was, a moment ago, across the line, of another type or extent, or not there."""
        recent = self._recently_replaced() if event.status.is_pending else []
        is_suggested = event.status is Status.SUGGESTED
        return any(not _holds(events if is_suggested else misses, event) for _, events, misses in recent)

    def has_changed(self, event: Event) -> bool:
        """Tell whether a pending event had, a moment ago, another type or extent."""
        recent = self._recently_replaced() if event.status.is_pending else []
        return any(not (_holds(events, event) or _holds(misses, event)) for _, events, misses in recent)

    def _recently_replaced(self) -> list[tuple[float, EventIndex, EventIndex]]:
        return [each for each in self._replaced if monotonic() - each[0] < _REACTION_S]


def _holds(events: EventIndex, event: Event) -> bool:
    near = events.within(event.onset_s, event.onset_s)
    return any((one.onset_s, one.duration_s, one.type) == (event.onset_s, event.duration_s, event.type) for one in near)
