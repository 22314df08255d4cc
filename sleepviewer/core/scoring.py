"""A scoring as it is exported, imported, reported and compared."""

import datetime as dt
from dataclasses import dataclass, field, replace

from msgspec import Struct

from sleepviewer.core.arrays import Floats
from sleepviewer.core.arrhythmias import NO_ANSWERS, ArrhythmiaAnswers
from sleepviewer.core.chosen_pages import ChosenPage
from sleepviewer.core.details import DetailChange, StudyDetails, corrected_patient, details_of
from sleepviewer.core.estimate import OneSensorEstimate
from sleepviewer.core.events import PASS_TYPES, Event, EventType, Pass
from sleepviewer.core.interpretation import Countersignature, ResultStatus, standing
from sleepviewer.core.lights import Lights
from sleepviewer.core.night_before import NightBefore
from sleepviewer.core.recording import Patient, Start
from sleepviewer.core.rules import Rules
from sleepviewer.core.sample_marks import SampleMark
from sleepviewer.core.stages import Stage, Status
from sleepviewer.core.study import AgeGroup, Study, StudyType
from sleepviewer.core.summary import StudySummary


class SignedFigures(Struct, frozen=True, omit_defaults=True):
    """What the report said when it was signed. Figures go by their JSON names; one that is missing is n/a."""

    software: str
    values: dict[str, float]
    counts: dict[str, int]  # of the events in each index
    provisional: tuple[str, ...]
    classes: dict[str, tuple[str | None, str]]  # by period: the class, or why there is none
    incomplete: bool
    epoch_count: int
    caveats: tuple[str, ...]
    split_s: float | None = None
    estimate: tuple[float, str, str] | None = None  # from one sensor: the index, its class and the sensors
    heart_rate_from_ecg: bool = False
    estimate_interval: tuple[int, int] | None = None
    edition: int = 0  # a figure of a later edition did not exist yet

    @property
    def one_sensor_estimate(self) -> OneSensorEstimate | None:
        """The estimate as it was signed, with its interval."""
        return OneSensorEstimate(*self.estimate, self.estimate_interval) if self.estimate else None


class Signature(Struct, frozen=True, omit_defaults=True):
    scorer: str
    time: dt.datetime
    figures: SignedFigures | None = None  # review format 1 kept none
    marks: tuple[SampleMark, ...] = ()  # of the recording that they were counted on


class AlphaFinding(Struct, frozen=True):
    """What the biocalibration showed when the patient closed their eyes."""

    has_rhythm: bool
    peak_hz: float | None
    closed_to_open_ratio: float  # of the power around the peak
    channel: str


@dataclass(frozen=True, eq=False)
class Scoring:
    """Epoch n starts 30 n seconds after `start`, and every other time counts from `start` too."""

    stages: tuple[Stage | None, ...] = ()
    statuses: tuple[Status, ...] = ()  # one for each epoch
    events: tuple[Event, ...] = ()  # in time order, without the rejected ones
    lights: Lights = field(default_factory=Lights)
    start: Start = field(default_factory=Start)
    patient: Patient = field(default_factory=Patient)  # with the corrections in `detail_changes`
    detail_changes: tuple[DetailChange, ...] = ()
    uncorrected_patient: Patient | None = None  # the header's, where there are such changes
    probabilities: Floats | None = None  # epochs × MODEL_STAGES; NaN where the model gave none
    scorer: str = ""
    earlier_scorers: tuple[str, ...] = ()  # whose decisions the scorer took over
    model: str = ""  # what made the suggestions
    event_model: str = ""  # the lab's model that ranked the detectors' events, if one did
    completed: frozenset[Pass] = frozenset()  # passes that a person marked complete
    detected: frozenset[Pass] = frozenset()  # passes that a detector has run for
    sought: frozenset[EventType] = frozenset()  # findings without a pass that a detector has looked for
    thinned: frozenset[Pass] = frozenset()  # passes whose pending suggestions were left out of an export
    rejected_event_count: int = 0  # suggestions and possible misses that a person looked at and turned down
    spot_check_count: int = 0  # stretches drawn at random, which a person searched for events
    treatment_start_s: float | None = None  # where a split night changes to PAP
    night_before: NightBefore | None = None
    night_before_chosen: bool = False
    notes: str = ""
    alpha: AlphaFinding | None = None
    arrhythmias: ArrhythmiaAnswers = NO_ANSWERS
    chosen_pages: tuple[ChosenPage, ...] = ()  # never exported
    # Another program's file does not say these. `analysis` settles them before anything is detected or counted.
    rules: Rules | None = None
    age_group: AgeGroup | None = None
    study_type: StudyType | None = None
    type_chosen: bool = False
    blind: bool = False
    signature: Signature | None = None
    countersignatures: tuple[Countersignature, ...] = ()  # the lifted ones too
    earlier_studies: tuple[StudySummary, ...] = ()  # the patient's, as they were signed with it; not exported
    amendments: tuple[str, ...] = ()  # one line each: when, who and why
    study_key: str = ""  # as its review has it; empty for another program's scoring
    notices: tuple[str, ...] = ()  # what a reader repaired or did not understand

    @property
    def study(self) -> Study:
        if self.rules is None or self.age_group is None or self.study_type is None:
            raise ValueError("the scoring does not say how it is counted; NightAnalysis.settled fills that in")
        return Study(
            type=self.study_type,
            type_chosen=self.type_chosen,
            age_group=self.age_group,
            rules=self.rules,
            lights=self.lights,
            night_before=self.night_before,
            night_before_chosen=self.night_before_chosen,
            treatment_start_s=self.treatment_start_s,
        )

    @property
    def details(self) -> StudyDetails:
        return details_of(self.patient, self.detail_changes)

    @property
    def header_patient(self) -> Patient:
        """The patient as the recording names them, which is what files are matched by."""
        return self.uncorrected_patient or self.patient

    def with_details(self, header: Patient, changes: tuple[DetailChange, ...]) -> "Scoring":
        if not changes:
            return self
        patient = corrected_patient(header, changes)
        return replace(self, patient=patient, uncorrected_patient=header, detail_changes=changes)

    @property
    def countersignature(self) -> Countersignature | None:
        """The one that stands. Whatever lifts the scorer's signature lifts it too."""
        return standing(self.countersignatures, len(self.amendments)) if self.signature else None

    @property
    def result_status(self) -> ResultStatus:
        if not self.countersignature:
            return ResultStatus.PRELIMINARY
        was_final = len(self.countersignatures) > 1 or self.countersignature.replaces_other_review
        return ResultStatus.CORRECTED if was_final else ResultStatus.FINAL

    def with_study(self, study: Study) -> "Scoring":
        return replace(
            self,
            study_type=study.type,
            type_chosen=study.type_chosen,
            age_group=study.age_group,
            rules=study.rules,
            lights=study.lights,
            night_before=study.night_before,
            night_before_chosen=study.night_before_chosen,
            treatment_start_s=study.treatment_start_s,
        )

    def without_suggested_events(self) -> "Scoring":
        """Keep only a person's events. That is less than was signed, and no pass that loses any is complete."""
        dropped = {event.type for event in self.events if event.status is Status.SUGGESTED}
        if not dropped:
            return self
        thinned = {which for which, types in PASS_TYPES.items() if dropped & (types - {EventType.PLMS})}
        thinned |= {Pass.BREATHING} if EventType.DESATURATION in dropped else set()
        return replace(
            self,
            events=tuple(event for event in self.events if event.status is not Status.SUGGESTED),
            completed=self.completed - thinned,
            detected=self.detected - thinned,
            sought=self.sought - dropped,
            thinned=self.thinned | thinned,
            signature=None,
        )

    @property
    def is_signed_without_figures(self) -> bool:
        """Whether it was signed in review format 1, so that a recount must come out as that version counted."""
        return bool(self.signature and not self.signature.figures)

    @property
    def reviewed_count(self) -> int:
        """The number of epochs that a person stands behind."""
        return sum(status.by_person for status in self.statuses)

    @property
    def suggested_count(self) -> int:
        """The number of epochs whose stage is automatic and unchecked."""
        return self.statuses.count(Status.SUGGESTED)
