"""The spans in which a person says that the eyes were open, or closed."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

import numpy as np

from sleepviewer.core import Event, EventType, Flags, Floats, Recording, Status
from sleepviewer.formats.scorings.vocabulary import meaning_of, words_of

_STATES = (EventType.EYES_OPEN, EventType.EYES_CLOSED)
_MARKS = (*_STATES, EventType.COMMENT)
_SHORT_NAMES = {"eo": EventType.EYES_OPEN, "ec": EventType.EYES_CLOSED}
_LONGEST_MARK = 80  # characters
_LONGEST_STEP_S = 180  # a next mark that comes later than this is no part of the biocalibration
_USUAL_STEP_S = 30
_MERE_MARK_S = 1  # some programs give every mark a second


def annotated_marks(recording: Recording) -> tuple[Event, ...]:
    """Return the recording's own marks of the eyes, and as comments the texts that mean nothing, which end a step."""
    marks = []
    for onset_s, duration_s, text in recording.annotations:
        meaning = meaning_of(text) or EventType.COMMENT
        if meaning in _MARKS:
            marks.append(Event(onset_s, duration_s or 0, EventType(meaning), text=text))
    return tuple(marks)


def eye_marks(recording: Recording, *scored: Sequence[Event]) -> Sequence[Event]:
    """Return the events of the first scoring that marks the eyes, or else the recording's own marks."""
    return next(filter(marks_eyes, scored), None) or annotated_marks(recording)


def marks_eyes(events: Iterable[Event]) -> bool:
    """Whether any event says that the eyes were open or closed."""
    return any(_state_of(event) for event in events)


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
    marks = [one for one in events if one.type in _MARKS and one.status is not Status.REJECTED]
    next_s = np.inf
    for onset_s, together in groupby(sorted(marks, key=lambda one: -one.onset_s), key=lambda one: one.onset_s):
        step_s = next_s - onset_s if next_s - onset_s <= _LONGEST_STEP_S else _USUAL_STEP_S
        for mark in together:
            state = _state_of(mark)
            if state:
                yield Event(onset_s, mark.duration_s if mark.duration_s > _MERE_MARK_S else step_s, state)
        next_s = onset_s


def _state_of(event: Event) -> EventType | None:
    """Also read a comment such as "EC" or "Biocal: eyes closed 30 s", unless it names both states."""
    if event.type is not EventType.COMMENT:
        return event.type if event.type in _STATES else None
    words = words_of(event.text[:_LONGEST_MARK])
    meanings = {meaning_of(" ".join(pair)) for pair in pairwise(words)} | {_SHORT_NAMES.get("".join(words))}
    named = [state for state in _STATES if state in meanings]
    return named[0] if len(named) == 1 and not {"not", "no", "?"} & set(words) else None
