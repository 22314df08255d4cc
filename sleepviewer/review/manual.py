"""What a person has done to a night, and how it is changed and changed back."""

from dataclasses import dataclass, field

from msgspec import Struct

from sleepviewer.core import AlphaFinding, Event, EventType, Pass, Stage, Status, Study
from sleepviewer.core.arrhythmias import NO_ANSWERS, ArrhythmiaAnswers
from sleepviewer.core.chosen_pages import ChosenPage


class Decision(Struct, frozen=True):
    stage: Stage
    status: Status
    scorer: str


class ImportedSuggestions(Struct, frozen=True):
    """Another scoring, taken as suggestions. Its stages go before the model's."""

    source: str
    stages: tuple[Stage | None, ...]
    events: tuple[Event, ...]
    model: str = ""  # what the scoring said of itself; `source` may be a file's name, which is never exported


class SpotCheck(Struct, frozen=True):
    """A stretch drawn at random, in which a person looks for the events of one pass."""

    which: Pass
    start_s: float
    stop_s: float


class AttachedVideo(Struct, frozen=True):
    """A video or sound file that a person has placed in the night. It is never exported."""

    path: str  # from the recording's folder, where it lies in or below that
    start_s: float
    digest: str  # of the file's beginning


class NightEntries(Struct, frozen=True):
    """What a person has set for the night as a whole."""

    study: Study
    completed: frozenset[Pass] = frozenset()
    notes: str = ""
    alpha: AlphaFinding | None = None
    arrhythmias: ArrhythmiaAnswers = NO_ANSWERS
    chosen_pages: tuple[ChosenPage, ...] = ()  # in the order of the night
    imported: ImportedSuggestions | None = None
    event_spot_checks: tuple[SpotCheck, ...] = ()  # those that are done
    videos: tuple[AttachedVideo, ...] = ()
    sought: frozenset[EventType] = frozenset()  # findings that an imported scoring had looked for


@dataclass(frozen=True)
class Edit:
    """One step of undo. It holds only what changes, so that a history of any length stays small."""

    summary: str
    epoch: int | None = None  # where to look to see it
    decisions: dict[int, Decision | None] = field(default_factory=dict)
    added: frozenset[Event] = frozenset()
    removed: frozenset[Event] = frozenset()
    entries: NightEntries | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.decisions or self.added or self.removed or self.entries)


@dataclass
class ManualScoring:
    decisions: dict[int, Decision]
    events: set[Event]  # a person's own, and the suggestions that they accepted or rejected
    entries: NightEntries

    @property
    def looked_at(self) -> dict[int, Stage]:
        """The stages that were decided one by one. Nobody looked at the epochs of an accepted range."""
        return {epoch: each.stage for epoch, each in self.decisions.items() if each.status != Status.ACCEPTED_RANGE}

    def apply(self, edit: Edit) -> Edit:
        """Make an edit, and return the one that takes it back, which is empty where nothing changed."""
        before = {epoch: old for epoch, new in edit.decisions.items() if (old := self.decisions.get(epoch)) != new}
        for epoch in before:
            if decision := edit.decisions[epoch]:
                self.decisions[epoch] = decision
            else:
                del self.decisions[epoch]
        added, removed = edit.added - self.events, (edit.removed - edit.added) & self.events
        self.events -= removed
        self.events |= added
        old_entries = None
        if edit.entries and edit.entries != self.entries:
            old_entries, self.entries = self.entries, edit.entries
        return Edit(edit.summary, edit.epoch, before, added=removed, removed=added, entries=old_entries)
