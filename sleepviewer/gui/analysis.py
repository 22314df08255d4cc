"""What is worked out about a night in the background: trends, stages, events and figures."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.core import (
    FLOW_KINDS,
    SLEEP_STAGES,
    Floats,
    Kind,
    ModelError,
    Monitor,
    Pass,
    Prediction,
    Study,
    StudyType,
)
from sleepviewer.core.ages import is_infant
from sleepviewer.core.derivations import standard_derivations
from sleepviewer.core.estimate import OneSensorEstimate
from sleepviewer.core.night_before import NightBefore
from sleepviewer.core.waves import Waves
from sleepviewer.detection.detections import Detections
from sleepviewer.dsp.spectrogram import epoch_spectrogram
from sleepviewer.gui.following import follow
from sleepviewer.gui.threads import BackgroundJob, BackgroundJobs
from sleepviewer.review.details import changes_in
from sleepviewer.review.document import ReviewDocument
from sleepviewer.review.review import Change
from sleepviewer.review.saved import saved_documents, scoring_of
from sleepviewer.review.settings import own_settings
from sleepviewer.sensors.signals import Signals
from sleepviewer.viewing.findings import Findings, findings_of
from sleepviewer.viewing.state import ViewState

if TYPE_CHECKING:
    from pathlib import Path

    from sleepviewer.analysis.intervals import IndexInterval
    from sleepviewer.detection.eyes.states import EyeStates
    from sleepviewer.indices.figure import Figures
    from sleepviewer.review.other_files import OtherFiles

_HEAD_START_MS = 800  # at most, for the first suggestion, whose process yields to the window's threads
_FIGURES_DELAY_MS, _LONGEST_FIGURES_DELAY_MS = 150, 2000
_Counted = tuple["Figures", dict[str, "IndexInterval"], Findings, OneSensorEstimate | None]


class BackgroundAnalysis(QObject):
    changed = Signal()
    figures_changed = Signal()

    def __init__(self, state: ViewState, jobs: BackgroundJobs, parent: QObject) -> None:
        super().__init__(parent)
        self._state, self._jobs = state, jobs
        self.signals: Signals | None = None
        self.spectrogram: Floats | None = None
        self.figures: Figures | None = None
        self.intervals: dict[str, IndexInterval] = {}  # by the keys of their figures
        self.estimate: OneSensorEstimate | None = None
        self.eye_states: EyeStates | None = None
        self.notices: tuple[str, ...] = ()
        self.other_reviews: list[ReviewDocument] = []
        self.scorings_beside: list[Path] = []
        self.other_files: OtherFiles | None = None
        self.failures: dict[str, str] = {}  # by job
        self._channels: tuple[Sequence[str], Sequence[str]] | None = None
        self._study, self._patient = state.review.study, state.review.patient
        self._alpha = state.review.manual.entries.alpha
        self._inferred: object = None  # what the last figures took the study for
        self.sensors_judged = False
        self._begun = False
        self._counting = QTimer(self, singleShot=True, interval=_FIGURES_DELAY_MS)
        self._counting.timeout.connect(self._count)
        self._reading = QTimer(self, singleShot=True, interval=_HEAD_START_MS)
        self._reading.timeout.connect(self._read_the_night)
        follow(self, state.review_changed, self._review_changed)
        follow(self, state.display.changed, self._find_waves_if_due)

    def begin(self) -> None:
        """Look at what lies beside the recording, then read its trends and make the suggestions that are due."""

        def failed(reason: str) -> None:
            self._failed("survey", "", reason)
            self._go_on()

        self._jobs.start("survey", BackgroundJob(self._survey, self._surveyed, failed))

    def stage(self, eeg: Sequence[str] = (), eog: Sequence[str] = (), *, anew: bool = False) -> None:
        """Stage the night. Unless `anew`, epochs that have been on the screen keep their suggestion."""
        from sleepviewer.staging.inputs import is_automatic_choice, staging_inputs

        review = self._state.review

        def failed(reason: str) -> None:
            self._failed("staging", "The night was not staged, since ", reason)
            self._detect_if_due()

        self._clear_failure("staging")
        try:
            staging_inputs(review.corrected_recording, eeg, eog)
        except ModelError as error:
            if anew or not self._has_stages_without_model:
                failed(str(error))
            else:
                self._detect_if_due()
            return

        def take(prediction: Prediction, *, first_look: bool = False) -> None:
            if not review.read_only:
                self._state.fresh.expect_stages()
                review.set_prediction(prediction, keep_shown=not anew, first_look=first_look)
            if self._reading.isActive():
                self._read_the_night()
            if not first_look:
                self._detect_if_due()
                self._find_waves_if_due()

        if is_automatic_choice(review.corrected_recording, eeg, eog):
            eeg = eog = ()  # so that the reserve and the occipital alpha are not left out
        self._channels = eeg, eog
        analysis = NightAnalysis(review.corrected_recording, review.analysis.lab)
        study, alpha = review.study, review.manual.entries.alpha
        work = partial(analysis.stage, study.lights, eeg, eog, rules=study.rules, alpha=alpha, shown_epoch=review.epoch)
        preview = None if review.prediction else partial(take, first_look=True)
        self._jobs.start("staging", BackgroundJob(work, take, failed, "Staging", preview, apart=True))

    def detect(self) -> None:
        state = self._state

        def take(detections: Detections) -> None:
            if not state.review.read_only:
                state.fresh.expect_events()
                state.review.set_detections(detections)

        self._clear_failure("detection")
        work = partial(state.review.analysis.detect, state.review.scoring())
        failed = partial(self._failed, "detection", "No events were suggested: ")
        self._jobs.start("detection", BackgroundJob(work, take, failed, "Finding events", apart=True))

    def judge_eyes(self, failed: Callable[[str], object]) -> None:
        """Work out when the eyes were open and when closed."""
        from sleepviewer.detection.eyes.states import eye_states

        review = self._state.review
        stages, lab_folder = review.scoring().stages, review.analysis.lab.model
        work = partial(eye_states, review.recording, review.events, stages=stages, lab_folder=lab_folder)
        self._jobs.start("eyes", BackgroundJob(work, self.set_eye_states, failed, "Judging the eyes", apart=True))

    def set_eye_states(self, states: "EyeStates | None") -> None:
        self.eye_states = states
        self.changed.emit()

    def _survey(self, monitor: object) -> tuple[tuple[str, ...], list[ReviewDocument], list["Path"]]:
        from threadpoolctl import threadpool_limits

        from sleepviewer.formats.scorings.finding import has_embedded_scoring, scorings_beside

        # After each product of the learner, idle BLAS threads would spin on the core that draws the next page.
        threadpool_limits(1)
        recording, scorer = self._state.recording, self._state.review.scorer
        others = [each for each in saved_documents(recording, skip_unreadable=True) if each.scorer != scorer]
        embedded = [recording.path] if has_embedded_scoring(recording) else []
        return recording.notices, others, [*embedded, *scorings_beside(recording)]

    def _surveyed(self, found: tuple[tuple[str, ...], list[ReviewDocument], list["Path"]]) -> None:
        self.notices, self.other_reviews, self.scorings_beside = found
        self._state.review.take_details(changes_in(self.other_reviews))
        self._go_on()

    def _look_for_other_files(self, monitor: Monitor) -> "OtherFiles":
        from sleepviewer.review.other_files import other_files_of

        return other_files_of(self._state.recording, monitor)

    def _take_other_files(self, found: "OtherFiles") -> None:
        self.other_files = found
        self.changed.emit()

    def _look_for_night_before(self) -> None:
        review = self._state.review
        if review.study.type is StudyType.MSLT:
            scoring = review.scoring()
            failed = partial(self._failed, "night before", "The night before could not be looked for: ")

            def find(monitor: object) -> NightBefore | None:
                return review.with_night_before(scoring).night_before

            self._jobs.start("night before", BackgroundJob(find, review.take_night_before, failed))

    def _go_on(self) -> None:
        self._state.review.adopt_recording_marks()
        self._begun = True
        self.changed.emit()
        self._make_suggestions_if_due()
        if "staging" in self._jobs:
            self._reading.start()
        else:
            self._read_the_night()

    def _read_the_night(self) -> None:
        state, review = self._state, self._state.review
        self._reading.stop()
        not_searched = partial(self._failed, "other files", "Other files of this night could not be looked for: ")
        failed = partial(self._failed, "trends", "The night's trends could not be read: ")
        self._jobs.start("other files", BackgroundJob(self._look_for_other_files, self._take_other_files, not_searched))
        self._jobs.start("trends", BackgroundJob(review.analysis.signals, self._take_signals, failed))
        self._look_for_night_before()
        derivations = standard_derivations(state.recording.channels)
        eeg = [each for each in derivations if each.kind == Kind.EEG and each.rate_hz >= 1]
        if eeg and state.recording.epoch_count:
            central = next((each for each in eeg if each.electrode.startswith("C")), eeg[0])
            work = partial(epoch_spectrogram, state.recording, central)
            self._jobs.start("spectrogram", BackgroundJob(work, self._take_spectrogram, failed))

    def _make_suggestions_if_due(self) -> None:
        review = self._state.review
        if self._takes_suggestions and own_settings().stage_on_opening:
            for other in self.other_reviews:
                review.borrow(other)
            if review.is_staged or not review.study.type.is_staged:
                self._detect_if_due()
            else:
                self.stage()
        self._find_waves_if_due()

    @property
    def _takes_suggestions(self) -> bool:
        return not (self._state.review.read_only or self._state.review.blind)

    @property
    def _has_stages_without_model(self) -> bool:
        """Whether a person or an import has staged the night, so that nobody misses the model."""
        review = self._state.review
        stages = set(map(review.stage_of, review.counted_epochs))
        return not review.prediction and None not in stages and not stages.isdisjoint(SLEEP_STAGES)

    @property
    def _detection_is_due(self) -> bool:
        found = self._state.review.detections
        if self._state.review.study.type.has_naps and not found:
            return False  # naps are scored for their stages; events are suggested on request
        return self._takes_suggestions and (not found or found.are_outdated) and own_settings().detect_after_staging

    @property
    def _is_waiting_for_models(self) -> bool:
        return "staging" in self._jobs or "detection" in self._jobs

    def _detect_if_due(self) -> None:
        if self._detection_is_due:
            self.detect()

    def _find_waves_if_due(self) -> None:
        """Find waves that staging has not brought: to mark them, after a change of their rule, or in an old review."""
        state, review = self._state, self._state.review
        is_under_way = "staging" in self._jobs or "waves" in self._jobs or "waves" in self.failures
        if state.waves or review.blind or is_under_way or not self._begun:
            return
        is_kept_staged = review.is_staged and self._takes_suggestions and own_settings().stage_on_opening
        if not (state.display.shows_wave_marks or (review.prediction and review.prediction.waves) or is_kept_staged):
            return

        def take(waves: Waves) -> None:
            if self._takes_suggestions and not review.waves:
                review.set_waves(waves)
            state.set_unsaved_waves(waves)

        work = partial(review.analysis.waves, review.study.rules)
        failed = partial(self._failed, "waves", "The waves could not be found: ")
        self._jobs.start("waves", BackgroundJob(work, take, failed, "Finding waves", apart=True))

    def _detect_again(self) -> None:
        found = self._state.review.detections
        if found and found.is_first_look and "staging" in self._jobs:
            return  # it follows the staging anyway
        if self._takes_suggestions and (found or "detection" in self._jobs):
            self.detect()

    def _take_signals(self, signals: Signals) -> None:
        self.signals = signals
        self.changed.emit()
        self._find_first_events()
        self._count()

    def _find_first_events(self) -> None:
        """Breathing needs no stages, and is quickly judged once the sensors are read."""
        review = self._state.review
        has_flow = self.signals and self.signals.of_kinds(FLOW_KINDS)

        def take(found: Detections) -> None:
            if self._takes_suggestions and not review.detections and Pass.BREATHING in found.passes:
                self._state.fresh.expect_events()
                review.set_detections(found)

        if has_flow and self._detection_is_due and self._is_waiting_for_models and not review.detections:
            work = partial(review.analysis.first_events, review.scoring())
            self._jobs.start("first events", BackgroundJob(work, take, lambda _: None))  # `detect` will say why

    def _judge_sensors(self, signals: Signals) -> None:
        """Read the fast sensors once, so that nothing waits for them later."""

        def judge(monitor: Monitor) -> None:
            for sensor in signals.sensors:
                monitor.step(0)
                _ = sensor.working

        def judged(_: None) -> None:
            self.sensors_judged = True
            self._count()

        failed = partial(self._failed, "sensors", "The sensors could not be checked: ")
        self._jobs.start("sensors", BackgroundJob(judge, judged, failed))

    def _take_spectrogram(self, spectrogram: Floats) -> None:
        self.spectrogram = spectrogram
        self.changed.emit()

    def _follow_patient(self) -> None:
        """A typed ID may find the night before, and a typed birth date may show that this is no infant."""
        review = self._state.review
        before, self._patient = self._patient, review.patient
        if before == self._patient or not self._begun or not self._takes_suggestions:
            return
        self._look_for_night_before()
        was_refused = "staging" in self.failures and is_infant(before, review.recording.start)
        if was_refused and not is_infant(self._patient, review.recording.start):
            self.stage()

    def _review_changed(self, change: Change) -> None:
        review = self._state.review
        if change & Change.ENTRIES:
            self._follow_patient()
            self._follow_alpha()
        self._counting.start()
        if "staging" in self.failures and self._has_stages_without_model:
            self._clear_failure("staging")
        before, study = self._study, review.study
        self._study = study
        if study == before or not self._begun or not self._takes_suggestions:
            return
        if (study.type, study.night_before_chosen) != (before.type, before.night_before_chosen):
            self._look_for_night_before()
        if _stated(study) != _stated(before):
            self._detect_again()
            self._find_waves_if_due()
        if not study.type.is_staged or review.is_staged:
            return
        lights_moved = study.lights != before.lights and (review.prediction or "staging" in self._jobs)
        if lights_moved or (not before.type.is_staged and own_settings().stage_on_opening):
            self.stage(*self._channels or self._saved_channels())

    def _follow_alpha(self) -> None:
        """Stage again when the sleeper is found to have no alpha rhythm, and when that is taken back."""
        review = self._state.review
        before, self._alpha = self._alpha, review.manual.entries.alpha
        lacked, lacks = (bool(finding and not finding.has_rhythm) for finding in (before, self._alpha))
        if lacked == lacks or not self._takes_suggestions or not (review.prediction or "staging" in self._jobs):
            return
        from sleepviewer.detection.waves.sites import is_occipital, wave_sites

        if any(map(is_occipital, wave_sites(review.recording.channels).occipital)):
            self.stage(*self._channels or self._saved_channels())

    def _saved_channels(self) -> tuple[Sequence[str], Sequence[str]]:
        """Return the EEG and the EOG of the saved prediction, which the scorer may have chosen."""
        if self._state.review.has_first_look:
            return (), ()  # its one EEG was nobody's choice
        prediction = self._state.review.prediction
        used = [
            each
            for each in standard_derivations(self._state.recording.channels)
            if prediction and each.label in prediction.lost
        ]
        eeg, eog = ([each.label for each in used if each.kind == kind] for kind in (Kind.EEG, Kind.EOG))
        return eeg, eog

    def _count(self) -> None:
        signals, review = self.signals, self._state.review
        if not signals:
            return
        if "figures" in self._jobs:
            self._counting.start()  # a count cannot be stopped, and several at once would slow the keys
            return
        document, events = review.document(), review.events
        sensors, started_s = signals.sensors if self.sensors_judged else (), time.monotonic()

        def count(monitor: object) -> _Counted:
            from sleepviewer.indices.timeline import Timeline

            scoring = scoring_of(document, events)
            figures = review.analysis.figures(scoring)
            findings = findings_of(Timeline(scoring.with_study(figures.study), signals), signals, sensors)
            intervals = review.analysis.intervals(scoring, figures, document.detections, document.events)
            return figures, intervals, findings, review.analysis.estimate(scoring, figures, document.detections)

        def take(counted: _Counted) -> None:
            # A long count, as of very many events, slows the keys while it runs, so it waits for a longer pause.
            half_ms = round(1000 * (time.monotonic() - started_s) / 2)
            self._counting.setInterval(min(max(half_ms, _FIGURES_DELAY_MS), _LONGEST_FIGURES_DELAY_MS))
            self.figures, self.intervals, findings, self.estimate = counted
            self._state.set_findings(findings)
            if document.revision == review.revision:
                review.take_inferred_type(self.figures.study.type)
                self._follow_inference(self.figures.study, findings.split_s)
            self.figures_changed.emit()
            if not self.sensors_judged and "sensors" not in self._jobs and "sensors" not in self.failures:
                self._judge_sensors(signals)

        self._jobs.start("figures", BackgroundJob(count, take, partial(self._failed, "figures", "No figures: ")))

    def _follow_inference(self, study: Study, split_s: float | None) -> None:
        """Stages and notes can change the type of study and the start of PAP, without anybody choosing them."""
        before, self._inferred = self._inferred, (study.type, split_s)
        if before and before != self._inferred:
            self._detect_again()

    def _failed(self, job: str, lead: str, reason: str) -> None:
        self.failures[job] = lead + reason
        self.changed.emit()

    def _clear_failure(self, job: str) -> None:
        if self.failures.pop(job, None):
            self.changed.emit()


def _stated(study: Study) -> tuple[object, ...]:
    """Return what a person has said of a study that the detectors depend on."""
    return study.rules, study.age_group, study.treatment_start_s, study.type if study.type_chosen else None
