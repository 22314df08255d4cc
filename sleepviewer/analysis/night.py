"""One recording, analysed under one lab's settings. The window, the commands and Python all come through here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from msgspec import structs

from sleepviewer.analysis.lab import NO_CHOICE, Lab, StudyChoice
from sleepviewer.analysis.studies import settled, tells_of_study
from sleepviewer.core import (
    POSITIONS,
    SILENT,
    AlphaFinding,
    Event,
    Lights,
    ModelError,
    Monitor,
    Pass,
    Prediction,
    Recording,
    Rules,
    Scoring,
    Status,
)
from sleepviewer.core.details import corrected_patient
from sleepviewer.core.estimate import OneSensorEstimate
from sleepviewer.core.event_index import EventIndex
from sleepviewer.core.events import event_order
from sleepviewer.core.waves import Waves
from sleepviewer.detection.detections import Detections
from sleepviewer.detection.event_suggestions import EventSuggestions
from sleepviewer.detection.suggesting import current_events
from sleepviewer.sensors.signals import Signals

if TYPE_CHECKING:
    from sleepviewer.analysis.intervals import IndexInterval
    from sleepviewer.analysis.results import NightResults
    from sleepviewer.detection.inputs import DetectorInput
    from sleepviewer.indices.figure import Figures

_STAGING_SHARE = 0.9  # of the work; the rest finds the waves


class NightAnalysis:
    """It reads the sensors once. Models are imported on use, and any method can be sent to another process."""

    def __init__(self, recording: Recording, lab: Lab) -> None:
        self.recording, self.lab = recording, lab
        self.signals_if_read: Signals | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return NightAnalysis, (self.recording, self.lab)

    def signals(self, monitor: Monitor = SILENT) -> Signals:
        if self.signals_if_read is None:
            from sleepviewer.sensors.reading import read_signals

            self.signals_if_read = read_signals(self.recording, monitor)
        return self.signals_if_read

    # The study

    def unscored(self) -> Scoring:
        """Return the night before anybody has scored it, with what the night staff marked."""
        count = self.recording.epoch_count
        return self.with_night_marks(Scoring((None,) * count, (Status.NOT_SCORED,) * count), tell=False)

    def with_night_marks(self, scoring: Scoring, *, tell: bool = True) -> Scoring:
        """Fill in the recording's own lights, positions and start of PAP, as a new review does. `tell` adds notices."""
        from sleepviewer.formats.scorings.reading import night_marks

        marks = night_marks(self.recording)
        lights = scoring.lights.filled_from(marks.lights)
        notices = ["Lights marks are taken from the recording."] if lights != scoring.lights else []
        taken = [] if any(map(tells_of_study, scoring.events)) else list(filter(tells_of_study, marks.events))
        positions = [event for event in marks.events if event.type in POSITIONS]
        if positions and not any(event.type in POSITIONS and event.status.by_person for event in scoring.events):
            taken += positions
            notices.append("Positions are taken from the recording.")
        events = tuple(sorted([*scoring.events, *taken], key=event_order))
        return replace(scoring, lights=lights, events=events, notices=(*scoring.notices, *(notices if tell else ())))

    def settled(self, scoring: Scoring, choice: StudyChoice = NO_CHOICE) -> Scoring:
        """Return a scoring of this recording with its study filled in, and with the recording's patient and start."""
        patient = corrected_patient(self.recording.patient, scoring.detail_changes)
        is_named = patient.name or patient.identifier or patient.birth_date
        scoring = replace(scoring, patient=patient if is_named else scoring.patient, start=self.recording.start)
        return settled(scoring, self.lab, choice, self.recording, self.signals())

    # Suggestions

    def stage(
        self,
        lights: Lights,
        eeg: Sequence[str] = (),
        eog: Sequence[str] = (),
        *,
        rules: Rules | None = None,
        monitor: Monitor = SILENT,
        preview: Callable[[Prediction], object] | None = None,
        alpha: AlphaFinding | None = None,
        shown_epoch: int | None = None,
    ) -> Prediction:
        """Stage the time between the lights with the lab's model, and find the waves that speak for each stage.

        Named channels replace the automatic choice for staging, and a study's own `rules` the lab's.
        `alpha` is the review's judgement of the biocalibration.
        """
        from sleepviewer.analysis.occipital_alpha import alpha_weigher
        from sleepviewer.staging.stager import stage_recording

        weigh = alpha_weigher(self.recording, alpha)
        staging, model = monitor.part(0, _STAGING_SHARE), self.lab.model
        prediction = stage_recording(
            self.recording,
            lights=lights,
            eeg=eeg,
            eog=eog,
            model=model,
            monitor=staging,
            preview=preview,
            weigh=weigh,
            shown_epoch=shown_epoch,
        )
        return structs.replace(prediction, waves=self.waves(rules, monitor=monitor.part(_STAGING_SHARE, 1)))

    def waves(self, rules: Rules | None = None, *, monitor: Monitor = SILENT) -> Waves:
        """Find spindles, eye movements and the like in the whole recording, by default under the lab's rules."""
        from sleepviewer.detection.waves.find import find_waves

        return find_waves(self.recording, rules or self.lab.rules, monitor)

    def staged(self, eeg: Sequence[str] = (), eog: Sequence[str] = (), monitor: Monitor = SILENT) -> Scoring:
        """Return the night with a suggested stage for each epoch between the lights that the recording marks."""
        from sleepviewer.analysis.occipital_alpha import alpha_weigher
        from sleepviewer.staging.stager import stage_recording, suggested_scoring

        lights, model, weigh = self.unscored().lights, self.lab.model, alpha_weigher(self.recording)
        prediction = stage_recording(
            self.recording, lights=lights, eeg=eeg, eog=eog, model=model, monitor=monitor, weigh=weigh
        )
        return suggested_scoring(self.recording, prediction, lights)

    def detect(self, scoring: Scoring, *, monitor: Monitor = SILENT) -> Detections:
        """Run the detectors, and estimate apnea from one sensor."""
        from sleepviewer.detection.detect import detect_events
        from sleepviewer.detection.one_sensor.minutes import apnea_minutes

        night = self._detector_input(scoring, monitor.part(0, 0.1))
        found = detect_events(night, monitor.part(0.1, 0.9))
        try:
            minutes = apnea_minutes(night, monitor.part(0.9, 1))
        except ModelError as error:
            return structs.replace(found, notices=(*found.notices, f"Could not estimate apnea by the minute: {error}"))
        return structs.replace(found, minutes=minutes)

    def first_events(self, scoring: Scoring, *, monitor: Monitor = SILENT) -> Detections:
        """Return the breathing events that can be shown before `detect` has run."""
        from sleepviewer.detection.detect import first_look

        return first_look(self._detector_input(scoring, monitor.part(0, 0.5)), monitor.part(0.5, 1))

    def _detector_input(self, scoring: Scoring, monitor: Monitor) -> "DetectorInput":
        from sleepviewer.detection.inputs import DetectorInput

        signals = self.signals(monitor)
        return DetectorInput(self.recording, signals, self.settled(scoring), self.lab.model)

    def with_suggestions(self, scoring: Scoring, detections: Detections, rejected: Sequence[Event] = ()) -> Scoring:
        """Return a settled scoring with the detectors' suggestions in place of any that it had."""
        own = [*(event for event in scoring.events if event.status.by_person), *rejected]
        suggestions = EventSuggestions(detections, {})
        suggestions.learn(EventIndex(sorted(own, key=event_order) if self.lab.learns else ()))
        events = current_events(scoring, own, (), detections, suggestions.found()).standing
        # Nobody has signed for the new suggestions.
        return replace(
            scoring,
            events=events,
            detected=detections.passes,
            sought=detections.sought,
            event_model=detections.event_model,
            signature=None,
        )

    # Figures

    def figures(self, scoring: Scoring) -> "Figures":
        """Count a scoring. Once the sensors are read, this is quick enough to follow each edit."""
        from sleepviewer.indices.figures import night_figures

        figures = night_figures(self.settled(scoring), self.signals())
        if scoring.signature and scoring.signature.figures:
            from sleepviewer.analysis.signing import as_signed

            return as_signed(figures, scoring.signature.figures)
        return figures

    def intervals(
        self, scoring: Scoring, figures: "Figures", detections: Detections | None, own: Sequence[Event]
    ) -> dict[str, "IndexInterval"]:
        """Return how far the main indices could still move. `own` is a person's events, with those they rejected."""
        from sleepviewer.analysis.intervals import index_intervals
        from sleepviewer.indices.timeline import Timeline

        timeline = Timeline(scoring.with_study(figures.study), self.signals())
        return index_intervals(timeline, figures, detections, own, learns=self.lab.learns) if detections else {}

    def estimate(self, scoring: Scoring, figures: "Figures", detections: Detections | None) -> OneSensorEstimate | None:
        """Where no breathing events could be sought, return the estimate from one sensor for the time that counts."""
        if not detections or not detections.minutes or Pass.BREATHING in detections.passes:
            return None
        signed = scoring.signature.figures if scoring.signature else None
        if signed:
            return signed.one_sensor_estimate
        from sleepviewer.detection.one_sensor.minutes import with_index
        from sleepviewer.indices.timeline import Timeline

        return with_index(detections.minutes, Timeline(scoring.with_study(figures.study), self.signals())).estimate

    def results(self, scoring: Scoring, monitor: Monitor = SILENT) -> "NightResults":
        """Return all that the report says: the figures, and what is measured where the scoring is silent."""
        from sleepviewer.analysis.results import night_results
        from sleepviewer.analysis.signing import results_as_signed

        signals = self.signals(monitor.part(0, 0.4))
        return results_as_signed(night_results(self.settled(scoring), self.recording, signals, monitor.part(0.4, 1)))

    def for_export(self, scoring: Scoring) -> Scoring:
        """Write each desaturation's depth on its events, for whoever reads the file without the recording."""
        from sleepviewer.indices.links import Oximetry, event_depths
        from sleepviewer.sensors.reading import read_oximetry

        if not scoring.events:
            return scoring
        oximetry = Oximetry.of(self.signals_if_read or read_oximetry(self.recording), scoring.events)
        depths = event_depths(scoring.events, scoring.rules or self.lab.rules, oximetry)
        events = (
            structs.replace(event, stated_depth_pct=depths[event])
            if event in depths and event.status is not Status.IMPORTED
            else event
            for event in scoring.events
        )
        return replace(scoring, events=tuple(events))
