"""The open review: the one mutable object, which views subscribe to."""

import datetime as dt
import operator
import os
import warnings
from collections.abc import Callable, Collection, Sequence
from enum import Flag, auto
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from sleepviewer.analysis.lab import StudyChoice
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.analysis.studies import study_of
from sleepviewer.core import (
    SILENT,
    SLEEP_STAGES,
    Event,
    Monitor,
    Pass,
    Prediction,
    Recording,
    ReviewError,
    Scoring,
    Signature,
    Stage,
    Study,
    StudyType,
)
from sleepviewer.core.details import StudyDetails, details_of, merged_changes
from sleepviewer.core.events import PASS_TYPES, event_order
from sleepviewer.core.interpretation import Interpretation
from sleepviewer.core.night_before import NightBefore
from sleepviewer.core.sample_marks import sample_marks
from sleepviewer.core.waves import Waves
from sleepviewer.detection.candidates import AdaptedCandidates
from sleepviewer.detection.detections import Detections
from sleepviewer.detection.event_suggestions import EventLearningInput, EventSuggestions
from sleepviewer.detection.merging import rivals
from sleepviewer.formats.recordings import open_recording
from sleepviewer.review import edits, event_edits, signatures
from sleepviewer.review.details import new_changes, night_detail_changes
from sleepviewer.review.document import (
    FORMAT_VERSION,
    LogEntry,
    ReviewDocument,
    UnreadableReview,
)
from sleepviewer.review.event_queue import doubtful_events
from sleepviewer.review.manual import Edit, ManualScoring, NightEntries
from sleepviewer.review.recognising import described
from sleepviewer.review.saved import events_of, scoring_of
from sleepviewer.review.settings import load_settings
from sleepviewer.review.stage_queue import most_doubtful
from sleepviewer.review.state import ReviewState
from sleepviewer.review.store import ReviewStore
from sleepviewer.review.suggestions import LearningInput, Suggestions

if TYPE_CHECKING:
    from sleepviewer.analysis.intervals import IndexInterval
    from sleepviewer.analysis.results import Field
    from sleepviewer.staging.learning import AdaptedPrediction

OPEN_ELSEWHERE = "This review is open in another window or program, so it is read-only here"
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


class Review(ReviewState):
    """One scorer's work on one night.

    After each change it learns and saves before it returns. With `in_background` the owner does both instead,
    through `pending_learning` and `document`, so that neither delays a key.
    """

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
        self.store = ReviewStore(recording, self.scorer)
        self._in_background = in_background
        self._listeners: list[Callable[[Change], object]] = []
        settings = load_settings()
        self.analysis = NightAnalysis(recording, settings.lab)
        unscored = Scoring(start=recording.start, patient=recording.patient)
        self._blank = ReviewDocument(
            format="sleepviewer review",
            version=FORMAT_VERSION,
            recording=described(recording),
            scorer=self.scorer,
            blind=blind,
            entries=NightEntries(study_of(unscored, settings.lab, recording)),
            suggestions=(None,) * recording.epoch_count,
        )
        self.reload()

    # Opening and closing

    def reload(self) -> None:
        """Read the saved review anew, for writing if no other window has it."""
        if self.as_guest:
            self.locked_out = f"This is the signed review of {self.scorer}, so it is read-only here"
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
        self.events = self.possible_misses = ()
        self._sleep_pattern: list[int] = []
        self._derive(Change.EVENTS | Change.ACCESS)
        self._announce(Change.ALL)

    def adopt_recording_marks(self) -> None:
        """Begin a new review with the lights and the night's notes that the recording itself holds."""
        self.store.take_marks()
        if self._record.marks_taken or self.unreadable or self.signed:
            return
        self._record = replace(self._record, marks_taken=True)
        if self.recording.annotations or self.recording.gaps:
            from sleepviewer.review.importing import recording_marks

            change = _change_of(self.manual.apply(recording_marks(self, blind=self.blind)))
            if change:
                self.revision += 1
                self._announce(self._derive(change))

    def close(self) -> None:
        """Let another window or program write to the review."""
        if not self.locked_out:
            self.store.try_to_return(self.document())
        self.store.unlock()
        self.locked_out = "This review is closed"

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
    def waves(self) -> Waves | None:
        """The waves that were found with the stages, unless the rule for slow waves has changed since."""
        waves = self.prediction.waves if self.prediction else None
        return waves if waves and waves.slow_wave_uv == self.study.rules.slow_wave_uv else None

    @property
    def is_staged(self) -> bool:
        """Whether the model has had its say on every epoch between the lights."""
        model = self.suggestions.model
        return bool(model and not self._record.first_look and all(model.first_answer[at] for at in self.counted_epochs))

    @property
    def detections(self) -> Detections | None:
        return self._record.detections

    @property
    def spot_checks(self) -> tuple[int, ...]:
        return self._record.spot_checks

    @property
    def details(self) -> StudyDetails:
        return details_of(self.recording.patient, self._record.detail_changes)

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

    def next_doubtful(self, skip: Collection[int] = ()) -> int | None:
        """Return the undecided epoch between the lights that is most worth a look, or `None` when all are decided."""
        learning_input = self.pending_learning()
        if learning_input:
            self.set_adapted(learning_input, learning_input.learn())
        return most_doubtful(self, skip)

    def next_doubtful_event(self, scoring_pass: str) -> Event | None:
        """Return the suggestion or possible miss that is most worth a look, of "breathing", "arousals" or "limbs"."""
        if scoring_pass not in PASS_TYPES:
            raise ValueError(f"{scoring_pass!r} is not a pass with events; use one of {', '.join(PASS_TYPES)}")
        return next(doubtful_events(self, Pass(scoring_pass)), None)

    def document(self) -> ReviewDocument:
        """Return a snapshot, which any thread may save."""
        return replace(
            self._record,
            revision=self.revision,
            epoch=self.epoch,
            entries=self.manual.entries,
            decisions=dict(self.manual.decisions),
            suggestions=tuple(self.suggestions.stages),
            shown=dict(self.suggestions.shown),
            adapted_events=dict(self.event_suggestions.adapted),
            log=tuple(self.log),
        )

    @property
    def study_key(self) -> str:
        """What a medical record knows the study by."""
        return self._record.recording.study_key

    def scoring(self) -> Scoring:
        return scoring_of(self.document(), self.events)

    def figures(self) -> dict[str, "Field"]:
        """Return the fields of the JSON report."""
        return self.analysis.results(self.with_night_before(self.scoring())).fields()

    def with_night_before(self, scoring: Scoring) -> Scoring:
        """Return a scoring of this review with the night that lies beside it now, if it is an MSLT. Any thread may."""
        from sleepviewer.review.night_before import with_night_before

        return with_night_before(scoring, self.analysis)

    def intervals(self) -> dict[str, "IndexInterval"]:
        """Return how far the main indices could still move, by their names in `figures`."""
        scoring = self.scoring()
        return self.analysis.intervals(scoring, self.analysis.figures(scoring), self.detections, self._record.events)

    # A person's changes

    def set_stage(self, epoch: int, stage: str) -> None:
        """Decide an epoch, counted from 0, as W, N1, N2, N3, R or U."""
        epoch = operator.index(epoch)
        if not 0 <= epoch < self.recording.epoch_count:
            raise IndexError(f"there is no epoch {epoch}; the recording has 0 to {self.recording.epoch_count - 1}")
        if stage not in list(Stage):
            raise ValueError(f"{stage!r} is not a stage; use one of {', '.join(Stage)}")
        self.require_writable()
        self.apply(edits.decide(self, epoch, Stage(stage)))

    def accept_event(self, event: Event) -> None:
        """Accept a suggestion or a possible miss, with what belongs to it. The other suggestions learn from it."""
        self.require_writable()
        self.apply(event_edits.accept_event(self, self._still_there(event)))

    def reject_event(self, event: Event) -> None:
        """Reject a suggestion or a possible miss, or delete a person's event. The other suggestions learn from it."""
        self.require_writable()
        self.apply(event_edits.delete_event(self, self._still_there(event)))

    def apply(self, edit: Edit, *, merge: bool = False) -> None:
        """Make one undoable change; `sleepviewer.review.edits` builds them.

        With `merge`, a change of the entries that goes on from the last, as typing does, joins its step and log entry.
        """
        self.require_writable()
        inverse = self.manual.apply(edit)
        if inverse.is_empty:
            return
        self._redo.clear()
        if merge and self._undo and self._undo[-1][0].summary == edit.summary == self.log[-1].text:
            self._changed(_change_of(inverse))
        else:
            self._undo.append((inverse, len(self.suggestions.shown)))
            self._changed(_change_of(inverse), edit.summary)

    def set_details(self, **typed: object) -> None:
        """Type or correct patient and study details, by their names in `details`. The recording stays as it is."""
        self.require_writable()
        history = merged_changes(self._record.detail_changes, night_detail_changes(self.recording))
        changes = new_changes(self.recording.patient, history, typed, self.scorer, _now())
        self._record = replace(self._record, detail_changes=merged_changes(history, changes))
        if changes:
            self._changed(Change.ENTRIES, f"Changed the details: {', '.join(change.field for change in changes)}")

    def undo(self) -> Edit | None:
        """Take back the last edit, and return it; `None` where there is none."""
        return self._step(self._undo, self._redo, "Undid")

    def redo(self) -> Edit | None:
        return self._step(self._redo, self._undo, "Redid")

    def sign(self) -> None:
        """Freeze the review, with its suggestions, its study and its figures, under the scorer's name."""
        from sleepviewer.analysis.signing import figures_to_sign

        self.require_writable()
        self._set_study(replace(self.with_night_before(self.analysis.settled(self.scoring())).study, type_chosen=True))
        self._derive(Change.ENTRIES)
        figures = figures_to_sign(self.analysis.results(self.scoring()))
        signature = Signature(self.scorer, _now(), figures, tuple(sample_marks(self.recording))[-1:])
        self._record = signatures.signed(self._record, signature)
        self._undo.clear()
        self._redo.clear()
        for epoch in self.counted_epochs:
            self.suggestions.mark_shown(epoch)
        self._changed(Change.ACCESS, "Signed")

    def amend(self, reason: str) -> None:
        """Open a signed review for changes. It must then be signed again."""
        self._require_held()
        self._record = signatures.amended(self._record, self.scorer, reason, _now())
        signed = self._record.signatures[-1].figures
        has_grown = signed is not None and signed.epoch_count < self.recording.epoch_count
        if has_grown or (self.detections and self.detections.is_outgrown):
            self.manual.entries = replace(self.manual.entries, completed=frozenset())
        self._changed(Change.ACCESS, f"Began an amendment: {reason.strip()}")

    def countersign(self, physician: str, interpretation: str, diagnosis: str = "", recommendation: str = "") -> None:
        """Make a signed study final, under a physician's name."""
        self._require_held()
        written = Interpretation(interpretation, diagnosis, recommendation)
        self._record = signatures.countersigned(self._record, physician, written, _now())
        self._changed(Change.ACCESS, "Countersigned", by=physician)

    def return_to_scorer(self, physician: str, note: str) -> None:
        """Lift the scorer's signature, with a note of what is to be looked at again."""
        self._require_held()
        self._record = signatures.returned(self._record, physician, note, _now())
        self._changed(Change.ACCESS, f"Returned the study: {note.strip()}", by=physician)

    def set_spot_checks(self, epochs: Sequence[int]) -> None:
        self.require_writable()
        self._record = replace(self._record, spot_checks=tuple(epochs))
        self._changed(Change.SUGGESTIONS, f"Drew {len(epochs)} epochs for a spot check")

    # The models' changes, none of which touches a person's work

    def auto_stage(self, eeg: Sequence[str] = (), eog: Sequence[str] = (), monitor: Monitor = SILENT) -> None:
        """Suggest a stage for each epoch between the lights. Named channels replace the automatic choice."""
        self._require_suggestions()
        self.set_prediction(self.analysis.stage(self.study.lights, eeg, eog, monitor=monitor))

    def auto_detect(self, monitor: Monitor = SILENT) -> None:
        """Suggest events under the review's study. What a person has accepted, changed or rejected stays."""
        self._require_suggestions()
        self.set_detections(self.analysis.detect(self.scoring(), monitor=monitor))

    def take_inferred_type(self, study_type: StudyType) -> None:
        """Follow what the signals have shown, unless a person chose the type. It is saved with the next change."""
        if not self.study.type_chosen and study_type != self.study.type:
            self._set_study(replace(self.study, type=study_type))
            self._announce(self._derive(Change.EVENTS) | Change.ENTRIES)

    def take_night_before(self, night: NightBefore | None) -> None:
        """Follow what was found beside an MSLT, unless a person chose. It is saved with the next change."""
        if not (self.study.night_before_chosen or self.signed) and night != self.study.night_before:
            self._set_study(replace(self.study, night_before=night))
            self._announce(Change.ENTRIES)

    def set_prediction(self, prediction: Prediction, *, keep_shown: bool = False, first_look: bool = False) -> None:
        self._require_suggestions()
        self._record = replace(self._record, prediction=prediction, first_look=first_look)
        self.suggestions.set_prediction(prediction)
        if not keep_shown:
            # The epoch on the screen keeps its suggestion, or Space might accept one that came a moment before.
            self.suggestions.shown = {
                at: stage for at, stage in self.suggestions.shown.items() if at == self.epoch and self._in_background
            }
        self._changed(Change.SUGGESTIONS, f"Staged by {prediction.model} from {', '.join(prediction.lost)}")

    def set_detections(self, detections: Detections) -> None:
        self._require_suggestions()
        self._record = replace(self._record, detections=detections)
        self.event_suggestions = EventSuggestions(detections, {})
        self._changed(Change.EVENTS, f"The detectors looked for {', '.join(sorted(detections.passes)) or 'events'}")

    def borrow(self, other: ReviewDocument) -> None:
        """Take what the models found for another review of the night, where this one has nothing of theirs yet."""
        if other.prediction and not other.first_look and not self.prediction:
            self.set_prediction(other.prediction)
        if other.detections and not self.detections and other.entries.study == self.study:
            self.set_detections(other.detections)

    def pending_learning(self) -> LearningInput | None:
        return None if self.signed else self.suggestions.pending_learning(self.manual)

    def set_adapted(self, learning_input: LearningInput, adapted: "AdaptedPrediction") -> None:
        """Take the result of `learning_input.learn()`, unless the review has changed since."""
        if learning_input == self.pending_learning():
            self.suggestions.set_adapted(learning_input, adapted)
            self._announce(self._derive(Change.SUGGESTIONS) | Change.LEARNED)

    def pending_event_learning(self) -> EventLearningInput | None:
        return None if self.signed else next(self.event_suggestions.pending_learning(self._teaching_events), None)

    def set_adapted_events(self, learning_input: EventLearningInput, adapted: AdaptedCandidates) -> None:
        """Take the result of `learning_input.learn()`, unless the review has changed since."""
        if not self.signed and learning_input in self.event_suggestions.pending_learning(self._teaching_events):
            self.event_suggestions.set_adapted(learning_input, adapted)
            self._announce(self._derive(Change.EVENTS) | Change.LEARNED)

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
    def _teaching_events(self) -> Sequence[Event]:
        """One switch serves stages and events."""
        return self._record.events if self.suggestions.learning else ()

    def _still_there(self, event: Event) -> Event:
        """Another decision may have changed a pending event since it was handed out, or accepted it along the way."""
        found = self.current(event) or rivals([event], (*self.events, *self.possible_misses)).get(0)
        if found is None:
            raise ReviewError(f"The review has no {event.type} at {event.onset_s:g} s; it may have been rejected")
        return found

    def _require_suggestions(self) -> None:
        self.require_writable()
        if self.blind:
            raise ReviewError("A blind review takes no suggestions")

    def _step(self, source: list[tuple[Edit, int]], target: list[tuple[Edit, int]], verb: str) -> Edit | None:
        self.require_writable()
        if not source:
            return None
        edit, shown_count = source.pop()
        if source is self._undo and edit.decisions:
            # Epochs seen since the edit may hold what was learned from it.
            self.suggestions.forget_shown(keep=shown_count)
        target.append((self.manual.apply(edit), len(self.suggestions.shown)))
        if edit.decisions and self.suggestions.adapted:
            self._learn()  # or the epoch that comes on the screen next would keep what the edit taught
        self._changed(_change_of(edit) | Change.SUGGESTIONS, f"{verb}: {edit.summary}")
        return edit

    def _changed(self, change: Change, summary: str = "", by: str = "") -> None:
        self.revision += 1
        if summary:
            self.log.append(LogEntry(_now(), by or self.scorer, summary, self.revision))
        if not self._in_background and self._learn():
            change |= Change.SUGGESTIONS
        self._announce(self._derive(change))
        if not self._in_background:
            self.store.save(self.document())
            if self.store.why_spare:
                warnings.warn(f"The review is saved as {self.store.path}: {self.store.why_spare}", stacklevel=1)

    def _learn(self) -> bool:
        learning_input = self.pending_learning()
        if learning_input:
            self.suggestions.set_adapted(learning_input, learning_input.learn())
        return bool(learning_input)

    def _set_study(self, study: Study) -> None:
        self.manual.entries = replace(self.manual.entries, study=study)

    def _derive(self, change: Change) -> Change:
        """Bring what follows from a change up to date, and return all that has changed."""
        if change & (Change.SUGGESTIONS | Change.ENTRIES):
            self.suggestions.update(self.manual)
        if change & Change.EVENTS:
            self._record = replace(self._record, events=tuple(sorted(self.manual.events, key=_own_order)))
        if not self._in_background and not self.signed and self.event_suggestions.learn(self._teaching_events):
            change |= Change.EVENTS
        if self._infer_study(change):
            change |= Change.ENTRIES
        stages = self.hypnogram()
        # Suggested events depend on where there is sleep and R, and not on NREM's depth.
        pattern = [_SLEEP_PATTERN.get(stage, 0) for stage in stages] if self.detections else []
        if change & (Change.EVENTS | Change.ENTRIES) or pattern != self._sleep_pattern:
            events = events_of(self.manual.entries, stages, self._record.events, self.event_suggestions)
            if events != (self.events, self.possible_misses):
                self.events, self.possible_misses = events
                change |= Change.EVENTS
        self._sleep_pattern = pattern
        if change & (Change.EVENTS | Change.ENTRIES):
            were_sought = self.was_searched(Pass.AROUSALS) or Pass.AROUSALS in self.manual.entries.completed
            self.suggestions.set_arousals(self.events, were_sought)
        return change

    def _infer_study(self, change: Change) -> bool:
        """Return whether the study has changed. A window's keys do not wait for the signals to be consulted."""
        if self._in_background and self.prediction and not change & (Change.ENTRIES | Change.ACCESS):
            return False
        before, scoring = self.study, scoring_of(self.document(), self._record.events)
        signals = None if self._in_background else self.analysis.signals_if_read
        self._set_study(study_of(scoring, self.analysis.lab, self.recording, signals))
        return self.study != before

    def _announce(self, change: Change) -> None:
        for listener in self._listeners:
            listener(change)


def open_review(path: str | os.PathLike[str], scorer: str | None = None, study: str | None = None) -> Review:
    """Open a scorer's review of a recording, or begin one. Each change is saved before its call returns.

    `study` is night, home, titration, mslt or mwt, and overrules the type that the recording shows.
    """
    if study is not None and study not in list(StudyType):
        raise ValueError(f"{study!r} is not a type of study; use one of {', '.join(StudyType)}")
    review = Review(open_recording(Path(path)), load_settings().scorer_name if scorer is None else scorer)
    if review.unreadable:
        review.close()
        raise review.unreadable
    review.adopt_recording_marks()
    if study is not None and (study != review.study.type or not review.read_only):
        try:
            review.apply(edits.choose_study(review, StudyChoice(StudyType(study))))
        except ReviewError:
            review.close()
            raise
    return review


def _own_order(event: Event) -> tuple[object, ...]:
    """A changed event may differ from its rejected original in status alone, and a set has no order of its own."""
    return (*event_order(event), event.status)


def _change_of(edit: Edit) -> Change:
    parts = {Change.DECISIONS: edit.decisions, Change.EVENTS: edit.added or edit.removed, Change.ENTRIES: edit.entries}
    return Change(sum(change.value for change, part in parts.items() if part))


def _now() -> dt.datetime:
    return dt.datetime.now().astimezone()
