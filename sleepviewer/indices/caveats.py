"""What a reader of a night's figures must know, in sentences."""

from collections.abc import Iterator

from sleepviewer.core import HYPOPNEAS, Stage, Status
from sleepviewer.indices.figure import Figure, Period
from sleepviewer.indices.periods import NO_PRESSURE
from sleepviewer.indices.positions import UNKNOWN_POSITION
from sleepviewer.indices.pressure import UNTREATED_MIN
from sleepviewer.indices.tallies import why_rule_fails
from sleepviewer.indices.timeline import Timeline


def time_caveats(timeline: Timeline, incomplete: bool) -> Iterator[str]:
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


def index_caveats(timeline: Timeline, periods: tuple[Period, ...]) -> Iterator[str]:
    scoring = timeline.scoring
    if any(event.status is Status.IMPORTED and event.type in HYPOPNEAS for event in scoring.events):
        yield f"Imported hypopneas count as they were scored, unchecked against rule {scoring.rules.hypopnea_rule}."
    indices = [period.figures["rei" if timeline.without_eeg else "ahi"] for period in periods]
    reason = why_rule_fails(scoring.rules.hypopnea_rule, scoring.rules)
    if failed := sum(out.reason == reason for index in indices if index.value is not None for out in index.left_out):
        yield f"Hypopneas that are marked but not counted, since they have {reason}: {failed}."
    for period in periods:
        if lost := _flow_caveat(period.figures, f" in the {period.label.lower()} period" if len(periods) > 1 else ""):
            yield lost
    if timeline.spo2 is None and periods[0].figures["odi3"].value is not None:
        yield f"Without the SpO2 signal, the ODI is per hour of all {timeline.time_name}, valid oximetry or not."
    if treated := _treatment_caveat(timeline, periods):
        yield treated
    if (
        timeline.has_position_sensor
        and not scoring.rules.position_codes
        and (timeline.positions == UNKNOWN_POSITION).all()
    ):
        yield "The position channel is not read: devices differ, and what its values mean is not in the settings."


def _treatment_caveat(timeline: Timeline, periods: tuple[Period, ...]) -> str:
    night, change_s = periods[0], timeline.treatment_start_s
    if len(periods) > 1:
        is_marked = timeline.scoring.treatment_start_s is not None
        return "" if is_marked else "The start of treatment is not marked, so it is taken from the pressure."
    time_name = "monitoring_min" if timeline.without_eeg else "tst_min"
    untreated_min = sum(part.figures[time_name].value or 0 for part in night.by_pressure if part.label == NO_PRESSURE)
    if untreated_min >= UNTREATED_MIN:
        return "Only part of the night is on PAP, so the indices mix both; the table by pressure parts them."
    if night.by_pressure or (change_s is not None and change_s <= night.sleep.start_s):
        return "The night is on PAP, so the indices show what remains under treatment."
    return ""


def _flow_caveat(figures: dict[str, Figure], where: str) -> str:
    if "flow_lost_min" not in figures or not figures["flow_lost_min"].value or figures["ahi"].value is None:
        return ""
    lost, index = figures["flow_lost_min"].text, figures["ahi_valid_flow"]
    rest = "" if index.value is None else f" Over the rest, the AHI is {index.text}."
    return f"{lost} of sleep{where} have no working flow sensor.{rest}"
