"""How new suggestions meet the work that a person has already done."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter

import numpy as np

from sleepviewer.core import BREATHING_EVENTS, POSITIONS, Event, EventType, Floats, Status
from sleepviewer.core.event_index import EventIndex
from sleepviewer.indices.spans import spans, touches

# An event without a length still has a place.
_SHORTEST_S = 0.001

_Family = tuple[EventType, str]


def new_suggestions(found: Iterable[Event], kept: Iterable[Event]) -> list[Event]:
    """Return the found events that no person's or rejected event of the same family overlaps.

    Pending events among `kept` block nothing: they are what a rerun replaces.
    """
    found = list(found)
    taken = rivals(found, [event for event in kept if not event.status.is_pending])
    return [event for place, event in enumerate(found) if place not in taken] if taken else found


def rivals(events: Sequence[Event], others: Iterable[Event]) -> dict[int, Event]:
    """Return, by each event's place, the first of the others that overlaps it as a reading of the same thing."""
    families: dict[_Family, list[Event]] = defaultdict(list)
    for other in others:
        families[_family(other)].append(other)
    places: dict[_Family, list[int]] = defaultdict(list)
    for place, event in enumerate(events if families else ()):
        places[_family(event)].append(place)
    found: dict[int, Event] = {}
    for (kind, channel), own in places.items():
        alike = families.get((kind, channel), []) + (families.get((kind, ""), []) if channel else [])
        if alike:
            alike.sort(key=attrgetter("onset_s"))
            starts_s, stops_s = _spans([events[place] for place in own])
            onsets_s, ends_s = _spans(alike)
            reaches_s = np.maximum.accumulate(ends_s)
            first = np.searchsorted(reaches_s, starts_s, "right")  # the first that ends after the event begins
            overlapped = np.flatnonzero(first < np.searchsorted(onsets_s, stops_s))
            found |= {
                own[row]: alike[at] for row, at in zip(overlapped.tolist(), first[overlapped].tolist(), strict=True)
            }
    return found


def possible_rivals(index: EventIndex, events: Iterable[Event]) -> list[Event]:
    """Return, in order, the indexed events among which all `rivals` of these are, by their types and times alone."""
    if not len(index.columns.onsets_s):
        return []
    by_types: dict[frozenset[EventType], list[Event]] = defaultdict(list)
    for event in sorted(events, key=attrgetter("onset_s")):
        by_types[_rival_types(event.type)].append(event)
    columns, is_near = index.columns, np.zeros(len(index.columns.onsets_s), bool)
    for types, alike in by_types.items():
        start_s, stop_s = alike[0].onset_s - _SHORTEST_S, max(event.end_s for event in alike) + _SHORTEST_S
        rows = np.flatnonzero((columns.onsets_s <= stop_s) & (columns.ends_s >= start_s))
        rows = rows[columns.at(rows).has_type(types)]
        if len(rows):
            is_near[rows] = touches(columns.onsets_s[rows], columns.ends_s[rows], alike, _SHORTEST_S)
    return index.picked(is_near)


@cache
def _rival_types(event_type: EventType) -> frozenset[EventType]:
    kind, _ = _family(Event(0, 0, event_type))
    return frozenset(other for other in EventType if _family(Event(0, 0, other))[0] is kind)


def _spans(events: Sequence[Event]) -> tuple[Floats, Floats]:
    onsets_s, ends_s = spans(events)
    return onsets_s, np.maximum(ends_s, onsets_s + _SHORTEST_S)


def _family(event: Event) -> _Family:
    """Events of one family are rival readings of the same thing. Each sensor and each leg is on its own."""
    if event.type in BREATHING_EVENTS:
        return EventType.APNEA, ""
    if event.type in POSITIONS:
        return EventType.SUPINE, ""
    if event.type is EventType.COMMENT:
        return event.type, event.text
    if event.type is EventType.OWN:
        return event.type, event.own_type
    # Another program's names for the legs are not this recording's.
    is_one_leg = event.type is EventType.LIMB_MOVEMENT and event.status is not Status.IMPORTED
    return event.type, event.channel if is_one_leg or event.type is EventType.BAD_SIGNAL else ""
