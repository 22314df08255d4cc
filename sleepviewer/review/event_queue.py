"""Where in a pass a technician's next look is best spent."""

import random
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from sleepviewer.core import EPOCH_S, Event, EventType, Flags, Pass, Stage, Status
from sleepviewer.core.event_index import EventColumns
from sleepviewer.core.events import JUDGED_TYPES
from sleepviewer.core.stages import PENDING_STATUSES
from sleepviewer.detection.merging import possible_rivals, rivals
from sleepviewer.indices.sleep import UNSCORABLE, WAKE, epoch_codes
from sleepviewer.indices.spans import touches
from sleepviewer.review.manual import SpotCheck
from sleepviewer.review.state import ReviewState

_BIOCALIBRATION = frozenset({EventType.EYES_OPEN, EventType.EYES_CLOSED})
# The usual page then has room for the desaturation of the last event too.
_SPOT_CHECK_EPOCHS = {Pass.BREATHING: 3, Pass.LIMBS: 3, Pass.AROUSALS: 1}
_SPOT_CHECKS = 3  # with suggestions, and as many without


class CountingTime:
    """Where an event would count in something: between the lights, in sleep, and outside the biocalibration."""

    def __init__(self, review: ReviewState) -> None:
        codes = epoch_codes(review.hypnogram())
        is_counted = np.zeros(len(codes), bool)
        is_counted[np.fromiter(review.counted_epochs, np.intp)] = True
        is_scorable = is_counted & (codes != UNSCORABLE)
        # How many epochs lie before each in which an event counts. An arousal, in the second row, counts in W too.
        self._epochs_before = np.zeros((2, len(codes) + 1), np.intp)
        self._epochs_before[:, 1:] = np.cumsum([is_scorable & (codes != WAKE), is_scorable], axis=1)
        self._calibration = review.counting.standing.of_types(_BIOCALIBRATION)

    def holds(self, event: Event) -> bool:
        return bool(self.holds_each(EventColumns.of([event]))[0])

    def holds_each(self, events: EventColumns) -> Flags:
        before, rows = self._epochs_before, events.has_type([EventType.AROUSAL]).astype(np.intp)
        edges = np.floor([events.onsets_s / EPOCH_S, events.ends_s / EPOCH_S + 1])
        first, stop = edges.clip(0, before.shape[1] - 1).astype(np.intp)
        counts: Flags = before[rows, stop] > before[rows, first]
        for mark in self._calibration:
            counts &= (events.ends_s <= mark.onset_s) | (mark.end_s <= events.onsets_s)
        return counts


def are_waiting(events: EventColumns, which: Pass, time: CountingTime) -> Flags:
    """Flag a pass's pending events that are worth a look."""
    flags = events.has_type(JUDGED_TYPES[which]) & events.has_status(PENDING_STATUSES)
    rows = np.flatnonzero(flags)
    flags[rows] = time.holds_each(events.at(rows))
    return flags


def waiting_events(review: ReviewState, which: Pass) -> Iterator[Event]:
    """Yield a pass's suggestions and then its possible misses that are worth a look, each in time order."""
    time = CountingTime(review)
    for index in (review.counting.standing, review.counting.possible_misses):
        yield from index.walk(are_waiting(index.columns, which, time))


def doubtful_events(review: ReviewState, which: Pass, skip: Sequence[Event] = ()) -> Iterator[Event]:
    """Yield a pass's pending suggestions and possible misses, the most doubtful first.

    Suggestions that have no probability, such as another scoring's, come last and in time order.
    """
    time, counting, candidates = CountingTime(review), review.counting, review.event_suggestions.by_doubt(which)
    near = [one for index in (counting.standing, counting.possible_misses) for one in possible_rivals(index, skip)]
    left_out = {near[place] for place in rivals(near, skip)}  # learning may have moved them since
    for event in compress(candidates, time.holds_each(EventColumns.of(candidates))):
        if event not in left_out and (event in counting.standing or event in counting.possible_misses):
            yield event
    left_out.update(candidates)
    yield from (event for event in waiting_events(review, which) if event not in left_out)


def draw_spot_checks(review: ReviewState, which: Pass) -> list[SpotCheck]:
    """Draw a few stretches of sleep at random, in time order: some with pending suggestions, and some with no event."""
    length, counted, done = _SPOT_CHECK_EPOCHS[which], review.counted_epochs, review.manual.entries.event_spot_checks
    stretches = [
        SpotCheck(which, first * EPOCH_S, (first + length) * EPOCH_S)
        for first in range(0, review.recording.epoch_count, length)
        if all(at in counted and review.stage_of(at) not in (Stage.W, Stage.U) for at in range(first, first + length))
    ]
    stretches = [stretch for stretch in stretches if stretch not in done]
    starts_s, stops_s = (np.array([getattr(one, end) for one in stretches], float) for end in ("start_s", "stop_s"))
    events = [event for event in review.events if event.type in JUDGED_TYPES[which]]
    is_pending = touches(starts_s, stops_s, [event for event in events if event.status is Status.SUGGESTED])
    drawn = []
    for flags in (is_pending, ~touches(starts_s, stops_s, events)):
        pool = list(compress(stretches, flags))
        drawn += random.sample(pool, min(_SPOT_CHECKS, len(pool)))
    return sorted(drawn, key=lambda check: check.start_s)
