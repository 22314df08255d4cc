"""What our exports say beyond their rows: who and what made the scoring, and how much of it was reviewed."""

import msgspec
from msgspec import Struct

from sleepviewer.core import AgeGroup, AlphaFinding, Lights, Pass, Rules, Scoring, Signature, Start, Status, StudyType
from sleepviewer.core.arrhythmias import NO_ANSWERS, ArrhythmiaAnswers
from sleepviewer.core.events import EventType, Unexplained
from sleepviewer.core.json_bytes import exported_json
from sleepviewer.core.night_before import NightBefore
from sleepviewer.formats.scorings.seal import seal_of

# Fields that a Scoring and its ExportDetails share.
CARRIED = (
    "scorer",
    "earlier_scorers",
    "model",
    "event_model",
    "completed",
    "detected",
    "sought",
    "thinned",
    "rejected_event_count",
    "spot_check_count",
    "notes",
    "alpha",
    "arrhythmias",
    "night_before",
    "night_before_chosen",
    "rules",
    "age_group",
    "study_type",
    "type_chosen",
    "blind",
    "signature",
    "amendments",
)


class EventExtras(Struct, frozen=True, array_like=True):
    """What an annotation cannot say of the event at that time. It is short, since people see it in other programs."""

    onset_s: float
    duration_s: float
    status: Status
    desaturation_pct: float | None
    text: str


class ExportDetails(Struct, frozen=True, omit_defaults=True):
    """Never the patient: a file is de-identified by its header or its name, and this would be overlooked."""

    start: Start | None = None
    epoch_count: int = 0
    scorer: str = ""
    earlier_scorers: tuple[str, ...] = ()
    model: str = ""
    event_model: str = ""
    completed: frozenset[Pass] = frozenset()
    detected: frozenset[Pass] = frozenset()
    sought: frozenset[EventType] = frozenset()
    thinned: frozenset[Pass] = frozenset()
    treatment_start_s: float | None = None
    rejected_event_count: int = 0
    spot_check_count: int = 0
    notes: str = ""
    alpha: AlphaFinding | None = None
    arrhythmias: ArrhythmiaAnswers = NO_ANSWERS
    night_before: NightBefore | None = None
    night_before_chosen: bool = False
    rules: Rules | None = None
    age_group: AgeGroup | None = None
    study_type: StudyType | None = None
    type_chosen: bool = False
    blind: bool = False
    signature: Signature | None = None
    seal: str = ""
    signed_tally: int | None = None  # in place of the seal, in exports from review format 1
    amendments: tuple[str, ...] = ()
    own_types: tuple[str, ...] = ()  # the labels of these names are events, and no comments
    unexplained: tuple[Unexplained, ...] = ()  # the comments under these labels wait for an answer
    # The rest is for formats whose rows have no room for it.
    lights: Lights | None = None
    statuses: tuple[tuple[Status, int], ...] = ()  # runs of epochs
    event_status: Status = Status.IMPORTED  # of every event but the following
    events: tuple[EventExtras, ...] = ()


def export_details_of(scoring: Scoring) -> ExportDetails:
    usual = Scoring()
    return ExportDetails(
        **{name: value for name in CARRIED if (value := getattr(scoring, name)) != getattr(usual, name)},
        start=scoring.start,
        own_types=tuple(sorted({event.own_type for event in scoring.events} - {""})),
        unexplained=tuple(dict.fromkeys(event.unexplained for event in scoring.events if event.unexplained)),
        epoch_count=len(scoring.stages),
        treatment_start_s=None if scoring.treatment_start_s is None else float(scoring.treatment_start_s),
        seal=seal_of(scoring) if scoring.signature else "",
    )


def encode_details(details: ExportDetails) -> str:
    # Detectors hand over numpy's numbers.
    return exported_json(details, enc_hook=lambda number: number.item(), order="deterministic").decode()


def decode_details(text: str) -> ExportDetails | None:
    """Return None where they are damaged, as by a program that cuts long texts."""
    try:
        return msgspec.json.decode(text, type=ExportDetails)
    except (ValueError, RecursionError):
        return None


def review_summary(scoring: Scoring) -> str:
    """Say how much a person stands behind, and which model made the rest."""
    model = scoring.model or "an unnamed model"
    parts = []
    staged = scoring.reviewed_count + scoring.suggested_count
    if staged and (scoring.suggested_count or scoring.study_type is not StudyType.HOME):
        parts.append(f"{scoring.reviewed_count} of {staged} staged epochs reviewed")
    if in_ranges := scoring.statuses.count(Status.ACCEPTED_RANGE):
        parts.append(f"{in_ranges} of them accepted as a range" + f", from {model}" * bool(scoring.model))
    if imported := scoring.statuses.count(Status.IMPORTED):
        parts.append(f"{imported} of them imported")
    if scoring.suggested_count:
        parts.append(f"{scoring.suggested_count} automatic and unreviewed, by {model}")
    unscored = scoring.stages.count(None)
    if unscored and scoring.study_type is not StudyType.HOME:
        parts.append(f"{unscored} of {len(scoring.stages)} epochs not scored")
    events = [event for event in scoring.events if event.counts_in_review]
    suggested = sum(event.awaits_review for event in events)
    if events:
        parts.append(f"{len(events) - suggested} of {len(events)} events reviewed")
    at_once = sum(event.status is Status.ACCEPTED_RANGE for event in events)
    if at_once:
        parts.append(f"{at_once} of them accepted at once")
    if suggested:
        maker = "Sleepviewer's detectors" if scoring.detected or not scoring.model else model
        parts.append(f"{suggested} automatic and unreviewed, by {maker}")
    if scoring.event_model and scoring.events:
        parts.append(f"suggestions ranked by {scoring.event_model}")
    return "; ".join(parts) or "nothing is scored"
