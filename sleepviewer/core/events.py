"""Things that happen during a night."""

from enum import StrEnum
from operator import attrgetter

from msgspec import Struct, field

from sleepviewer.core.stages import Status


class Pass(StrEnum):
    """The parts of scoring that a technician marks complete, which tells "none found" from "not scored"."""

    STAGES = "stages"
    AROUSALS = "arousals"
    BREATHING = "breathing"
    LIMBS = "limbs"


class EventType(StrEnum):
    """The value is the EDF+ standard text, where there is one."""

    APNEA = "Apnea"
    OBSTRUCTIVE_APNEA = "Obstructive apnea"
    CENTRAL_APNEA = "Central apnea"
    MIXED_APNEA = "Mixed apnea"
    HYPOPNEA = "Hypopnea"
    OBSTRUCTIVE_HYPOPNEA = "Obstructive hypopnea"
    CENTRAL_HYPOPNEA = "Central hypopnea"
    RERA = "RERA"
    CHEYNE_STOKES = "CS breathing"
    PERIODIC_BREATHING = "Periodic breathing"
    HYPOVENTILATION = "Hypoventilation"
    DESATURATION = "Desaturation"
    SNORING = "Snoring"
    AROUSAL = "EEG arousal"
    LIMB_MOVEMENT = "Limb movement"
    PLMS = "PLMS"
    BRUXISM = "Bruxism"
    R_WITHOUT_ATONIA = "REM without atonia"
    SINUS_TACHYCARDIA = "Sinus Tachycardia"
    WIDE_COMPLEX_TACHYCARDIA = "WC tachycardia"
    NARROW_COMPLEX_TACHYCARDIA = "NC tachycardia"
    BRADYCARDIA = "Bradycardia"
    ASYSTOLE = "Asystole"
    ATRIAL_FIBRILLATION = "Atrial fibrillation"
    SUPINE = "Supine"
    LEFT = "Left"
    RIGHT = "Right"
    PRONE = "Prone"
    UPRIGHT = "Upright"
    EYES_OPEN = "Eyes open"
    EYES_CLOSED = "Eyes closed"
    SPINDLE = "Sleep spindle"
    K_COMPLEX = "K-complex"
    RAPID_EYE_MOVEMENT = "Rapid eye movement"
    BAD_SIGNAL = "Bad signal"
    AWAKE = "Judged awake"  # in a home test, which has no stages to say so
    COMMENT = "Comment"
    OWN = "Lab event"  # any of a lab's own types, which count in no index


APNEAS = frozenset({EventType.APNEA, EventType.OBSTRUCTIVE_APNEA, EventType.CENTRAL_APNEA, EventType.MIXED_APNEA})
HYPOPNEAS = frozenset({EventType.HYPOPNEA, EventType.OBSTRUCTIVE_HYPOPNEA, EventType.CENTRAL_HYPOPNEA})
BREATHING_EVENTS = APNEAS | HYPOPNEAS | {EventType.RERA}
OBSTRUCTIVE_EVENTS = (APNEAS | HYPOPNEAS) - {EventType.APNEA, EventType.CENTRAL_APNEA, EventType.CENTRAL_HYPOPNEA}
# A position holds until the next one, whatever its duration.
POSITIONS = frozenset({EventType.SUPINE, EventType.LEFT, EventType.RIGHT, EventType.PRONE, EventType.UPRIGHT})
# What the night staff note while recording, which is nobody's scoring.
NIGHT_NOTES = POSITIONS | {EventType.COMMENT, EventType.EYES_OPEN, EventType.EYES_CLOSED}
# They come by the thousand, count in no index, and wait for nobody's review.
WAVE_EVENTS = frozenset({EventType.SPINDLE, EventType.K_COMPLEX, EventType.RAPID_EYE_MOVEMENT})

PASS_TYPES = {
    Pass.AROUSALS: frozenset({EventType.AROUSAL}),
    Pass.BREATHING: BREATHING_EVENTS,
    Pass.LIMBS: frozenset({EventType.LIMB_MOVEMENT, EventType.PLMS}),
}
# What is judged event by event. A PLM series follows from its movements.
JUDGED_TYPES = {which: types - {EventType.PLMS} for which, types in PASS_TYPES.items()}
# Findings that have no pass of their own are reviewed in the one that shows their traces.
FINDING_PASSES = {EventType.CHEYNE_STOKES: Pass.BREATHING, EventType.R_WITHOUT_ATONIA: Pass.AROUSALS}


class Unexplained(Struct, frozen=True):
    """Another program's label that is not understood, and whose events could count in an index."""

    label: str
    could_be: tuple[EventType, ...]  # APNEA stands for any breathing event


class Event(Struct, frozen=True, omit_defaults=True):
    """An event is a value: two with the same fields are the same event."""

    onset_s: float  # from the recording's first sample
    duration_s: float
    type: EventType
    channel: str = ""  # a label, which the recording may lack
    status: Status = Status.SCORED
    text: str = ""  # a comment's words, or a note on any other event
    reason: str = ""  # why a detector suggested it
    # The depth that a file gives for a desaturation, or for the one after a breathing event. It stands in where there
    # is no SpO2 signal to measure: see indices.links.
    stated_depth_pct: float | None = field(default=None, name="desaturation_pct")
    probability: float | None = None  # that a scorer marks it; of a pending breathing event, arousal or limb movement
    own_type: str = ""  # the name of a lab's own type
    unexplained: Unexplained | None = None  # on a comment, until a person says what its label means

    @property
    def type_name(self) -> str:
        """What people call its type."""
        return self.own_type or self.type.value

    @property
    def is_detected_wave(self) -> bool:
        """Whether it is a spindle or the like that no person marked."""
        return self.status is Status.SUGGESTED and self.type in WAVE_EVENTS

    @property
    def counts_in_review(self) -> bool:
        """Whether it is among the events reviewed or still to be. The night staff's notes are nobody's scoring."""
        is_automatic = self.status in (Status.SUGGESTED, Status.ACCEPTED_RANGE)
        return self.type not in WAVE_EVENTS and (is_automatic or self.type not in NIGHT_NOTES)

    @property
    def awaits_review(self) -> bool:
        """Whether it is a suggestion that keeps a scoring from being fully reviewed."""
        return self.status is Status.SUGGESTED and self.type not in WAVE_EVENTS

    @property
    def end_s(self) -> float:
        return self.onset_s + self.duration_s


def is_of_pass(event: Event, which: Pass) -> bool:
    """Tell whether a pass with events steps through this one."""
    return event.type in PASS_TYPES[which] or FINDING_PASSES.get(event.type) is which


event_order = attrgetter("onset_s", "duration_s", "type", "channel", "text", "own_type")
