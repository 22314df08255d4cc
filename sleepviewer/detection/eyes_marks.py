"""The spans in which a person says that the eyes were open, or closed."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from sleepviewer.core import Event, EventType, Flags, Floats, Status

_STATES = (EventType.EYES_OPEN, EventType.EYES_CLOSED)
_LONGEST_STEP_S = 180  # a next mark that comes later than this is no part of the biocalibration
_USUAL_STEP_S = 30
_MERE_MARK_S = 1  # some programs give every mark a second


def marked_windows(events: Iterable[Event], onsets_s: Floats, window_s: float) -> tuple[Flags, Flags]:
    """Return the windows that lie within spans of open eyes, and of closed eyes. One in both is in neither."""
    inside = {state: np.zeros(len(onsets_s), bool) for state in _STATES}
    for span in _spans(events):
        first = np.searchsorted(onsets_s, span.onset_s - 1e-3)
        inside[span.type][first : np.searchsorted(onsets_s, span.end_s - window_s + 1e-3)] = True
    is_open, is_closed = inside.values()
    return is_open & ~is_closed, is_closed & ~is_open


def _spans(events: Iterable[Event]) -> Iterable[Event]:
    """A mark without a duration lasts to the next mark or comment, such as "Look left"."""
    marks = [one for one in events if one.type in (*_STATES, EventType.COMMENT) and one.status is not Status.REJECTED]
    next_s = np.inf
    for onset_s, together in groupby(sorted(marks, key=lambda one: -one.onset_s), key=lambda one: one.onset_s):
        step_s = next_s - onset_s if next_s - onset_s <= _LONGEST_STEP_S else _USUAL_STEP_S
        for mark in together:
            if mark.type in _STATES:
                yield mark if mark.duration_s > _MERE_MARK_S else Event(onset_s, step_s, mark.type)
        next_s = onset_s
