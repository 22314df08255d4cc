"""Every figure of a night's report. Quick enough to run after each edit."""

import math
from collections.abc import Iterator

from sleepviewer.core import HYPOPNEAS, Lights, Scoring, Stage, Status
from sleepviewer.indices.figure import Figure, Figures, Period
from sleepviewer.indices.periods import BREATHING_INDICES, NO_PRESSURE, FigureMaker
from sleepviewer.indices.signals import Signals
from sleepviewer.indices.sleep import SleepSummary, summarise_codes
from sleepviewer.indices.tallies import Tally, tally_events
from sleepviewer.indices.timeline import Timeline, build_timeline, period_seconds

SEVERITY_LIMITS = {"mild": 5, "moderate": 15, "severe": 30}
ADULT_YEARS = 18
_UNTREATED_MIN = 30
_SPLIT_NIGHT = "a split night has one for each period"


def night_figures(scoring: Scoring, signals: Signals | None = None) -> Figures:
    """Without `signals`, the figures that need the recording are n/a."""
    timeline = build_timeline(scoring, signals)
    tallies = tally_events(timeline)
    age_years = _age_years(scoring)
    is_adult = age_years is None or age_years >= ADULT_YEARS
    split = tuple(_period(timeline, tallies, sleep, is_adult, label) for label, sleep in _halves(timeline))
    if split:
        tallies = {name: tally.unless(name in BREATHING_INDICES, _SPLIT_NIGHT) for name, tally in tallies.items()}
    night = _period(timeline, tallies, timeline.sleep, is_adult, with_parts=not split)
    incomplete = not timeline.without_eeg and (timeline.sleep.not_scored_min > 0 or not timeline.sleep.epochs)
    caveats = (*_time_caveats(timeline, incomplete), *_index_caveats(timeline, split or (night,), signals))
    if not is_adult:
        caveats += (f"The patient is under {ADULT_YEARS}. These rules are for adults, so no severity class is given.",)
    index_name = "REI" if timeline.without_eeg else "AHI"
    return Figures(night, split, index_name, scoring.rules.hypopnea_rule, age_years, is_adult, incomplete, caveats)


def severity(index: float) -> str:
    """Classify an adult's index as it is printed, so that a report never calls 5.0 normal."""
    reached = [name for name, limit in SEVERITY_LIMITS.items() if round(index, 1) >= limit]
    return reached[-1] if reached else "normal"


def treatment_is_unmarked(scoring: Scoring, night: Period) -> bool:
    """Tell whether the pressure shows a split night that nobody has marked."""
    untreated = [part for part in night.by_pressure if part.label == NO_PRESSURE]
    minutes = sum(next(iter(part.figures.values())).value or 0 for part in untreated)
    return scoring.treatment_start_s is None and minutes >= _UNTREATED_MIN


def _halves(timeline: Timeline) -> list[tuple[str, SleepSummary]]:
    sleep, change_s = timeline.sleep, timeline.scoring.treatment_start_s
    if change_s is None or not sleep.start_s < change_s < sleep.stop_s:
        return []
    return [
        ("Diagnostic", summarise_codes(timeline.epoch_codes, Lights(sleep.start_s, change_s))),
        ("Treatment", summarise_codes(timeline.epoch_codes, Lights(change_s, sleep.stop_s))),
    ]


def _period(
    timeline: Timeline,
    tallies: dict[str, Tally],
    sleep: SleepSummary,
    is_adult: bool,
    label: str = "",
    with_parts: bool = True,
) -> Period:
    time = timeline.counted & period_seconds(sleep, timeline.without_eeg, len(timeline.counted))
    span_s = (
        sleep.start_s if label == "Treatment" else -math.inf,
        sleep.stop_s if label == "Diagnostic" else math.inf,
    )
    formats = (f"{label.lower()}_{{}}", f"{{}}, {label.lower()}") if label else ("{}", "{}")
    maker = FigureMaker(timeline, tallies, time, timeline.time_name, *formats, span_s=span_s)
    figures = dict([*maker.sleep_figures(sleep), *maker.event_figures(), *maker.oximetry_figures()])
    if timeline.without_eeg:
        figures |= [maker.time_figure()]
        figures["ahi"] = maker.figure("ahi", "AHI", None, "/h", "without EEG the index is the REI")
    if not with_parts:
        return Period("Whole night", sleep, figures, None)
    index = figures["rei" if timeline.without_eeg else "ahi"].value
    by_position, non_supine = maker.by_position()
    return Period(
        label or "Whole night",
        sleep,
        figures,
        severity(index) if index is not None and is_adult else None,
        maker.by_stage(),
        by_position,
        non_supine,
        () if label == "Diagnostic" else maker.by_pressure(),
    )


def _age_years(scoring: Scoring) -> int | None:
    born, night = scoring.patient.birth_date, scoring.start.date
    # De-identifying tools date a night to 1 January of 1985 or 2000, which would make a child of an adult.
    if not born or not night or born > night or (night.year <= 2001 and (night.month, night.day) == (1, 1)):
        return None
    return night.year - born.year - ((night.month, night.day) < (born.month, born.day))


def _time_caveats(timeline: Timeline, incomplete: bool) -> Iterator[str]:
    sleep, lights = timeline.sleep, timeline.scoring.lights
    if timeline.without_eeg:
        yield "Without EEG there is no sleep time. The index is the REI, per hour of valid recording."
    elif not sleep.epochs:
        yield "Incomplete: no epoch is staged between the lights."
    elif incomplete:
        yield f"Incomplete: {sleep.not_scored_min:.1f} min are not scored, and count as neither sleep nor wake."
    missing = [name for name, mark in (("off", lights.off_s), ("on", lights.on_s)) if mark is None]
    if missing and sleep.trt_min:
        subject = "Lights off and on are" if len(missing) == 2 else f"Lights {missing[0]} is"
        yield f"{subject} not marked, so the {'recording' if timeline.without_eeg else 'scored span'} is used."
    if sleep.stage_min[Stage.U] and not timeline.without_eeg:
        yield f"{sleep.stage_min[Stage.U]:.1f} min are unscorable (U), and count as neither sleep nor wake."


def _index_caveats(timeline: Timeline, periods: tuple[Period, ...], signals: Signals | None) -> Iterator[str]:
    scoring = timeline.scoring
    if any(event.status is Status.IMPORTED and event.type in HYPOPNEAS for event in scoring.events):
        yield f"Imported hypopneas count as they were scored, unchecked against rule {scoring.rules.hypopnea_rule}."
    for period in periods:
        if lost := _flow_caveat(period.figures, f" in the {period.label.lower()} period" if len(periods) > 1 else ""):
            yield lost
    if timeline.spo2 is None and periods[0].figures["odi3"].value is not None:
        yield f"Without the SpO2 signal, the ODI is per hour of all {timeline.time_name}, valid oximetry or not."
    if len(periods) == 1 and (treated := _treatment_caveat(timeline, periods[0])):
        yield treated
    if signals and signals.position and not scoring.rules.position_codes and (timeline.positions < 0).all():
        yield "The position channel is not read, since what its codes mean is not set."


def _treatment_caveat(timeline: Timeline, night: Period) -> str:
    if treatment_is_unmarked(timeline.scoring, night):
        return "Only part of the night is on PAP, and the start of treatment is not marked, so the indices mix both."
    change_s = timeline.scoring.treatment_start_s
    if night.by_pressure or (change_s is not None and change_s <= night.sleep.start_s):
        return "The night is on PAP, so the indices show what remains under treatment."
    return ""


def _flow_caveat(figures: dict[str, Figure], where: str) -> str:
    if "flow_lost_min" not in figures or not figures["flow_lost_min"].value or figures["ahi"].value is None:
        return ""
    lost, index = figures["flow_lost_min"].text, figures["ahi_valid_flow"]
    rest = "" if index.value is None else f" Over the rest, the AHI is {index.text}."
    return f"{lost} of sleep{where} have no working flow sensor.{rest}"
