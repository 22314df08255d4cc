"""Scorings that are a table with a header: Polyman, Noxturnal, RemLogic, BIDS, our own CSV, and their like."""

import math
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from sleepviewer.core import EPOCH_S, MODEL_STAGES, POSITIONS, FormatError, Status
from sleepviewer.formats.csv_cells import unguarded
from sleepviewer.formats.scorings.clock_times import Dates
from sleepviewer.formats.scorings.codes import code_of, is_stage_label
from sleepviewer.formats.scorings.details import ExportDetails
from sleepviewer.formats.scorings.escapes import PLACEHOLDERS, unescaped
from sleepviewer.formats.scorings.numbers import number
from sleepviewer.formats.scorings.options import ChoiceNeeded, ReadOptions
from sleepviewer.formats.scorings.rows import ParsedScoring, Row, status_of
from sleepviewer.formats.scorings.table_scorers import keep_one_scorer, scorer_column
from sleepviewer.formats.scorings.table_times import times_of
from sleepviewer.formats.scorings.tables import Role, ScoringTable, names_stages, plain_name
from sleepviewer.formats.scorings.vocabulary import is_stage, meaning_of, words_of
from sleepviewer.formats.spelling import counted

_AUTOMATIC = frozenset({"ai", "auto", "automatic", "machine", "predicted", "pred", "prediction", "model"})
_STAGE_ROW_LABELS = frozenset({"epoch", *Role.STAGE.value.split()})
_MOST_CODES = 12


class Legend(NamedTuple):
    """What a BIDS sidecar says of a column."""

    description: str = ""
    levels: Mapping[str, str] = {}


def parse_table(
    table: ScoringTable, options: ReadOptions, dates: Dates, legends: Mapping[str, Legend]
) -> ParsedScoring:
    """Turn a table's lines into the rows of a scoring, by the roles of its columns."""
    scorer, scorer_notices = keep_one_scorer(table, options.scorer)
    untimed = _remove_untimed(table)
    if not table.lines:
        return ParsedScoring([], notices=["The table has no rows."])
    labels = _translated(table, table.column(Role.LABEL), legends)
    stage_column = _stage_column(table, labels, options, legends)
    if stage_column is None and not any(labels):
        raise FormatError(f"none of its columns holds stages or events: {', '.join(table.header)[:200]}")
    stages = _translated(table, stage_column, legends)
    if stage_column == table.column(Role.LABEL):
        labels = [""] * len(labels)
    elif stage_column is not None:  # the label may only say that its row is a stage
        empty = {label for label in set(labels) if plain_name(label) in _STAGE_ROW_LABELS}
        labels = ["" if label in empty else label for label in labels]
    staged = [bool(stage) or is_stage(meaning_of(label)) for stage, label in zip(stages, labels, strict=True)]
    times = times_of(table, staged, dates, options.decimal_mark)
    rows = _rows(table, times.onsets_s, times.durations_s, labels)
    parsed = ParsedScoring([row for row in rows if row.label or row.text], times.start, times.by_clock)
    parsed.from_recording_start, parsed.untimed = not times.by_clock, times.untimed
    if untimed:
        parsed.notices.append(f"Left out: {counted(untimed, 'row')} whose time is given as n/a.")
    if stage_column is not None:
        _add_stages(parsed, rows, stages, table.header[stage_column])
    _add_positions(parsed, rows, table.cells(table.column(Role.POSITION)))
    if scorer:
        parsed.details = replace(parsed.details, scorer=scorer)
    parsed.notices += scorer_notices
    encoded = next(filter(None, table.cells(table.column(Role.DETAILS))), "")
    if encoded:
        parsed.from_recording_start = not parsed.restore(encoded)
    return parsed


def _remove_untimed(table: ScoringTable) -> int:
    """BIDS lets an onset be unknown. Return how many were."""
    onsets = [cell.lower() for cell in table.cells(table.named("onset"))]
    table.lines = [line for line, onset in zip(table.lines, onsets, strict=True) if onset != "n/a"]
    return onsets.count("n/a")


def _translated(table: ScoringTable, column: int | None, legends: Mapping[str, Legend]) -> list[str]:
    """Return a column's labels, with the legend's words in place of those that say nothing by themselves."""
    cells = ["" if cell.lower() in PLACEHOLDERS else cell for cell in table.cells(column)]
    levels = {} if column is None else legends.get(plain_name(table.header[column]), Legend()).levels
    names = {cell: levels.get(cell) or levels.get(str(code_of(cell))) for cell in set(cells) if not meaning_of(cell)}
    return [names.get(cell) or cell for cell in cells]


def _holds_stages(cells: list[str], named: bool) -> bool:
    filled = [cell for cell in cells if cell]
    known = {cell for cell in set(filled) if (is_stage_label(cell) if named else is_stage(meaning_of(cell)))}
    return (named and not filled) or sum(cell in known for cell in filled) > len(filled) / 2


def _stage_column(
    table: ScoringTable, labels: list[str], options: ReadOptions, legends: Mapping[str, Legend]
) -> int | None:
    """Return the column of stages, or None where they stand among the events or there are none."""
    if options.stage_column:
        chosen = table.named(options.stage_column)
        if chosen is not None:
            return chosen
        if any(map(names_stages, table.header)) and len(_stage_candidates(table, legends)) > 1:
            raise FormatError(f"it has no column {options.stage_column!r}, only {', '.join(table.header)}")
    if any(is_stage(meaning_of(label)) for label in set(labels)):
        return None
    candidates = _stage_candidates(table, legends)
    if len(candidates) > 1:
        titles = (table.header[column] for column in candidates)
        choices = {title: legends.get(plain_name(title), Legend()).description for title in titles}
        raise ChoiceNeeded("stage_column", "The table has several columns of stages. Which one is meant?", choices)
    return candidates[0] if candidates else None


def _stage_candidates(table: ScoringTable, legends: Mapping[str, Legend]) -> list[int]:
    other_roles = set(Role) - {Role.STAGE, Role.LABEL, Role.SCORER}
    taken = {scorer_column(table), *(column for role in other_roles for column in table.columns(role))}
    free = {column: _translated(table, column, legends) for column in range(len(table.header)) if column not in taken}
    named = [column for column, cells in free.items() if _holds_stages(cells, names_stages(table.header[column]))]
    named = [column for column in named if any(free[column])] or named[:1]
    # Codes under a name such as "value".
    return named or [
        column
        for column, cells in free.items()
        if plain_name(table.header[column]) in ("value", "code", *Role.LABEL.value.split())
        and 0 < len(set(cells) - {""}) <= _MOST_CODES
        and _holds_stages(cells, True)
    ]


def _text(cell: str) -> str:
    return "" if cell.lower() in PLACEHOLDERS else unescaped(unguarded(cell))


def _rows(table: ScoringTable, onsets_s: list[float], durations_s: list[float | None], labels: list[str]) -> list[Row]:
    roles = (Role.CHANNEL, Role.STATUS, Role.TEXT, Role.REASON, Role.DESATURATION)
    extras = zip(*(table.cells(table.column(role)) for role in roles), _probabilities(table), strict=True)
    return [
        Row(
            onset_s,
            duration_s,
            label,
            channel=_text(channel),
            status=status_of(status),
            text=_text(text),
            reason=_text(reason),
            desaturation_pct=number(depth),
            probabilities=probabilities,
        )
        for onset_s, duration_s, label, (channel, status, text, reason, depth, probabilities) in zip(
            onsets_s, durations_s, labels, extras, strict=True
        )
    ]


def _probabilities(table: ScoringTable) -> list[tuple[float, ...] | None]:
    columns = (table.cells(table.named(f"p_{stage}")) for stage in MODEL_STAGES)
    rows = (
        tuple(value for value in map(number, cells) if value is not None and 0 <= value <= 1) if cells[0] else ()
        for cells in zip(*columns, strict=True)
    )
    return [values if len(values) == len(MODEL_STAGES) else None for values in rows]


def _add_stages(parsed: ParsedScoring, rows: list[Row], stages: list[str], title: str) -> None:
    """Beside events, a column of stages may only tell in which stage each one fell. Those rows are off the grid."""
    with_stage = [row for row, stage in zip(rows, stages, strict=True) if stage]
    events = [row for row in with_stage if meaning_of(row.label)]
    if len(events) > len(with_stage) / 2 and any(math.remainder(row.duration_s or 0, EPOCH_S) for row in events):
        return
    automatic = bool(_AUTOMATIC.intersection(words_of(title)))
    if automatic:
        parsed.details = ExportDetails(model=title)
        parsed.notices.append(f"The column {title!r} is named as automatic, so its stages are suggestions.")
    parsed.rows += (
        row._replace(label=stage, among_stages=True, text="", status=Status.SUGGESTED if automatic else row.status)
        for row, stage in zip(rows, stages, strict=True)
        if stage or not row.label
    )


def _add_positions(parsed: ParsedScoring, rows: list[Row], positions: list[str]) -> None:
    """RemLogic repeats the position in every row. Its changes are used unless they are listed as events too."""
    if any(meaning_of(row.label) in POSITIONS for row in rows):
        return
    meanings = map(meaning_of, positions)
    known = [(row.onset_s, kind) for row, kind in zip(rows, meanings, strict=True) if kind]
    for kind, run in groupby(sorted(known), key=lambda entry: entry[1]):
        if kind in POSITIONS:
            parsed.rows.append(Row(next(run)[0], None, kind))
