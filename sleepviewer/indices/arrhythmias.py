"""Yes, no or not assessed for each arrhythmia. Nothing here reads a rhythm: only a person answers.

A marked event means yes. A no needs an ECG that works for half the recording.
"""

from collections.abc import Iterable, Iterator

from sleepviewer.core import Event, Kind
from sleepviewer.core.arrhythmias import Arrhythmia
from sleepviewer.indices.classes import mostly_lost
from sleepviewer.indices.figure import Figure
from sleepviewer.indices.timeline import Timeline

NOBODY_ANSWERED = "nobody has answered"


def arrhythmia_figures(timeline: Timeline) -> Iterator[Figure]:
    """Yield a verdict for each. An event that a person marked says yes, whatever the answer."""
    for arrhythmia in Arrhythmia:
        marked = marked_events(timeline.scoring.events, arrhythmia)
        value, words = (1, "the marked events") if marked else _answer(timeline, arrhythmia)
        yield Figure(arrhythmia.value, arrhythmia.label, value, "", words, events=marked, is_verdict=True, edition=1)


def marked_events(events: Iterable[Event], arrhythmia: Arrhythmia) -> tuple[Event, ...]:
    """Return those of its events that a person stands behind."""
    event_type = arrhythmia.event_type
    return tuple(event for event in events if event.type is event_type and event.status.by_person)


def _answer(timeline: Timeline, arrhythmia: Arrhythmia) -> tuple[int | None, str]:
    answer = timeline.scoring.arrhythmias.answer(arrhythmia)
    if answer is None:
        return None, NOBODY_ANSWERED
    if not answer and mostly_lost(timeline.valid({Kind.ECG}), timeline.between_lights):
        return None, "ruling it out needs an ECG that works for half of the recording"
    return int(answer), "the scorer's answer"
