"""What a review holds now. Edits are built from this, and `Review` makes and saves them."""

from collections.abc import Collection

from sleepviewer.core import Event, Recording, Scoring, Stage, Study
from sleepviewer.detection.event_suggestions import EventSuggestions
from sleepviewer.detection.merging import rivals
from sleepviewer.review.manual import ManualScoring
from sleepviewer.review.suggestions import Suggestions

_MOVES_BY_S = 10


class ReviewState:
    recording: Recording
    scorer: str
    manual: ManualScoring
    suggestions: Suggestions
    events: tuple[Event, ...]  # what counts now, in time order: a person's events and the pending suggestions
    possible_misses: tuple[Event, ...]
    event_suggestions: EventSuggestions
    is_sample = False  # of a reliability round, and so not the night's scoring
    reference: Scoring | None = None  # the answers that a finished sample is shown against

    @property
    def spot_checks(self) -> tuple[int, ...]:
        """The epochs that were drawn at random for a look."""
        raise NotImplementedError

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
        imported = self.manual.entries.imported
        return [event for event in (*self.manual.events, *(imported.events if imported else ())) if event.unexplained]

    def current(self, event: Event) -> Event | None:
        """Return an event as it is now. Learning changes a pending one's probability, and may move or retype it."""
        if not event.status.is_pending:
            return event if event in self.events else None
        near = [one for one in (*self.events, *self.possible_misses) if abs(one.onset_s - event.onset_s) <= _MOVES_BY_S]
        if event in near:
            return event
        pending = [
            one for one in near if one.status.is_pending and (one.probability is None) == (event.probability is None)
        ]
        return rivals([event], pending).get(0)

    def hypnogram(self) -> list[Stage | None]:
        return self.suggestions.hypnogram(self.manual)

    def stage_of(self, epoch: int) -> Stage | None:
        decision = self.manual.decisions.get(epoch)
        return decision.stage if decision else self.suggestions.stages[epoch]
