"""Our two CSV files: a row per epoch, and a row per event. They are read back like any other table."""

from dataclasses import replace

import msgspec

from sleepviewer.core import MODEL_STAGES, Pass, Scoring
from sleepviewer.formats.csv_cells import csv_bytes
from sleepviewer.formats.scorings.details import ExportDetails, encode_details, export_details_of, review_summary
from sleepviewer.formats.scorings.escapes import escaped
from sleepviewer.formats.scorings.rows import Row, event_rows, stage_rows
from sleepviewer.formats.spelling import decimal

PROBABILITY_COLUMNS = tuple(f"p_{stage}" for stage in MODEL_STAGES)
EVENT_COLUMNS = ("channel", "status", "text", "reason", "desaturation_pct")
# These are filled in the first row only, since nothing may stand above the header.
_ABOUT_COLUMNS = ("summary", "sleepviewer_details")


def stages_only(scoring: Scoring) -> Scoring:
    """Without its events, a scoring must not claim that their passes are complete: that would mean "none found"."""
    completed = scoring.completed & {Pass.STAGES}
    return replace(scoring, events=(), completed=completed, detected=frozenset(), sought=frozenset(), signature=None)


def events_only(scoring: Scoring) -> Scoring:
    completed = scoring.completed - {Pass.STAGES}
    return replace(scoring, stages=(), statuses=(), probabilities=None, completed=completed, signature=None)


def epoch_csv_bytes(scoring: Scoring) -> bytes:
    rows: list[list[object]] = [
        [epoch + 1, row.onset_s, scoring.start.clock(row.onset_s), stage, row.status, *probability_cells(row)]
        for epoch, (row, stage) in enumerate(zip(stage_rows(scoring), scoring.stages, strict=True))
    ]
    details = msgspec.structs.replace(export_details_of(scoring), lights=scoring.lights)
    return _table(("epoch", "onset_s", "clock", "stage", "status", *PROBABILITY_COLUMNS), rows, scoring, details)


def event_csv_bytes(scoring: Scoring) -> bytes:
    rows: list[list[object]] = [
        [
            decimal(row.onset_s),
            decimal(row.duration_s or 0),
            row.label,
            *event_cells(row, keep="\n\t"),
            scoring.start.clock(row.onset_s),
            "" if row.event_probability is None else decimal(row.event_probability),
        ]
        for row in event_rows(scoring)
    ]
    return _table(
        ("onset_s", "duration_s", "type", *EVENT_COLUMNS, "clock", "probability"),
        rows,
        scoring,
        export_details_of(scoring),
    )


def probability_cells(row: Row) -> list[str]:
    return [decimal(value) for value in row.probabilities] if row.probabilities else [""] * len(MODEL_STAGES)


def event_cells(row: Row, keep: str = "") -> list[str]:
    depth = "" if row.desaturation_pct is None else decimal(row.desaturation_pct)
    return [escaped(row.channel), row.status, escaped(row.text, keep), escaped(row.reason, keep), depth]


def _table(header: tuple[str, ...], rows: list[list[object]], scoring: Scoring, details: ExportDetails) -> bytes:
    about = [escaped(review_summary(scoring)), encode_details(details)]
    filled = ([*row, *(["", ""] if index else about)] for index, row in enumerate(rows))
    return csv_bytes((*header, *_ABOUT_COLUMNS), filled)
