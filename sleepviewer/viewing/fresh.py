"""The suggestions that learning or a model brought too recently for a person to have seen them."""

import math
from time import monotonic

from sleepviewer.core import Event, Stage, Status
from sleepviewer.core.event_index import EventIndex
from sleepviewer.review.review import Change, Review

# A key that comes sooner was on its way before the screen changed.
_REACTION_S = 0.5
_ARRIVAL_S = 0.8  # nobody expects a model's result, so it takes longer to notice


class FreshSuggestions:
    """Keeps a key that was meant for the screen as it was from accepting what has just appeared on it."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._shown = review.counting.standing, review.counting.possible_misses
        self._replaced: list[tuple[float, EventIndex, EventIndex]] = []  # each with its expiry
        self._staged: tuple[float, int, Stage | None] | None = None  # an expiry, the epoch shown and its earlier stage
        self._detected_until = -math.inf

    def follow(self, change: Change) -> None:
        """Take note of a change to the review."""
        if change & Change.LEARNED and change & Change.EVENTS:
            self._replaced = [*self._recently_replaced(), (monotonic() + _REACTION_S, *self._shown)]
        self._shown = self._review.counting.standing, self._review.counting.possible_misses

    def expect_stages(self) -> None:
        """Take note of the screen as it is, just before the stager's result replaces it."""
        epoch = self._review.epoch
        if not self.is_stage_new(epoch):
            self._staged = monotonic() + _ARRIVAL_S, epoch, self._review.stage_of(epoch)

    def expect_events(self) -> None:
        """Take note of the screen as it is, just before the detectors' result replaces it."""
        self._detected_until = monotonic() + _ARRIVAL_S
        self._replaced = [*self._recently_replaced(), (self._detected_until, *self._shown)]

    def page_turned(self) -> None:
        """A new page is seen as it is now."""
        self._replaced, self._staged, self._detected_until = [], None, -math.inf

    @property
    def were_events_replaced(self) -> bool:
        """Whether the detectors' result came a moment ago, and may have taken the selected event away."""
        return monotonic() < self._detected_until

    def is_stage_new(self, epoch: int) -> bool:
        """Tell whether an epoch had, a moment ago, another suggestion or none."""
        if not self._staged:
            return False
        until, shown_epoch, stage = self._staged
        return monotonic() < until and epoch == shown_epoch and stage != self._review.stage_of(epoch)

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
        return [each for each in self._replaced if monotonic() < each[0]]


def _holds(events: EventIndex, event: Event) -> bool:
    near = events.within(event.onset_s, event.onset_s)
    return any((one.onset_s, one.duration_s, one.type) == (event.onset_s, event.duration_s, event.type) for one in near)
