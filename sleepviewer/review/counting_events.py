"""The events that count in an open review, kept up to date at a cost that goes by what has changed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sleepviewer.core import Event, Scoring
from sleepviewer.core.event_index import EventIndex
from sleepviewer.core.events import event_order
from sleepviewer.detection.detections import Detections
from sleepviewer.detection.merging import possible_rivals
from sleepviewer.detection.suggesting import merged_events, pattern_events


@dataclass(frozen=True, eq=False)
class PatternInput:
    """All that the series and findings depend on. They go over the whole night, and any thread can work them out."""

    night: Scoring
    standing: EventIndex
    earlier_patterns: frozenset[Event]  # among the standing events
    detections: Detections

    def find(self) -> list[Event]:
        patterns, types = self.earlier_patterns, {event.type for event in self.earlier_patterns}
        others = [event for event in self.standing.events if event.type not in types or event not in patterns]
        return pattern_events(self.night, tuple(others), self.detections)


class CountingEvents:
    """It takes the steps of `current_events` one by one, and merges again only the rivals of what has changed."""

    def __init__(self, own: Collection[Event], imported: Sequence[Event], detections: Detections | None) -> None:
        self.imported_events, self.detections = imported, detections
        self.own = EventIndex(sorted(own, key=_own_order))  # with what was rejected
        self.imported = EventIndex(sorted(imported, key=event_order))
        self._found: frozenset[Event] = frozenset()
        self._patterns: frozenset[Event] = frozenset()
        self._offered = EventIndex()  # both of those
        standing, possible_misses = merged_events(self.own.events, self.imported.events, (), detections)
        self.standing, self.possible_misses = EventIndex(standing), EventIndex(possible_misses)

    def change_own(self, removed: Collection[Event], added: Collection[Event]) -> None:
        """Follow an edit."""
        self.own = self.own.replaced(removed, added, _own_order)
        self._merge_around([*removed, *added])

    def set_found(self, found: Collection[Event]) -> None:
        """Take the detectors' events that fit the stages."""
        before, self._found = self._found, frozenset(found)
        self._change_offered(before, self._found)

    def set_patterns(self, patterns: Collection[Event]) -> None:
        """Take the result of `PatternInput.find`."""
        before, self._patterns = self._patterns, frozenset(patterns)
        self._change_offered(before, self._patterns)

    def pattern_input(self, night: Scoring) -> PatternInput | None:
        """Of `night`, only the stages and the study are read."""
        return PatternInput(night, self.standing, self._patterns, self.detections) if self.detections else None

    def _change_offered(self, before: frozenset[Event], now: frozenset[Event]) -> None:
        removed, added = before - now, now - before
        self._offered = self._offered.replaced(removed, added)
        self._merge_around([*removed, *added])

    def _merge_around(self, changed: Sequence[Event]) -> None:
        if not changed:
            return
        own, imported, offered = (possible_rivals(each, changed) for each in (self.own, self.imported, self._offered))
        # A suggestion that one event has let go may still be held back by another, further on.
        suggestions = [*changed, *imported, *offered]
        wider_own, wider_imported = (possible_rivals(each, suggestions) for each in (self.own, self.imported))
        merged = merged_events(wider_own, wider_imported, offered, self.detections)
        touched = {*changed, *own, *imported, *offered}
        self.standing = _spliced(self.standing, changed, [one for one in merged.standing if one in touched])
        self.possible_misses = _spliced(
            self.possible_misses, changed, [one for one in merged.possible_misses if one in touched]
        )


def _spliced(index: EventIndex, changed: Sequence[Event], merged: list[Event]) -> EventIndex:
    """It stays the same object if nothing has changed, which is how the views tell."""
    before = possible_rivals(index, changed)
    return index if before == merged else index.replaced(before, merged)


def _own_order(event: Event) -> tuple[object, ...]:
    """A changed event may differ from its rejected original in status alone, and a set has no order of its own."""
    return (*event_order(event), event.status)
