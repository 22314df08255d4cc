"""Which event to look at next."""

from sleepviewer.core import NIGHT_NOTES, Event, EventType, Pass, Status
from sleepviewer.review.event_queue import CountingTime, doubtful_events, draw_spot_checks
from sleepviewer.review.manual import SpotCheck
from sleepviewer.review.review import Review
from sleepviewer.viewing.display import Display
from sleepviewer.viewing.notifier import Notifier

_NEVER_STEPPED_TO = (EventType.SNORING, EventType.EYES_OPEN, EventType.EYES_CLOSED)


class EventQueue:
    """The current pass's stretches of a spot check, or else its pending events from the most doubtful down."""

    def __init__(self, review: Review, display: Display) -> None:
        self.changed = Notifier[()]()
        self.doubtful_only = True  # whether a decision advances to the next doubtful event
        self._steps_in_time = False
        self._review, self._display = review, display
        self._pass = display.current_pass
        self._passed_over: list[Event] = []
        self._trail: list[Event] = []
        self._drawn: list[SpotCheck] = []
        self._planned_from: object = None
        self._planned: Event | None = None
        display.changed.subscribe(self._follow_pass)

    @property
    def is_in_use(self) -> bool:
        """Whether the keys of the queue work on events, and not on stages."""
        return self._pass is not Pass.STAGES

    @property
    def goes_by_doubt(self) -> bool:
        """Whether the next decision leads to a doubtful event. Whoever came by a step in time goes on in time."""
        return self.doubtful_only and not self._steps_in_time

    def step_in_time(self) -> None:
        """Let decisions advance in time, until the next doubtful event is asked for."""
        self._steps_in_time = True

    def toggle_doubtful_only(self) -> None:
        """Let a decision advance to the next doubtful event, or again to the next in time."""
        self.doubtful_only = not self.doubtful_only
        self.changed.notify()

    def likely_after(self, event: Event | None) -> Event | None:
        """Return the most doubtful of the others. It does not wait for what the answer on this one will teach."""
        review, skipped = self._review, [*self._passed_over, *([event] if event else [])]
        source = review.counting.standing, review.counting.possible_misses, self._pass, skipped, review.revision
        if source != self._planned_from:
            self._planned_from = source
            self._planned = next(doubtful_events(review, self._pass, skipped), None)
        return self._planned

    def advance_from(self, event: Event | None, *, passing_over: bool = False) -> Event | None:
        """Return the next event, if any. Those passed over come round again after all others."""
        self._steps_in_time = False
        following = self.likely_after(event)
        if following is None:
            self._passed_over = []
            following = self.likely_after(event)
        if event and passing_over and event.status.is_pending:
            self._passed_over.append(event)
        return following

    def leave(self, event: Event) -> None:
        """Remember an event for the way back."""
        self._trail.append(event)

    def back(self) -> Event | None:
        """Return the event that was left last, as it was then."""
        event = self._trail.pop() if self._trail else None
        if event in self._passed_over:
            self._passed_over.remove(event)
        return event

    @property
    def spot_check(self) -> SpotCheck | None:
        """The stretch that is up for a spot check."""
        return next(iter(self._waiting_checks), None)

    @property
    def spot_check_place(self) -> tuple[int, int]:
        """The number of that stretch, and how many were drawn."""
        return len(self._drawn) - len(self._waiting_checks) + 1, len(self._drawn)

    def begin_spot_check(self) -> None:
        """Draw some stretches of sleep at random."""
        self._drawn = draw_spot_checks(self._review, self._pass)
        self.changed.notify()

    def skip_spot_check(self) -> None:
        """Leave the stretch that is up unchecked."""
        self._drawn = [check for check in self._drawn if check != self.spot_check]
        self.changed.notify()

    def end_spot_check(self) -> None:
        """Leave the remaining stretches unchecked."""
        self._drawn = []
        self.changed.notify()

    @property
    def _waiting_checks(self) -> list[SpotCheck]:
        done = self._review.manual.entries.event_spot_checks
        return [check for check in self._drawn if check not in done]

    def _follow_pass(self) -> None:
        if self._pass is not self._display.current_pass:
            self._pass = self._display.current_pass
            self._passed_over, self._trail, self._drawn = [], [], []
            self._steps_in_time = False
            self.changed.notify()


def is_stepped_over(event: Event, time: CountingTime) -> bool:
    """Tell whether a suggestion is snoring, or lies in wake or the biocalibration. A position matters even in wake."""
    if event.status is not Status.SUGGESTED:
        return False
    if event.type in _NEVER_STEPPED_TO:
        return True
    return event.type not in (*NIGHT_NOTES, EventType.BAD_SIGNAL, EventType.AWAKE) and not time.holds(event)
