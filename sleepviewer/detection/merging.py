"""How new suggestions meet the work that a person has already done."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

from sleepviewer.core import BREATHING_EVENTS, POSITIONS, Event, EventType, Status

# An event without a length still has a place.
_SHORTEST_S = 0.001


def new_suggestions(found: Iterable[Event], kept: Iterable[Event]) -> list[Event]:
    """Return the found events that no person's or rejected event of the same family overlaps.

    Suggestions among `kept` block nothing: they are what a rerun replaces.
    """
    spans = defaultdict(list)
    for event in kept:
        if event.status is not Status.SUGGESTED:
            spans[_family(event)].append(_span(event))
    onsets_s, reaches_s = {}, {}
    for family, taken in spans.items():
        taken.sort()
        onsets_s[family] = [onset_s for onset_s, _ in taken]
        reaches_s[family] = list(accumulate((end_s for _, end_s in taken), max))

    def is_free(event: Event) -> bool:
        (kind, place), (onset_s, end_s) = _family(event), _span(event)
        for family in ((kind, place), (kind, "")):
            earlier = bisect_left(onsets_s.get(family, ()), end_s)
            if earlier and reaches_s[family][earlier - 1] > onset_s:
                return False
        return True

    return [event for event in found if is_free(event)]


def _span(event: Event) -> tuple[float, float]:
    return event.onset_s, event.onset_s + max(event.duration_s, _SHORTEST_S)


def _family(event: Event) -> tuple[EventType, str]:
    """Events of one family are rival readings of the same thing. Each sensor and each leg is on its own."""
    if event.type in BREATHING_EVENTS:
        return EventType.APNEA, ""
    if event.type in POSITIONS:
        return EventType.SUPINE, ""
    if event.type is EventType.COMMENT:
        return event.type, event.text
    # Another program's names for the legs are not this recording's.
    is_one_leg = event.type is EventType.LIMB_MOVEMENT and event.status is not Status.IMPORTED
    return event.type, event.channel if is_one_leg or event.type is EventType.BAD_SIGNAL else ""
