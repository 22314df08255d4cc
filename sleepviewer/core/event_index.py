"""Events in time order, with what they are looked up by as arrays, so that no key has to go over all of them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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

    def __init__(self, events: Sequence[Event] | NDArray[np.object_] = (), columns: EventColumns | None = None) -> None:
        # An array is quicker to cut and join than a tuple, and the garbage collector does not go through it.
        self._events = events if isinstance(events, np.ndarray) else np.fromiter(events, object, len(events))
        self.columns = columns or EventColumns.of(self._events.tolist())

    @cached_property
    def events(self) -> tuple[Event, ...]:
        return tuple(self._events.tolist())

    def __contains__(self, event: Event) -> bool:
        return event in self._events[self._starting(event.onset_s, event.onset_s)].tolist()

    def picked(self, flags: Flags) -> list[Event]:
        """Return the flagged events."""
        events: list[Event] = self._events.take(flags.nonzero()[0]).tolist()
        return events

    def walk(self, flags: Flags, direction: int = 1) -> Iterator[Event]:
        """Yield the flagged events forward (1) or backward (-1). Those that are not asked for cost nothing."""
        return (self._events[row] for row in np.flatnonzero(flags)[::direction])

    def of_types(self, types: Iterable[EventType]) -> tuple[Event, ...]:
        return tuple(self.picked(self.columns.has_type(types)))

    def within(self, start_s: float, stop_s: float) -> list[Event]:
        """Return the events that touch a stretch of time."""
        return self.picked((self.columns.onsets_s <= stop_s) & (self.columns.ends_s >= start_s))

    def replaced(
        self, removed: Collection[Event], added: Collection[Event], order: Callable[[Event], Any] = event_order
    ) -> "EventIndex":
        """Return the index with some events taken out, and then others put in. Those that tie keep their order."""
        onsets_s = {event.onset_s for event in (*removed, *added)}
        if not onsets_s:
            return self
        rows = self._starting(min(onsets_s), max(onsets_s))
        old, gone = self._at(rows), set(removed)
        # Only events that share their onset with one of these need to be looked at.
        is_met = np.array([onset_s in onsets_s for onset_s in old.columns.onsets_s.tolist()], bool)
        met = sorted([*(event for event in old.picked(is_met) if event not in gone), *added], key=order)
        new = self._joined(old._at(~is_met), EventIndex(met))
        in_order = new._at(np.argsort(new.columns.onsets_s, kind="stable"))
        return self._joined(self._at(slice(rows.start)), in_order, self._at(slice(rows.stop, None)))

    def _at(self, rows: Any) -> "EventIndex":
        return EventIndex(self._events[rows], self.columns.at(rows))

    @staticmethod
    def _joined(*parts: "EventIndex") -> "EventIndex":
        columns = map(np.concatenate, zip(*(part.columns for part in parts), strict=True))
        return EventIndex(np.concatenate([part._events for part in parts]), EventColumns._make(columns))

    def _starting(self, first_s: float, last_s: float) -> slice:
        onsets_s = self.columns.onsets_s
        return slice(int(onsets_s.searchsorted(first_s)), int(onsets_s.searchsorted(last_s, "right")))
