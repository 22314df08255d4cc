"""The pages of a night's report."""

from collections.abc import Iterator

from sleepviewer import __version__
from sleepviewer.core import EventType, Pass, Scoring, Status
from sleepviewer.indices.figure import NOT_AVAILABLE, Figure, Figures, Period
from sleepviewer.report.layout.document import (
    MUTED,
    SIGNED,
    WARNING,
    Block,
    Document,
    Facts,
    Heading,
    Notice,
    Table,
    Text,
    Tile,
    Tiles,
)
from sleepviewer.report.one_night.chart import night_chart
from sleepviewer.report.one_night.study import Study
from sleepviewer.report.one_night.tables import figure_tables, marked, marked_text

_MOST_COMMENTS = 60
_MOST_TIMES = 6  # of one comment that recurs


def night_document(study: Study, heading: str) -> Document:
    figures = study.figures
    blocks: list[Block] = [
        _patient(study),
        *_summary(study),
        *_chart(study),
        *figure_tables(figures, study.scoring),
        *_notes(study),
        *_provenance(study),
    ]
    title = "Polysomnography report" if figures.index_name == "AHI" else "Sleep apnea test report"
    footer = f"Sleepviewer {__version__}" + " · * provisional: rests on unchecked suggestions" * figures.provisional
    return Document(title, heading, _subject(study), *_status(study), footer, blocks)


def _subject(study: Study) -> str:
    patient, date = study.scoring.patient, study.scoring.start.date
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
        ("Night of", f"{start.date or ''}"),
        ("Lights off", _clock(scoring, scoring.lights.off_s)),
        ("Lights on", _clock(scoring, scoring.lights.on_s)),
    ]
    if study.figures.split:
        facts.insert(-1, ("Treatment", _clock(scoring, scoring.treatment_start_s)))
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
        tiles = _breathing_tiles(period, figures)
        if any(tile.number != NOT_AVAILABLE for tile in tiles):
            yield Tiles(tiles)
    if lines := [*_provisional_lines(study), *figures.caveats]:
        yield Notice(lines)
    if estimate := study.estimate:
        severity = f", in the {estimate.severity} range" if figures.is_adult else ""
        words = (
            f"Estimate from {estimate.sensors} alone, since there is no working airflow signal: about "
            f"{estimate.per_hour:.0f} breathing events per hour{severity}. It is not an AHI; no scored event is in it."
        )
        yield Notice([words], warning=False)


def _breathing_tiles(period: Period, figures: Figures) -> list[Tile]:
    found, name, rule = period.figures, figures.index_name, figures.hypopnea_rule
    key, other_rule = name.lower(), "1B" if rule == "1A" else "1A"
    if name == "AHI":
        supine = f"supine {marked_text(period.by_position[0].figures[key])}" if period.by_position else ""
        third = _tile(period.by_stage[1].figures[key], supine, "AHI in REM")
    else:
        third = _tile(found["monitoring_min"], f"of {marked_text(found['trt_min'])}", "Valid recording")
    label = f"{period.label} {name}, {rule}" if figures.split else f"{name}, rule {rule}"
    return [
        _tile(found[key], (period.severity or "").capitalize(), label),
        _tile(found[f"{key}_{other_rule.lower()}"], f"RDI {marked_text(found['rdi'])}", f"{name}, rule {other_rule}"),
        third,
        _tile(found["odi3"], f"{_plain(found['odi4'])}: {marked_text(found['odi4'])}", _plain(found["odi3"])),
        _tile(found["spo2_lowest_pct"], f"below 90%: {marked_text(found['t90_min'])}", "Lowest SpO2"),
    ]


def _tile(figure: Figure, note: str, label: str = "") -> Tile:
    unit = "" if figure.value is None else figure.unit
    return Tile(label or figure.label, marked(figure), unit, "" if note.endswith(NOT_AVAILABLE) else note)


def _plain(figure: Figure) -> str:
    return figure.label.partition(",")[0]


def _provisional_lines(study: Study) -> Iterator[str]:
    if study.figures.provisional:
        counts = ((study.statuses.count(Status.SUGGESTED), "epochs"), (study.pending_event_count, "events"))
        pending = ", ".join(f"{noun}: {count}" for count, noun in counts if count)
        yield "* Provisional: rests on suggestions that nobody has checked" + (f" ({pending})." if pending else ".")


def _chart(study: Study) -> Iterator[Block]:
    if chart := night_chart(study.timeline):
        yield Heading("The night")
        yield chart


def _notes(study: Study) -> Iterator[Block]:
    scoring, alpha = study.scoring, study.scoring.alpha
    comments: dict[str, list[float]] = {}
    for event in scoring.events:
        if event.type is EventType.COMMENT and event.text.strip():
            comments.setdefault(event.text, []).append(event.onset_s)
    if scoring.notes.strip() or alpha or comments:
        yield Heading("Notes")
    if scoring.notes.strip():
        yield Text(scoring.notes.strip())
    if alpha and alpha.has_rhythm:
        peak = f" at {alpha.peak_hz:.1f} Hz" if alpha.peak_hz else ""
        ratio = f"{alpha.closed_to_open_ratio:.1f} times the power with eyes open"
        yield Text(f"Biocalibration: an alpha rhythm{peak} on eye closure, with {ratio} ({alpha.channel}).")
    elif alpha:
        yield Text(f"Biocalibration: no alpha rhythm on eye closure ({alpha.channel}), so it cannot tell W from N1.")
    if comments:
        rows = [[_times(scoring, times_s), words] for words, times_s in list(comments.items())[:_MOST_COMMENTS]]
        yield Table(["Time", "Comment"], rows, 0.22, of_text=True)
    if len(comments) > _MOST_COMMENTS:
        yield Text(f"{len(comments) - _MOST_COMMENTS} later comments are in the scoring.", small=True)


def _provenance(study: Study) -> Iterator[Block]:
    scoring, signature, rules = study.scoring, study.scoring.signature, study.scoring.rules
    passes = ", ".join(scoring_pass for scoring_pass in Pass if scoring_pass in scoring.completed)
    rows = [
        ("Recording" if study.timeline.valid_flow is not None else "Scoring", study.file_name),
        ("Scored by", (study.scorers or "Not named") + ", blind to suggestions and other scorings" * scoring.blind),
        ("Epochs", _review_words(study)),
        ("Events", _event_words(study)),
        ("Passes complete", passes or "None marked"),
        ("Automatic suggestions", scoring.model),
        ("Signed", f"{signature.scorer}, {signature.time:%Y-%m-%d %H:%M %Z}".rstrip() if signature else "Not signed"),
        *(("Amendment", amendment) for amendment in scoring.amendments),
        *(("Notice", notice) for notice in study.notices),
    ]
    yield Heading("Scoring and sign-off")
    yield Table([], [row for row in rows if row[1]], 0.22, of_text=True)
    yield Text(
        f"Adult scoring rules. A hypopnea is a fall in flow of {rules.hypopnea_fall_pct:g}% for "
        f"{rules.breathing_event_min_s:g} s or more, with a {rules.desaturation_1a_pct:g}% desaturation or an arousal "
        f"(rule 1A), or with a {rules.desaturation_1b_pct:g}% desaturation (rule 1B). Mild from 5, moderate from 15 "
        f"and severe from 30 events per hour. Indices cover {study.timeline.time_name} between the lights. "
        "n/a means not scored, not recorded or without a denominator; it never means zero.",
        small=True,
    )


def _review_words(study: Study) -> str:
    statuses = study.statuses
    if not statuses or study.timeline.without_eeg:
        return ""
    if set(statuses) == {Status.IMPORTED}:
        return f"All {len(statuses)} imported as they were scored"
    share_pct = 100 * study.reviewed_count // len(statuses)  # rounded down, so that 100% means all
    words = f"{study.reviewed_count} of {len(statuses)} reviewed by a person ({share_pct}%)"
    kinds = {
        Status.ACCEPTED_RANGE: "accepted many at a time",
        Status.CORRECTED: "corrected",
        Status.IMPORTED: "imported",
        Status.SUGGESTED: "automatic and unchecked",
        Status.NOT_SCORED: "not scored",
    }
    return "; ".join(
        [words, *(f"{count} {kind}" for status, kind in kinds.items() if (count := statuses.count(status)))]
    )


def _event_words(study: Study) -> str:
    count, pending = len(study.scoring.events), study.pending_event_count
    if not count:
        return ""
    words = f"{count - pending} of {count} scored or accepted by a person"
    return f"{words}; {pending} suggested and unchecked" if pending else words


def _times(scoring: Scoring, times_s: list[float]) -> str:
    more = f" and {len(times_s) - _MOST_TIMES} more" if len(times_s) > _MOST_TIMES else ""
    return ", ".join(_clock(scoring, time_s) for time_s in times_s[:_MOST_TIMES]) + more


def _clock(scoring: Scoring, time_s: float | None) -> str:
    if time_s is None:
        return ""
    return scoring.start.clock(time_s) if scoring.start.time else f"+{scoring.start.clock(time_s)}"
