"""The gallery: screens of like events, each decided with one key."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from sleepviewer.core import BREATHING_EVENTS, Event, EventType, Pass, Status
from sleepviewer.core.events import PASS_TYPES
from sleepviewer.detection.merging import new_suggestions, possible_rivals, rivals
from sleepviewer.review import event_edits
from sleepviewer.review.event_queue import waiting_events
from sleepviewer.review.review import Review
from sleepviewer.viewing.notifier import Notifier

POSSIBLE_MISSES = "Possible misses"  # the name of their group; any other has the name of its type
_LIKELY_MISS_FROM = 0.15
_LONG_EVENT_S = 45  # longer ones come together, or one of them would squeeze a whole screen


class TimeScale(NamedTuple):
    """What each tile of a screen spans, from its event's onset."""

    before_s: float
    after_s: float


@dataclass
class Screen:
    """The events as they were when it was laid out, so that learning moves nothing under the eye."""

    which: Pass
    group: str = ""
    events: tuple[Event, ...] = ()
    cursor: int = 0
    marked: set[Event] = field(default_factory=set)  # struck suggestions, or ticked possible misses
    new_types: dict[Event, EventType] = field(default_factory=dict)
    drawn: set[Event] = field(default_factory=set)  # the view adds those whose traces it has shown

    @property
    def of_misses(self) -> bool:
        return self.group == POSSIBLE_MISSES

    @property
    def time_scale(self) -> TimeScale:
        """Room for the baseline before the longest event, and for a desaturation after it."""
        longest_s = max((event.duration_s for event in self.events), default=0)
        if self.which is Pass.BREATHING:
            return TimeScale(30, math.ceil(longest_s / 10) * 10 + 40)
        if self.which is Pass.LIMBS:
            return TimeScale(4, math.ceil(longest_s / 2) * 2 + 4)
        return TimeScale(7, 11)  # an arousal is judged by its onset, and a longer span would blur the waves

    def will_accept(self, event: Event) -> bool:
        """Whether deciding the screen as it stands accepts an event."""
        return (event in self.marked) == self.of_misses


def like_events(review: Review, which: Pass) -> dict[str, list[Event]]:
    """Return a pass's pending events that would count, by group, each with its likeliest first."""
    groups: dict[str, list[Event]] = {name: [] for name in (*EventType, POSSIBLE_MISSES)}
    for event in waiting_events(review, which):
        if event.status is Status.SUGGESTED:
            groups[event.type].append(event)
        elif _probability(event) >= _LIKELY_MISS_FROM:
            groups[POSSIBLE_MISSES].append(event)
    for events in groups.values():
        events.sort(key=lambda event: (event.duration_s > _LONG_EVENT_S, -_probability(event)))
    groups[POSSIBLE_MISSES].sort(key=_probability, reverse=True)
    return {str(name): events for name, events in groups.items() if events}


class Gallery:
    """The screen that is being looked at, and those that wait."""

    def __init__(self, review: Review) -> None:
        self.changed = Notifier[()]()
        self.screen = Screen(Pass.BREATHING)
        self.counts: dict[str, int] = {}  # of each group's events, when the screen was laid out
        self.capacities = dict.fromkeys(PASS_TYPES, 12)  # the tiles that the view has room for
        self._review = review
        self._skipped: list[Event] = []
        self._decided: list[Screen] = []

    def open(self, which: Pass) -> None:
        """Show a pass. A screen that was left for a look at a page comes back, less what was decided there."""
        self._decided.clear()  # other edits may lie above them by now
        self._skipped.clear()
        screen, groups = self.screen, like_events(self._review, which)
        undecided = self._undecided(screen)
        waiting = rivals(undecided, (event for events in groups.values() for event in events))
        screen.events = tuple(undecided[tile] for tile in sorted(waiting))
        if screen.which is which and screen.events:
            screen.cursor = min(screen.cursor, len(screen.events) - 1)
            self._show(screen, groups)
        else:
            self.show_group(which, "")

    def show_group(self, which: Pass, group: str) -> None:
        """Lay out a group's first screen, or that of the largest where that group has nothing."""
        self._skipped.clear()
        groups = like_events(self._review, which)
        self._show(self._laid_out(which, group, groups, []), groups)

    def upcoming(self) -> Screen:
        """Return the screen that would follow as things stand, so that it can be drawn beforehand."""
        which, passed = self.screen.which, [*self._skipped, *self.screen.events]
        return self._laid_out(which, self.screen.group, like_events(self._review, which), passed)

    def point_at(self, tile: int) -> None:
        """Move the cursor, if there is such a tile."""
        if 0 <= tile < len(self.screen.events):
            self.screen.cursor = tile
            self.changed.notify()

    def toggle(self) -> None:
        """Strike the suggestion under the cursor, or tick the possible miss; or take that back."""
        self._review.require_writable()
        if self.screen.events:
            event = self.screen.events[self.screen.cursor]
            self.screen.marked ^= {event}
            self.changed.notify()

    def retype(self, event_type: EventType) -> None:
        """Have the breathing event under the cursor accepted as another type."""
        self._review.require_writable()
        screen = self.screen
        if screen.events and screen.which is Pass.BREATHING and event_type in BREATHING_EVENTS:
            event = screen.events[screen.cursor]
            screen.new_types[event] = event_type
            if not screen.will_accept(event):
                screen.marked ^= {event}
            self.changed.notify()

    def decide(self) -> str:
        """Decide the tiles that were drawn in one edit, and show the next screen. Return what was done."""
        self._review.require_writable()
        screen = self.screen
        seen = [event for event in self._undecided(screen) if event in screen.drawn]
        if not seen:
            return ""
        accepted = [event for event in seen if screen.will_accept(event)]
        rejected = [event for event in seen if not screen.will_accept(event)]
        edit = event_edits.judge_events(self._review, accepted, rejected, screen.new_types)
        self._review.apply(edit)
        self._decided.append(screen)
        self._skipped += [event for event in screen.events if event not in screen.drawn]
        self._advance()
        return edit.summary

    def skip(self) -> None:
        """Show the next screen and leave this one undecided."""
        self._skipped += self.screen.events
        self._advance()

    def undo(self) -> bool:
        """Take back the last screen's decisions and show it again with its marks. Return whether there was one."""
        if not self._decided:
            return False
        self._review.undo()
        screen = self._decided.pop()
        self._show(screen, like_events(self._review, screen.which))
        return True

    def _advance(self) -> None:
        which, group = self.screen.which, self.screen.group
        groups = like_events(self._review, which)
        screen = self._laid_out(which, group, groups, self._skipped)
        if not screen.events:
            self._skipped.clear()
            screen = self._laid_out(which, "", groups, [])
        self._show(screen, groups)

    def _laid_out(self, which: Pass, group: str, groups: dict[str, list[Event]], passed: list[Event]) -> Screen:
        largest_first = sorted(groups, key=lambda name: (name == POSSIBLE_MISSES, -len(groups[name])))
        for name in (group, *largest_first):
            left_out = rivals(groups.get(name, ()), passed)  # learning may have moved their edges
            events = [event for place, event in enumerate(groups.get(name, ())) if place not in left_out]
            if events:
                chosen = events[: self.capacities[which]]
                return Screen(which, name, tuple(sorted(chosen, key=lambda event: event.duration_s)))
        return Screen(which)

    def _show(self, screen: Screen, groups: dict[str, list[Event]]) -> None:
        screen.drawn.clear()
        self.screen, self.counts = screen, {name: len(events) for name, events in groups.items()}
        if screen.events:
            self.counts.setdefault(screen.group, len(screen.events))  # learning may have moved them all
        self.changed.notify()

    def _undecided(self, screen: Screen) -> list[Event]:
        return new_suggestions(screen.events, possible_rivals(self._review.counting.own, screen.events))


def _probability(event: Event) -> float:
    return 1 if event.probability is None else event.probability
