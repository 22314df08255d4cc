"""What kind of study a recording is, and how it is counted."""

import re
from enum import StrEnum

from msgspec import Struct

from sleepviewer.core.events import Event, Pass
from sleepviewer.core.lights import Lights
from sleepviewer.core.night_before import NightBefore
from sleepviewer.core.rules import Rules

ADULT_YEARS = 18
SEVERITY_LIMITS = {"mild": 5, "moderate": 15, "severe": 30}
CHILD_SEVERITY_LIMITS = {"mild": 1, "moderate": 5, "severe": 10}  # of the obstructive AHI
_MWT_NOTE = re.compile(r"\bMWT\b|maintenance of wakefulness", re.IGNORECASE)


class StudyType(StrEnum):
    NIGHT = "night"  # a diagnostic or a split night in the lab
    HOME = "home"
    TITRATION = "titration"
    MSLT = "mslt"
    MWT = "mwt"

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def short_label(self) -> str:
        """For a table's cell."""
        return _SHORT_LABELS.get(self, self.upper())

    @property
    def is_staged(self) -> bool:
        """Whether indices are per hour of sleep. Otherwise they are per hour of monitoring time."""
        return self is not StudyType.HOME

    @property
    def passes(self) -> tuple[Pass, ...]:
        """Those that can be scored."""
        return tuple(Pass) if self.is_staged else (Pass.BREATHING, Pass.LIMBS)

    @property
    def has_naps(self) -> bool:
        return self in (StudyType.MSLT, StudyType.MWT)


_SHORT_LABELS = {StudyType.NIGHT: "Night", StudyType.HOME: "Home test", StudyType.TITRATION: "Titration"}
_LABELS = {
    StudyType.NIGHT: "Polysomnography",
    StudyType.HOME: "Sleep apnea test",
    StudyType.TITRATION: "PAP titration",
    StudyType.MSLT: "Multiple sleep latency test",
    StudyType.MWT: "Maintenance of wakefulness test",
}


class AgeGroup(StrEnum):
    """Whose scoring rules apply."""

    ADULT = "adult"
    CHILD = "child"


class Study(Struct, frozen=True, kw_only=True):
    """It gives every figure its denominator, its name and its classes, and the report its sections."""

    type: StudyType
    type_chosen: bool = False  # a person said so; otherwise the type follows what the recording shows
    age_group: AgeGroup
    rules: Rules
    lights: Lights = Lights()
    treatment_start_s: float | None = None  # where a person marked the change to PAP
    night_before: NightBefore | None = None  # of an MSLT
    night_before_chosen: bool = False  # a person attached it or left it out; otherwise it is looked for

    @property
    def index_name(self) -> str:
        return "AHI" if self.type.is_staged else "REI"

    @property
    def time_name(self) -> str:
        """What the indices are per hour of."""
        return "sleep" if self.type.is_staged else "monitoring time"

    @property
    def is_child(self) -> bool:
        """Whether the children's rules apply."""
        return self.age_group is AgeGroup.CHILD

    @property
    def classified_key(self) -> str:
        """The key of the index that severity goes by."""
        return "oahi" if self.is_child else self.index_name.lower()

    @property
    def classified_name(self) -> str:
        """What a sentence calls that index."""
        return f"obstructive {self.index_name}" if self.is_child else self.index_name

    @property
    def severity_limits(self) -> dict[str, int]:
        return CHILD_SEVERITY_LIMITS if self.is_child else SEVERITY_LIMITS

    @property
    def why_no_classes(self) -> str:
        """Why the breathing index has no severity classes in this study; empty where it has."""
        if self.type is StudyType.TITRATION:
            return "the index pools all the pressures tried"
        return "naps do not show how a night's breathing is" if self.type.has_naps else ""


def names_mwt(event: Event) -> bool:
    """Whether a note says that the naps are the trials of an MWT."""
    return bool(_MWT_NOTE.search(event.text))


def severity(index: float, limits: dict[str, int] = SEVERITY_LIMITS) -> str:
    """Classify an adult's AHI or REI, or another index by its study's limits."""
    reached = [name for name, limit in limits.items() if index >= limit]
    return reached[-1] if reached else "normal"
