"""What is suggested now for events: the detectors' candidates, moved by the decisions made so far."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from sleepviewer.core import Event, Pass
from sleepviewer.core.event_index import EventIndex
from sleepviewer.core.events import JUDGED_TYPES, PASS_TYPES
from sleepviewer.detection.candidates import TEACHING_STATUSES, AdaptedCandidates, doubt, offered_events, unadapted
from sleepviewer.detection.detections import Detections


@dataclass(frozen=True)
class EventLearningInput:
    """All that one pass's adapted candidates depend on. It can be worked out on any thread."""

    detections: Detections
    which: Pass
    teachers: tuple[Event, ...]

    def learn(self) -> AdaptedCandidates:
        from sleepviewer.detection.adapting import Adaptation  # not for the first page

        return Adaptation(self.detections.candidates[self.which], self.teachers).adapted()


class EventSuggestions:
    """The detectors' events, and what has been learned about them so far."""

    def __init__(self, detections: Detections | None, adapted: Mapping[Pass, AdaptedCandidates]) -> None:
        self.detections, self.adapted = detections, dict(adapted)
        self._learned: dict[Pass, tuple[Event, ...]] = {}
        self._offered: dict[Pass, list[Event]] = {}

    def offered(self, which: Pass) -> list[Event]:
        """Return a pass's candidates by row, whether or not a person has dealt with them."""
        if not self.detections or which not in self.detections.candidates:
            return []
        if which not in self._offered:
            self._offered[which] = offered_events(self.detections.candidates[which], self.adapted.get(which))
        return self._offered[which]

    def found(self) -> list[Event]:
        """Return all that the detectors offer, with and without a probability."""
        plain = self.detections.events if self.detections else ()
        return [*plain, *(event for which in PASS_TYPES for event in self.offered(which))]

    def pending_learning(self, own: EventIndex) -> Iterator[EventLearningInput]:
        """Yield what must be learned to bring each pass up to date with a person's events."""
        for which in self.detections.candidates if self.detections else ():
            teaches = own.columns.has_type(JUDGED_TYPES[which]) & own.columns.has_status(TEACHING_STATUSES)
            teachers = tuple(own.picked(teaches))
            if self.detections and teachers != self._learned.get(which, None if which in self.adapted else ()):
                yield EventLearningInput(self.detections, which, teachers)

    def set_adapted(self, learning_input: EventLearningInput, adapted: AdaptedCandidates) -> None:
        which = learning_input.which
        self.adapted[which], self._learned[which] = adapted, learning_input.teachers
        self._offered.pop(which, None)

    def learn(self, own: EventIndex) -> bool:
        """Learn here and now, and return whether there was anything to learn."""
        pending = list(self.pending_learning(own))
        for learning_input in pending:
            self.set_adapted(learning_input, learning_input.learn())
        return bool(pending)

    def by_doubt(self, which: Pass) -> list[Event]:
        """Return a pass's candidates, those most worth a look first."""
        offered = self.offered(which)
        if not self.detections or not offered:
            return []
        candidates = self.detections.candidates[which]
        order = np.argsort(-doubt(candidates, self.adapted.get(which) or unadapted(candidates)), kind="stable")
        return [offered[row] for row in order.tolist()]
