"""What every open review does: it is read from its file, keeps up what follows from a change, and is saved."""

import dataclasses
import datetime as dt
import warnings
from collections.abc import Callable, Sequence
from enum import Flag, auto
from typing import Self

from msgspec.structs import replace

from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.analysis.studies import age_group_after, study_of
from sleepviewer.core import (
    SLEEP_STAGES,
    Event,
    Pass,
    Patient,
    Prediction,
    Recording,
    ReviewError,
    Scoring,
    Stage,
    Study,
)
from sleepviewer.core.details import DetailChange, StudyDetails, corrected_patient, details_of, merged_changes
from sleepviewer.core.event_index import EventIndex
from sleepviewer.detection.detections import Detections
from sleepviewer.detection.event_suggestions import EventSuggestions
from sleepviewer.detection.suggesting import fitting_stages
from sleepviewer.review.counting_events import CountingEvents, PatternInput
from sleepviewer.review.detail_log import without_unfinished
from sleepviewer.review.details import later_corrections, night_detail_changes
from sleepviewer.review.document import (
    FORMAT_VERSION,
    LogEntry,
    ReviewDocument,
    UnreadableReview,
)
from sleepviewer.review.manual import Edit, ManualScoring, NightEntries
from sleepviewer.review.recognising import described
from sleepviewer.review.saved import scoring_of
from sleepviewer.review.settings import load_settings
from sleepviewer.review.state import ReviewState
from sleepviewer.review.store import ReviewStore
from sleepviewer.review.suggestions import LearningInput, Suggestions

OPEN_ELSEWHERE = "This review is open in another window or program, so it is read-only here"
CLOSED = "This review is closed"
SIGNED = "This review is signed; start an amendment to change it"
_SLEEP_PATTERN: dict[Stage | None, int] = {Stage.W: 1, **dict.fromkeys(SLEEP_STAGES, 2), Stage.R: 3}


class Change(Flag):
    DECISIONS = auto()
    SUGGESTIONS = auto()
    EVENTS = auto()
    ENTRIES = auto()
    ACCESS = auto()  # signed, amended, or no longer read-only
    LEARNED = auto()  # with SUGGESTIONS: they moved by learning, which spares the epoch on the screen
    ALL = DECISIONS | SUGGESTIONS | EVENTS | ENTRIES | ACCESS


class OpenReview(ReviewState):
    """A signed review holds no lock, so that a window left open on it is in nobody's way."""

    def __init__(
        self,
        recording: Recording,
        scorer: str,
        *,
        blind: bool = False,
        in_background: bool = False,
        as_guest: bool = False,
    ) -> None:
        """`as_guest` opens someone else's review to be read, and leaves it free for them."""
        self.as_guest = as_guest
        self.recording = recording
        self.scorer = " ".join(scorer.split())
        if not self.scorer:
            raise ReviewError("The scorer's name is empty")
        self.store = self._new_store()
        self._in_background = in_background
        self._night_changes: tuple[DetailChange, ...] = ()  # the details typed in any review, as far as is known
        self._listeners: list[Callable[[Change], object]] = []
        settings = load_settings()
        self.analysis = NightAnalysis(recording, settings.lab)
        self._blank = ReviewDocument(
            format="sleepviewer review",
            version=FORMAT_VERSION,
            recording=described(recording),
            scorer=self.scorer,
            blind=blind,
            entries=NightEntries(self._first_study()),
            suggestions=(None,) * recording.epoch_count,
        )
        self.reload()

    # Opening and closing

    def reload(self) -> None:
        """Read the saved review anew, for writing if no other window has it."""
        if self.as_guest:
            self.locked_out = f"This is the review of {self.scorer}, so it is read-only here"
        else:
            self.locked_out = "" if self.store.lock() else OPEN_ELSEWHERE
        self.unreadable: UnreadableReview | None = None
        try:
            saved = self.store.load()
        except UnreadableReview as error:
            saved, self.unreadable, self.locked_out = None, error, str(error)
        self._record = record = saved or self._blank  # what has no faster home below
        self.scorer, self.revision = record.scorer, record.revision
        self.epoch = min(record.epoch, max(self.recording.epoch_count - 1, 0))
        self.manual = ManualScoring(dict(record.decisions), set(record.events), record.entries)
        self.suggestions = Suggestions(record.prediction, record.suggestions, record.shown)
        self.suggestions.learning = self.analysis.lab.learns
        self.event_suggestions = EventSuggestions(record.detections, record.adapted_events)
        self.log = list(record.log)
        self._undo: list[tuple[Edit, int]] = []
        self._redo: list[tuple[Edit, int]] = []
        self._begin_counting()
        self._is_released = False
        if self.signed and self.locked_out == OPEN_ELSEWHERE:
            self.locked_out, self._is_released = "", True
        self.release()
        if not self._in_background:
            self._adopt_details(night_detail_changes(self.recording))
        self._derive(Change.EVENTS | Change.ACCESS)
        self._announce(Change.ALL)

    def release(self) -> None:
        """Give up the lock of a signed review. Call it only when all is saved."""
        if self.signed and not self.store.why_spare:
            self._is_released = True
            self.store.unlock()

    def close(self) -> None:
        """Let another window or program write to the review."""
        if self.is_writer:
            self.store.try_to_return(self.document())
        self.store.unlock()
        self.locked_out = CLOSED

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def subscribe(self, listener: Callable[[Change], object]) -> None:
        self._listeners.append(listener)

    # Reading

    @property
    def prediction(self) -> Prediction | None:
        return self._record.prediction

    @property
    def detections(self) -> Detections | None:
        return self._record.detections

    @property
    def is_writer(self) -> bool:
        """Whether it is for this program to save the review."""
        return not (self.locked_out or self._is_released)

    @property
    def details(self) -> StudyDetails:
        return details_of(self.recording.patient, self._record.detail_changes)

    @property
    def patient(self) -> Patient:
        """The header's patient, with what has been typed over it."""
        return corrected_patient(self.recording.patient, self._record.detail_changes)

    @property
    def corrected_recording(self) -> Recording:
        """For the stager, which asks the age. Nothing is matched or exported by it."""
        return self.recording.with_patient(self.patient)

    @property
    def later_corrections(self) -> tuple[str, ...]:
        """The notice of a signed review whose details have been corrected in another since."""
        return later_corrections(self.recording.patient, self._record.detail_changes, self._night_changes)

    @property
    def blind(self) -> bool:
        return self._record.blind

    @property
    def signed(self) -> bool:
        return self._record.signed

    @property
    def read_only(self) -> str:
        """Why the review cannot be changed; empty where it can."""
        return self.locked_out or (SIGNED if self.signed else "")

    def was_searched(self, which: Pass) -> bool:
        """Tell whether the detectors have looked for a pass's events."""
        return self.detections is not None and which in self.detections.passes

    def document(self) -> ReviewDocument:
        """Return a snapshot, which any thread may save."""
        return self._document_with(self.counting.own.events)

    def _document_with(self, events: tuple[Event, ...]) -> ReviewDocument:
        return replace(
            self._record,
            revision=self.revision,
            epoch=self.epoch,
            entries=self.manual.entries,
            decisions=dict(self.manual.decisions),
            events=events,
            suggestions=tuple(self.suggestions.stages),
            shown=dict(self.suggestions.shown),
            adapted_events=dict(self.event_suggestions.adapted),
            log=tuple(self.log),
        )

    def scoring(self) -> Scoring:
        scoring = scoring_of(self.document(), None if self.pending_patterns else self.events)
        return dataclasses.replace(scoring, notices=(*scoring.notices, *self.later_corrections))

    def with_night_before(self, scoring: Scoring) -> Scoring:
        """Return a scoring of this review with the night that lies beside it now, if it is an MSLT. Any thread may."""
        from sleepviewer.review.night_before import with_night_before

        return with_night_before(scoring, self.analysis)

    def pending_learning(self) -> LearningInput | None:
        return None if self.signed else self.suggestions.pending_learning(self.manual)

    # Changing

    def require_writable(self) -> None:
        self._require_held()
        if self.signed:
            raise ReviewError(SIGNED)

    def _require_held(self) -> None:
        if self.locked_out == OPEN_ELSEWHERE and not self._in_background:
            self.reload()
        if self.locked_out:
            raise ReviewError(self.locked_out)

    @property
    def _teaching_events(self) -> EventIndex:
        """One switch serves stages and events."""
        return self.counting.own if self.suggestions.learning else EventIndex()

    def _apply(self, edit: Edit) -> Edit:
        """Make an edit, and return the one that takes it back."""
        inverse = self.manual.apply(edit)
        self.counting.change_own(removed=inverse.added, added=inverse.removed)
        return inverse

    def _changed(self, change: Change, summary: str = "", by: str = "") -> None:
        self.revision += 1
        if summary:
            self.log.append(LogEntry(dt.datetime.now().astimezone(), by or self.scorer, summary, self.revision))
        if not self._in_background and self._learn():
            change |= Change.SUGGESTIONS
        self._announce(self._derive(change))
        if not self._in_background:
            self.store.save(self.document())
            if self.store.why_spare:
                warnings.warn(f"The review is saved as {self.store.path}: {self.store.why_spare}", stacklevel=1)
            self.release()

    def _learn(self) -> bool:
        learning_input = self.pending_learning()
        if learning_input:
            self.suggestions.set_adapted(learning_input, learning_input.learn())
        return bool(learning_input)

    def _new_store(self) -> ReviewStore:
        return ReviewStore(self.recording, self.scorer)

    def _first_study(self) -> Study:
        unscored = Scoring(start=self.recording.start, patient=self.recording.patient)
        return study_of(unscored, self.analysis.lab, self.recording)

    def _set_study(self, study: Study) -> None:
        self.manual.entries = replace(self.manual.entries, study=study)

    def _adopt_details(self, changes: Sequence[DetailChange]) -> bool:
        """Return whether any is new. The rules follow the birth date, unless a person chose them against it."""
        history = merged_changes(self._night_changes, self._record.detail_changes, changes)
        self._night_changes = tuple(without_unfinished(history))
        if self.signed or self._night_changes == self._record.detail_changes:
            return False
        before = self.patient
        self._record = replace(self._record, detail_changes=self._night_changes)

        def following(entries: NightEntries) -> NightEntries:
            study = entries.study
            age_group = age_group_after(study.age_group, before, self.patient, self.recording.start, study.rules)
            return replace(entries, study=replace(study, age_group=age_group))

        self.manual.entries = following(self.manual.entries)
        # Or an undo would bring back the rules of the old birth date.
        for steps in (self._undo, self._redo):
            for place, (edit, shown_count) in enumerate(steps):
                if edit.entries:
                    steps[place] = dataclasses.replace(edit, entries=following(edit.entries)), shown_count
        return True

    def _derive(self, change: Change) -> Change:
        """Bring what follows from a change up to date, and return all that has changed."""
        if change & (Change.SUGGESTIONS | Change.ENTRIES):
            self.suggestions.update(self.manual)
        if not self._in_background and not self.signed and self.event_suggestions.learn(self._teaching_events):
            change |= Change.EVENTS
        if self._infer_study(change):
            change |= Change.ENTRIES
        before = self.counting.standing, self.counting.possible_misses
        self._follow_detections(change)
        if before != (self.counting.standing, self.counting.possible_misses):
            change |= Change.EVENTS
        if change & (Change.EVENTS | Change.ENTRIES):
            were_sought = self.was_searched(Pass.AROUSALS) or Pass.AROUSALS in self.manual.entries.completed
            self.suggestions.set_arousals(self.counting.standing.columns, were_sought)
        return change

    def _begin_counting(self) -> None:
        self.counting = CountingEvents(self.manual.events, self._imported_events, self.detections)
        self.pending_patterns: PatternInput | None = None  # what is still to be found, after a key in a window
        self._found_from: object = None

    @property
    def _imported_events(self) -> tuple[Event, ...]:
        return self.manual.entries.imported.events if self.manual.entries.imported else ()

    def _follow_detections(self, change: Change) -> None:
        """Bring the suggested events up to date. A window's keys do not wait for those that go by the whole night."""
        is_new = self.counting.detections is not self.detections
        if is_new or self.counting.imported_events is not self._imported_events:
            self._begin_counting()
        if not self.detections:
            return
        stages = self.hypnogram()
        # Suggested events depend on where there is sleep and R, and not on NREM's depth.
        source = [_SLEEP_PATTERN.get(stage, 0) for stage in stages], dict(self.event_suggestions.adapted)
        if source != self._found_from:
            self.counting.set_found(fitting_stages(self.event_suggestions.found(), stages, self.detections))
        if source != self._found_from or change & (Change.EVENTS | Change.ENTRIES):
            self.pending_patterns = self.counting.pattern_input(Scoring(tuple(stages)).with_study(self.study))
        self._found_from = source
        if self.pending_patterns and (is_new or not self._in_background or change & (Change.ENTRIES | Change.ACCESS)):
            self.counting.set_patterns(self.pending_patterns.find())
            self.pending_patterns = None

    def _infer_study(self, change: Change) -> bool:
        """Return whether the study has changed. A window's keys do not wait for the signals to be consulted."""
        if self._in_background and self.prediction and not change & (Change.ENTRIES | Change.ACCESS):
            return False
        # Of the events, only what is written in them can tell the type of a study that has its recording.
        notes = tuple(self.counting.own.picked(self.counting.own.columns.has_text))
        before, scoring = self.study, scoring_of(self._document_with(notes), notes)
        signals = None if self._in_background else self.analysis.signals_if_read
        self._set_study(study_of(scoring, self.analysis.lab, self.recording, signals))
        return self.study != before

    def _announce(self, change: Change) -> None:
        for listener in self._listeners:
            listener(change)
