"""What `night_figures` returns."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from sleepviewer.core import Event, Study, StudyType
from sleepviewer.core.study import CHILD_SEVERITY_LIMITS, SEVERITY_LIMITS
from sleepviewer.indices.sleep import SleepSummary

NOT_AVAILABLE = "n/a"
# Goes up when figures are added, which an earlier signature cannot stand for.
EDITION = 1
_WHOLE_UNITS = frozenset({"", "bpm"})


class LeftOut(NamedTuple):
    event: Event
    reason: str


class Figure(Struct, frozen=True):
    key: str  # its name in the JSON report
    label: str
    value: float | None
    unit: str  # empty for a count
    denominator: str = ""  # in words; where there is no value, why not
    provisional: bool = False  # it rests on suggestions that nobody has checked
    events: tuple[Event, ...] = ()  # those that were counted
    left_out: tuple[LeftOut, ...] = ()
    signed_count: int | None = None  # of the events in a signed index, which a recount may not find again
    at_s: float | None = None  # where a lowest or highest reading lies
    is_verdict: bool = False  # its value is 1 for yes and 0 for no
    edition: int = 0  # that first had it

    @property
    def count(self) -> int:
        return len(self.events) if self.signed_count is None else self.signed_count

    @property
    def number(self) -> str:
        if self.value is None:
            return NOT_AVAILABLE
        if self.is_verdict:
            return "yes" if self.value else "no"
        limits = [*SEVERITY_LIMITS.values(), *(CHILD_SEVERITY_LIMITS.values() if "oahi" in self.key else ())]
        if self.unit == "/h" and any(self.value < limit == round(self.value, 1) for limit in limits):
            # 4.96 is normal, and must not be printed as 5.0.
            return f"{min(self.value, round(self.value) - 0.01):.2f}"
        return f"{self.value:.0f}" if self.unit in _WHOLE_UNITS else f"{self.value:.1f}"

    @property
    def text(self) -> str:
        return self.number if self.value is None else f"{self.number} {self.unit}".rstrip()


class Grade(NamedTuple):
    """How well a PAP setting worked."""

    name: str | None
    reason: str = ""  # why there is none, or why it is no better
    provisional: bool = False


class SettingRow(NamedTuple):
    """What the row of a PAP setting has besides its figures."""

    key_format: str  # makes the JSON name of a field
    sources: str
    grade: Grade

    @property
    def grade_key(self) -> str:
        return self.key_format.format("grade")


class Part(NamedTuple):
    """The sleep in one stage, position or PAP setting."""

    label: str
    figures: dict[str, Figure]  # by the name of the same figure for the whole period
    setting: SettingRow | None = None


class PeriodFigures(Struct, frozen=True):
    """The whole night, or one of the two periods of a split night."""

    label: str
    sleep: SleepSummary
    figures: dict[str, Figure]  # by their keys without the period's prefix
    severity: str | None = None
    why_no_severity: str = ""  # where there is an index, and its class is withheld
    by_stage: tuple[Part, ...] = ()
    by_position: tuple[Part, ...] = ()  # they add up to the whole; non-supine is not among them
    non_supine: Part | None = None
    by_pressure: tuple[Part, ...] = ()  # one for each PAP setting

    def __iter__(self) -> Iterator[Figure]:
        yield from self.figures.values()
        for part in (*self.by_stage, *self.by_position, self.non_supine, *self.by_pressure):
            yield from part.figures.values() if part else ()

    def plain_label(self, figure: Figure) -> str:
        """Return a figure's label without the name of this period."""
        return figure.label.removesuffix(f", {self.label.lower()}")


class Figures(Struct, frozen=True):
    """Every figure of a night. Iterate over it, or look one up by its key."""

    study: Study
    night: PeriodFigures
    split: tuple[PeriodFigures, ...]  # the diagnostic and the treatment period, or nothing
    periods: tuple[SleepSummary, ...]  # each period between lights: one for a night, several for naps
    incomplete: bool  # epochs between the lights are not scored
    caveats: tuple[str, ...]  # what a reader must know, in sentences

    def __iter__(self) -> Iterator[Figure]:
        for period in (self.night, *self.split):
            yield from period

    def __getitem__(self, key: str) -> Figure:
        for figure in self:
            if figure.key == key:
                return figure
        raise KeyError(key)

    @property
    def provisional(self) -> bool:
        return any(figure.provisional for figure in self)

    @property
    def breathing_periods(self) -> tuple[PeriodFigures, ...]:
        """The periods that have indices of breathing: one index over both parts of a split night would mislead."""
        return self.split or (self.night,)

    @property
    def main(self) -> tuple[Figure, ...]:
        """The few that are worth keeping in view while scoring."""
        night = self.night.figures
        if self.study.type.has_naps:
            keys = ["nap_count", "mean_sleep_latency_min"]
            keys += ["soremp_count", "soremp_total_count"] if self.study.type is StudyType.MSLT else []
            for number in range(1, len(self.periods) + 1):
                keys += [f"nap{number}_sleep_latency_min", f"nap{number}_rem_latency_min"]
            return tuple(night[key] for key in (*keys, "night_before_tst_min") if key in night)
        names: tuple[str, ...] = (self.study.index_name.lower(), "odi3", "spo2_lowest_pct")
        if self.study.is_child:
            names = ("oahi", *names)
        if night["co2_valid_min"].value is not None:
            names = (*names, "co2_above_50_pct")
        breathing = [period.figures[name] for name in names for period in self.breathing_periods]
        if not self.study.type.is_staged:
            return (night["monitoring_min"], *breathing, night["t90_min"])
        sleep = [night[name] for name in ("tst_min", "se_pct", "sl_min", "rem_latency_min", "waso_min")]
        return (*sleep, *breathing, night["ari"], night["plmi"])
