"""The open review: the one mutable object, which views subscribe to."""

import operator
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sleepviewer.analysis.lab import StudyChoice
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.core import (
    SILENT,
    Event,
    Monitor,
    Pass,
    Prediction,
    ReviewError,
    Stage,
    StudyType,
)
from sleepviewer.core.events import PASS_TYPES
from sleepviewer.core.night_before import NightBefore
from sleepviewer.core.waves import Waves
from sleepviewer.detection.candidates import AdaptedCandidates
from sleepviewer.detection.detections import Detections
from sleepviewer.detection.event_suggestions import EventLearningInput, EventSuggestions
from sleepviewer.formats.recordings import open_recording
from sleepviewer.review import edits, event_edits
from sleepviewer.review.counting_events import PatternInput
from sleepviewer.review.document import ReviewDocument
from sleepviewer.review.event_queue import doubtful_events
from sleepviewer.review.manual import Edit
from sleepviewer.review.opened import OPEN_ELSEWHERE, SIGNED, Change
from sleepviewer.review.settings import load_settings
from sleepviewer.review.signing import SignableReview
from sleepviewer.review.stage_queue import most_doubtful
from sleepviewer.review.suggestions import LearningInput

if TYPE_CHECKING:
    from sleepviewer.analysis.intervals import IndexInterval
    from sleepviewer.analysis.results import Field
    from sleepviewer.staging.learning import AdaptedPrediction

__all__ = ["OPEN_ELSEWHERE", "SIGNED", "Change", "Review", "open_review"]


class Review(SignableReview):
    """One scorer's work on one night.

    After each change it learns and saves before it returns. With `in_background` the owner does both instead,
    through `pending_learning`, `pending_patterns` and `document`, so that neither delays a key.
    """

    def adopt_recording_marks(self) -> None:
        """Begin a new review with the lights and the night's notes that the recording itself holds."""
        self.store.take_marks()
        if self._record.marks_taken or self.unreadable or self.signed:
            return
        self._record = replace(self._record, marks_taken=True)
        if self.recording.annotations or self.recording.gaps:
            from sleepviewer.review.importing import recording_marks

            change = _change_of(self._apply(recording_marks(self, blind=self.blind)))
            if change:
                self.revision += 1
                self._announce(self._derive(change))

    # Reading

    @property
    def waves(self) -> Waves | None:
        """The waves that were found with the stages, unless the rule for slow waves has changed since."""
        waves = self.prediction.waves if self.prediction else None
        return waves if waves and waves.follow(self.study.rules) else None

    @property
    def has_first_look(self) -> bool:
        """Whether the suggested stages are early ones, which the full staging will replace."""
        return self._record.first_look

    @property
    def is_staged(self) -> bool:
        """Whether the model has had its say on every epoch between the lights."""
        model = self.suggestions.model
        return bool(model and not self.has_first_look and all(model.first_answer[at] for at in self.counted_epochs))

    @property
    def spot_checks(self) -> tuple[int, ...]:
        return self._record.spot_checks

    def next_doubtful(self, skip: Collection[int] = (), near: int | None = None) -> int | None:
        """Return the undecided epoch between the lights that is most worth a look, or `None` when all are decided."""
        learning_input = self.pending_learning()
        if learning_input:
            self.set_adapted(learning_input, learning_input.learn())
        return most_doubtful(self, skip, near)

    def next_doubtful_event(self, scoring_pass: str) -> Event | None:
        """Return the suggestion or possible miss that is most worth a look, of "breathing", "arousals" or "limbs"."""
        if scoring_pass not in PASS_TYPES:
            raise ValueError(f"{scoring_pass!r} is not a pass with events; use one of {', '.join(PASS_TYPES)}")
        return next(doubtful_events(self, Pass(scoring_pass)), None)

    @property
    def study_key(self) -> str:
        """What a medical record knows the study by."""
        return self._record.recording.study_key

    def figures(self) -> dict[str, "Field"]:
        """Return the fields of the JSON report."""
        return self.analysis.results(self.with_night_before(self.scoring())).fields()

    def intervals(self) -> dict[str, "IndexInterval"]:
        """Return how far the main indices could still move, by their names in `figures`."""
        scoring = self.scoring()
        figures = self.analysis.figures(scoring)
        return self.analysis.intervals(scoring, figures, self.detections, self.counting.own.events)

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
        inverse = self._apply(edit)
        if inverse.is_empty:
            return
        self._redo.clear()
        if merge and self._undo and self._undo[-1][0].summary == edit.summary == self.log[-1].text:
            self._changed(_change_of(inverse))
        else:
            self._undo.append((inverse, len(self.suggestions.shown)))
            self._changed(_change_of(inverse), edit.summary)

    def undo(self) -> Edit | None:
        """Take back the last edit, and return it; `None` where there is none."""
        return self._step(self._undo, self._redo, "Undid")

    def redo(self) -> Edit | None:
        return self._step(self._redo, self._undo, "Redid")

    def set_spot_checks(self, epochs: Sequence[int]) -> None:
        self.require_writable()
        self._record = replace(self._record, spot_checks=tuple(epochs))
        self._changed(Change.SUGGESTIONS, f"Drew {len(epochs)} epochs for a spot check")

    # The models' changes, none of which touches a person's work

    def auto_stage(self, eeg: Sequence[str] = (), eog: Sequence[str] = (), monitor: Monitor = SILENT) -> None:
        """Suggest a stage for each epoch between the lights. Named channels replace the automatic choice."""
        self._require_suggestions()
        analysis = NightAnalysis(self.corrected_recording, self.analysis.lab)
        study, alpha = self.study, self.manual.entries.alpha
        self.set_prediction(analysis.stage(study.lights, eeg, eog, rules=study.rules, monitor=monitor, alpha=alpha))

    def auto_detect(self, monitor: Monitor = SILENT) -> None:
        """Suggest events under the review's study. What a person has accepted, changed or rejected stays."""
        self._require_suggestions()
        self.set_detections(self.analysis.detect(self.scoring(), monitor=monitor))

    def take_inferred_type(self, study_type: StudyType) -> None:
        """Follow what the signals have shown, unless a person chose the type. It is saved with the next change."""
        if not self.study.type_chosen and study_type != self.study.type:
            self._set_study(replace(self.study, type=study_type))
            self._announce(self._derive(Change.EVENTS | Change.ENTRIES))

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

    def set_waves(self, waves: Waves) -> None:
        """Put newly found waves with the prediction, if there is one."""
        self._require_suggestions()
        if self.prediction:
            prediction = replace(self.prediction, waves=waves)
            self._record = replace(self._record, prediction=prediction)
            self.suggestions.set_prediction(prediction)
            self._changed(Change.SUGGESTIONS, "Looked for spindles, eye movements and other waves")

    def set_detections(self, detections: Detections) -> None:
        self._require_suggestions()
        self._record = replace(self._record, detections=detections)
        self.event_suggestions = EventSuggestions(detections, {})
        self._changed(Change.EVENTS, f"The detectors looked for {', '.join(sorted(detections.passes)) or 'events'}")

    def borrow(self, other: ReviewDocument) -> None:
        """Take what the models found for another review of the night, where this one has nothing of theirs yet."""
        if other.prediction and not other.first_look and not self.prediction:
            self.set_prediction(other.prediction)
        if (
            other.detections
            and not other.detections.is_first_look
            and not self.detections
            and other.entries.study == self.study
        ):
            self.set_detections(other.detections)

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

    def set_patterns(self, pattern_input: PatternInput, patterns: Sequence[Event]) -> None:
        """Take the result of `pattern_input.find()`, unless the review has changed since."""
        if pattern_input is self.pending_patterns:
            before, self.pending_patterns = self.counting.standing, None
            self.counting.set_patterns(patterns)
            if self.counting.standing is not before:
                self._announce(Change.EVENTS | Change.LEARNED)

    def _still_there(self, event: Event) -> Event:
        """Another decision may have changed a pending event since it was handed out, or accepted it along the way."""
        found = self.current(event) or self.rival_of(event)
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
        target.append((self._apply(edit), len(self.suggestions.shown)))
        if edit.decisions and self.suggestions.adapted:
            self._learn()  # or the epoch that comes on the screen next would keep what the edit taught
        self._changed(_change_of(edit) | Change.SUGGESTIONS, f"{verb}: {edit.summary}")
        return edit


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


def _change_of(edit: Edit) -> Change:
    parts = {Change.DECISIONS: edit.decisions, Change.EVENTS: edit.added or edit.removed, Change.ENTRIES: edit.entries}
    return Change(sum(change.value for change, part in parts.items() if part))
