"""The pages of a night's report."""

from collections.abc import Iterator

from sleepviewer import __version__
from sleepviewer.core import Status
from sleepviewer.indices.figure import NOT_AVAILABLE, Figure, Period
from sleepviewer.report.layout.document import (
    MUTED,
    SIGNED,
    WARNING,
    Block,
    Document,
    Facts,
    Heading,
    Notice,
    Text,
    Tile,
    Tiles,
)
from sleepviewer.report.one_night.chart import night_chart
from sleepviewer.report.one_night.provenance import byline, clock, notes, sign_off
from sleepviewer.report.one_night.study import AUTOMATIC, Study
from sleepviewer.report.one_night.tables import figure_tables, marked, marked_text


def night_document(study: Study, heading: str) -> Document:
    figures = study.figures
    blocks: list[Block] = [
        _patient(study),
        Text(byline(study), small=True),
        *_summary(study),
        *_chart(study),
        *figure_tables(study),
        *notes(study),
        *sign_off(study),
    ]
    title = "Polysomnography report" if figures.index_name == "AHI" else "Sleep apnea test report"
    footer = f"Sleepviewer {__version__}" + " · * provisional: rests on unchecked suggestions" * figures.provisional
    return Document(title, heading, _subject(study), *_status(study), footer, blocks)


def _subject(study: Study) -> str:
    patient, date = study.scoring.patient, study.scoring.start.real_date
    parts = [
        patient.name,
        patient.identifier and f"ID {patient.identifier}",
        "" if patient.name or patient.identifier else study.file_name or "Patient not named",
        f"born {patient.birth_date}" if patient.birth_date else "",
        f"night of {date}" if date else "",
    ]
    return " · ".join(filter(None, parts))


def _status(study: Study) -> tuple[str, str]:
    signature, figures = study.scoring.signature, study.figures
    doubts = ["provisional"] * figures.provisional + ["incomplete"] * figures.incomplete
    signed = "Not signed" if not signature else "Signed, amended" if study.scoring.amendments else "Signed"
    return " · ".join([signed, *doubts]), WARNING if doubts else SIGNED if signature else MUTED


def _patient(study: Study) -> Facts:
    scoring, age = study.scoring, study.figures.age_years
    patient, start = scoring.patient, scoring.start
    born = f"{patient.birth_date or ''}" + ("" if age is None else f" ({age} y)")
    facts = [
        ("Patient", patient.name),
        ("ID", patient.identifier),
        ("Born", born),
        ("Sex", patient.sex),
        ("Night of", f"{start.real_date or ''}"),
        ("Lights off", clock(scoring, scoring.lights.off_s)),
        ("Lights on", clock(scoring, scoring.lights.on_s)),
    ]
    if study.figures.split:
        facts.insert(-1, ("Treatment", clock(scoring, study.timeline.treatment_start_s)))
    return Facts([(label, words or "–") for label, words in facts])


def _summary(study: Study) -> Iterator[Block]:
    figures, night = study.figures, study.figures.night.figures
    if figures.index_name == "AHI":
        yield Tiles(
            [
                _tile(night["tst_min"], f"of {marked_text(night['trt_min'])}"),
                _tile(night["se_pct"], f"awakenings: {marked(night['awakening_count'])}"),
                _tile(night["sl_min"], f"WASO {marked_text(night['waso_min'])}"),
                _tile(
                    night["rem_latency_min"],
                    f"R {marked_text(night['r_pct'])} of sleep" if night["r_pct"].value else "",
                ),
                _tile(night["ari"], f"PLM index {marked_text(night['plmi'])}"),
            ]
        )
    for period in figures.breathing_periods:
        tiles = _breathing_tiles(period, study)
        if any(tile.number != NOT_AVAILABLE for tile in tiles):
            yield Tiles(tiles, f"{period.label} period" if figures.split else "")
    if lines := [*_provisional_lines(study), *figures.caveats]:
        yield Notice(lines)
    if estimate := study.estimate:
        severity = f", in the {estimate.severity} range" if figures.is_adult else ""
        words = (
            f"Estimate from {estimate.sensors} alone, since there is no working airflow signal: about "
            f"{estimate.per_hour:.0f} breathing events per hour{severity}. It is not an AHI; no scored event is in it."
        )
        yield Notice([words], warning=False)


def _breathing_tiles(period: Period, study: Study) -> list[Tile]:
    figures = study.figures
    found, name, rule = period.figures, figures.index_name, figures.hypopnea_rule
    key, other_rule = name.lower(), "1B" if rule == "1A" else "1A"
    if name == "AHI":
        supine = f"supine {marked_text(period.by_position[0].figures[key])}" if period.by_position else ""
        third = _tile(period.by_stage[1].figures[key], supine, "AHI in REM")
    else:
        third = _tile(found["monitoring_min"], f"of {marked_text(found['trt_min'])}", "Valid recording")
    odi3, odi4 = study.shown_odi(period)
    return [
        _tile(found[key], (period.severity or "").capitalize(), f"{name}, rule {rule}"),
        _tile(found[f"{key}_{other_rule.lower()}"], f"RDI {marked_text(found['rdi'])}", f"{name}, rule {other_rule}"),
        third,
        _tile(odi3, f"{odi4.label.removesuffix(AUTOMATIC)}: {marked_text(odi4)}"),
        _tile(found["spo2_lowest_pct"], f"below 90%: {marked_text(found['t90_min'])}", "Lowest SpO2"),
    ]


def _tile(figure: Figure, note: str, label: str = "") -> Tile:
    unit = "" if figure.value is None else figure.unit
    return Tile(label or figure.label, marked(figure), unit, "" if note.endswith(NOT_AVAILABLE) else note)


def _provisional_lines(study: Study) -> Iterator[str]:
    if study.figures.provisional:
        counts = ((study.statuses.count(Status.SUGGESTED), "epochs"), (study.pending_event_count, "events"))
        pending = ", ".join(f"{noun}: {count}" for count, noun in counts if count)
        yield "* Provisional: rests on suggestions that nobody has checked" + (f" ({pending})." if pending else ".")


def _chart(study: Study) -> Iterator[Block]:
    if chart := night_chart(study.timeline):
        yield Heading("The night")
        yield chart
