"""What a training found. The command and the window both show it, and neither imports a model's libraries for that."""

from typing import NamedTuple

from sleepviewer.training.binary_metrics import BinaryMetrics

# In the order of the fields of BinaryMetrics.
_METRIC_TITLES = ("Accuracy", "Sensitivity", "Specificity", "PPV", "F1", "Weighted F1", "Combined objective", "AUC")


class StageAgreement(NamedTuple):
    """Agreement with the lab's decisions. A figure that is undefined is NaN."""

    kappa: float
    agreement: float  # the share of epochs
    f1: tuple[float, ...]  # for each of MODEL_STAGES


class StageComparison(NamedTuple):
    name: str  # a person's recordings
    epoch_count: int
    default: StageAgreement
    lab: StageAgreement


class StageReport(NamedTuple):
    people: tuple[StageComparison, ...]  # each by a model that saw none of that person's nights
    overall: StageComparison
    is_better: bool  # if not, the model folder stages exactly as the default does
    verdict: str
    regions: tuple[str, ...]  # of the EEG that it learnt from
    cascade_verdict: str = ""  # after tuning: whether the LSTM cascade was kept, and why


class BreathingComparison(NamedTuple):
    name: str  # a person's recordings
    candidate_count: int  # that have a label
    event_count: int  # among those
    default: BinaryMetrics
    lab: BinaryMetrics


class BreathingReport(NamedTuple):
    people: tuple[BreathingComparison, ...]  # each by a network that was neither trained nor calibrated on that person
    overall: BreathingComparison
    is_better: bool  # if not, breathing events keep the default probabilities
    verdict: str
    sensors: tuple[str, ...]  # that it learnt from
    unfound_count: int  # of the lab's events that are no candidate
    against_rule_count: int  # of the lab's events whose candidate fails the hypopnea rule

    @property
    def metrics(self) -> list[tuple[str, float, float]]:
        """Each measure's title, with the default's value and the lab's over all people."""
        return list(zip(_METRIC_TITLES, self.overall.default, self.overall.lab, strict=True))

    @property
    def limits(self) -> list[str]:
        """Say which of the lab's events no model can suggest."""
        limits = []
        if self.unfound_count:
            limits.append(f"Scored events that are no candidate, and in none of these figures: {self.unfound_count}.")
        if self.against_rule_count:
            limits.append(
                "Scored events that fail the hypopnea rule, and stay possible misses however high they rank: "
                f"{self.against_rule_count}."
            )
        return limits


class EyeComparison(NamedTuple):
    name: str  # a person's recordings
    window_count: int  # that are marked
    default: float  # the share of them that is right
    lab: float


class EyeReport(NamedTuple):
    people: tuple[EyeComparison, ...]  # each by a model that was neither tuned nor fitted on that person
    overall: EyeComparison
    is_better: bool  # if not, the eyes are judged as without it
    verdict: str


class LabReport(NamedTuple):
    """At least one of the models was fitted."""

    stages: StageReport | None
    breathing: BreathingReport | None
    refusals: tuple[str, ...]  # why another was not
    notices: tuple[str, ...]
    eyes: EyeReport | None = None
