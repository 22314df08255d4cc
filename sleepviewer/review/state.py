"""What a review holds now. Edits are built from this, and `Review` makes and saves them."""

from collections.abc import Collection
from copy import copy

from sleepviewer.core import Event, EventType, Recording, Scoring, Stage, Study
from sleepviewer.detection.event_suggestions import EventSuggestions
from sleepviewer.detection.merging import possible_rivals, rivals
from sleepviewer.review.counting_events import CountingEvents
from sleepviewer.review.manual import Edit, ManualScoring
from sleepviewer.review.suggestions import Suggestions

_MOVES_BY_S = 10


class ReviewState:
    recording: Recording
    scorer: str
    manual: ManualScoring
    suggestions: Suggestions
    counting: CountingEvents
    event_suggestions: EventSuggestions
    is_sample = False  # of a reliability round, and so not the night's scoring
    reference: Scoring | None = None  # the answers that a finished sample is shown against

    @property
    def spot_checks(self) -> tuple[int, ...]:
        """The epochs that were drawn at random for a look."""
        raise NotImplementedError

    @property
    def events(self) -> tuple[Event, ...]:
        """What counts now, in time order: a person's events and the pending suggestions."""
        return self.counting.standing.events

    @property
    def possible_misses(self) -> tuple[Event, ...]:
        return self.counting.possible_misses.events

    @property
    def study(self) -> Study:
        return self.manual.entries.study

    @property
    def counted_epochs(self) -> Collection[int]:
        """The epochs between the lights, in order."""
        return self.study.lights.epochs(self.recording.epoch_count)

    @property
    def stages(self) -> list[str | None]:
        """The name of each epoch's stage: the decision where there is one, else the suggestion, else `None`."""
        return [stage and stage.value for stage in self.hypnogram()]

    @property
    def unexplained_events(self) -> list[Event]:
        """The imported events whose labels wait for an answer."""
        comments = (index.of_types([EventType.COMMENT]) for index in (self.counting.own, self.counting.imported))
        return [event for each in comments for event in each if event.unexplained]

    def events_within(self, start_s: float, stop_s: float) -> list[Event]:
        """Return the events, and then the possible misses, that touch a stretch of time."""
        return [*self.counting.standing.within(start_s, stop_s), *self.counting.possible_misses.within(start_s, stop_s)]

    def rival_of(self, event: Event) -> Event | None:
        """Return the event or possible miss that is a reading of the same thing, which may be the event itself."""
        indexes = self.counting.standing, self.counting.possible_misses
        return rivals([event], [one for index in indexes for one in possible_rivals(index, [event])]).get(0)

    def current(self, event: Event) -> Event | None:
        """Return an event as it is now. Learning changes a pending one's probability, and may move or retype it."""
        if event in self.counting.standing or event in self.counting.possible_misses:
            return event
        if not event.status.is_pending:
            return None
        around = self.events_within(event.onset_s - _MOVES_BY_S, event.onset_s + _MOVES_BY_S)
        near = [one for one in around if abs(one.onset_s - event.onset_s) <= _MOVES_BY_S]
        pending = [
            one for one in near if one.status.is_pending and (one.probability is None) == (event.probability is None)
        ]
        return rivals([event], pending).get(0)

    def copy_after(self, edit: Edit) -> "ReviewState":
        """Return the stages as they would be after an edit of them, for another thread to look ahead in."""
        future = copy(self)
        future.manual = ManualScoring(dict(self.manual.decisions), set(), self.manual.entries)
        future.manual.apply(edit)
        future.suggestions = copy(self.suggestions)
        future.suggestions.shown = dict(self.suggestions.shown)
        return future

    def hypnogram(self) -> list[Stage | None]:
        return self.suggestions.hypnogram(self.manual)

    def stage_of(self, epoch: int) -> Stage | None:
        decision = self.manual.decisions.get(epoch)
        return decision.stage if decision else self.suggestions.stages[epoch]
