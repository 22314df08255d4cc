"""Events in time order, with what they are looked up by as arrays, so that no key has to go over all of them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from sleepviewer.core.arrays import Flags, Floats, Integers
from sleepviewer.core.events import Event, EventType, event_order
from sleepviewer.core.stages import Status

_TYPE_CODES = {event_type: code for code, event_type in enumerate(EventType)}
_STATUS_CODES = {status: code for code, status in enumerate(Status)}


class EventColumns(NamedTuple):
    """Each has a row for each event."""

    onsets_s: Floats
    ends_s: Floats
    type_bits: Integers  # the one bit that stands for its type
    status_bits: Integers
    probabilities: Floats  # zero where it has none
    has_text: Flags

    @classmethod
    def of(cls, events: Sequence[Event]) -> "EventColumns":
        onsets_s = np.array([event.onset_s for event in events], np.float64)
        return cls(
            onsets_s,
            onsets_s + np.array([event.duration_s for event in events], np.float64),
            1 << np.array([_TYPE_CODES[event.type] for event in events], np.int64),
            1 << np.array([_STATUS_CODES[event.status] for event in events], np.int16),
            np.array([event.probability or 0 for event in events], np.float64),
            np.array([bool(event.text) for event in events], bool),
        )

    @property
    def types(self) -> list[EventType]:
        """Those that occur."""
        bits = int(np.bitwise_or.reduce(self.type_bits))
        return [event_type for event_type, code in _TYPE_CODES.items() if bits >> code & 1]

    def at(self, rows: Any) -> "EventColumns":
        """Return some of the rows, by a slice, flags or numbers."""
        return EventColumns._make(column[rows] for column in self)

    def has_type(self, types: Iterable[EventType]) -> Flags:
        return self.type_bits & sum({1 << _TYPE_CODES[event_type] for event_type in types}) != 0

    def has_status(self, statuses: Iterable[Status]) -> Flags:
        return self.status_bits & sum({1 << _STATUS_CODES[status] for status in statuses}) != 0


class EventIndex:
    """It never changes. The events that it is given are in order of their onsets."""

    def __init__(self, events: Sequence[Event] = (), columns: EventColumns | None = None) -> None:
        self.events = tuple(events)
        self.columns = columns or EventColumns.of(self.events)

    def __contains__(self, event: Event) -> bool:
        return event in self.events[self._starting(event.onset_s, event.onset_s)]

    def picked(self, flags: Flags) -> Iterator[Event]:
        """Yield the flagged events. Those that are not asked for cost nothing."""
        return map(self.events.__getitem__, np.flatnonzero(flags).data)

    def of_types(self, types: Iterable[EventType]) -> tuple[Event, ...]:
        return tuple(self.picked(self.columns.has_type(types)))

    def within(self, start_s: float, stop_s: float) -> list[Event]:
        """Return the events that touch a stretch of time."""
        return list(self.picked((self.columns.onsets_s <= stop_s) & (self.columns.ends_s >= start_s)))

    def replaced(
        self, removed: Collection[Event], added: Collection[Event], order: Callable[[Event], Any] = event_order
    ) -> "EventIndex":
        """Return the index with some events taken out, and then others put in. Those that tie keep their order."""
        onsets_s = {event.onset_s for event in (*removed, *added)}
        if not onsets_s:
            return self
        rows = self._starting(min(onsets_s), max(onsets_s))
        old, old_columns, gone = self.events[rows], self.columns.at(rows), set(removed)
        # Only events that share their onset with one of these need to be looked at.
        is_met = np.array([onset_s in onsets_s for onset_s in old_columns.onsets_s.tolist()], bool)
        met = sorted([*(event for event in compress(old, is_met.tolist()) if event not in gone), *added], key=order)
        events = [*compress(old, (~is_met).tolist()), *met]
        columns = _joined(old_columns.at(~is_met), EventColumns.of(met))
        in_order = np.argsort(columns.onsets_s, kind="stable")
        before, after = slice(rows.start), slice(rows.stop, None)
        whole = list(self.events)
        whole[rows] = [events[row] for row in in_order.tolist()]
        return EventIndex(whole, _joined(self.columns.at(before), columns.at(in_order), self.columns.at(after)))

    def _starting(self, first_s: float, last_s: float) -> slice:
        onsets_s = self.columns.onsets_s
        return slice(int(onsets_s.searchsorted(first_s)), int(onsets_s.searchsorted(last_s, "right")))


def _joined(*parts: EventColumns) -> EventColumns:
    return EventColumns._make(np.concatenate(column) for column in zip(*parts, strict=True))
