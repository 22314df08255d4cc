"""Learns from each decision, off the thread that takes the keys."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer

from sleepviewer.gui.threads import BackgroundJob, BackgroundJobs
from sleepviewer.viewing.state import ViewState

# Long enough for the page to reach the screen before learning competes for the processor.
_DELAY_MS = 15
_Learned = TypeVar("_Learned")


class BackgroundLearning(QObject):
    def __init__(self, state: ViewState, jobs: BackgroundJobs, parent: QObject) -> None:
        super().__init__(parent)
        self._state, self._jobs = state, jobs
        self._due = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._due.timeout.connect(self._learn)

    def soon(self) -> None:
        """Learn from whatever has changed since the last time."""
        self._due.start()

    def finish(self) -> None:
        """Learn all that is due here and now, for a step that must not be overtaken by it."""
        review = self._state.review
        stages = review.pending_learning()
        if stages:
            review.set_adapted(stages, stages.learn())
        for events in iter(review.pending_event_learning, None):
            review.set_adapted_events(events, events.learn())
        if review.pending_patterns:
            review.set_patterns(review.pending_patterns, review.pending_patterns.find())

    def _learn(self) -> None:
        if "learning" in self._jobs:
            self.soon()
            return
        review = self._state.review
        stages = review.pending_learning()
        if stages:
            self._start(stages.learn, partial(review.set_adapted, stages))
            return
        queue = self._state.epoch_queue
        plan = None if self._state.event_queue.is_in_use else queue.pending_plan(self._state.position.epoch)
        events = None if plan else review.pending_event_learning()
        if plan:
            self._start(plan, queue.set_plan)
        elif events:
            self._start(events.learn, partial(review.set_adapted_events, events))
        elif review.pending_patterns:
            self._start(review.pending_patterns.find, partial(review.set_patterns, review.pending_patterns))

    def _start(self, learn: Callable[[], _Learned], take: Callable[[_Learned], None]) -> None:
        def done(learned: _Learned) -> None:
            take(learned)
            self.soon()  # one decision can teach several passes

        def failed(reason: str) -> None:
            self._state.said.notify(f"Learning failed: {reason}")

        self._jobs.start("learning", BackgroundJob(lambda monitor: learn(), done, failed))
