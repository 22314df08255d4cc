"""Luna's .annot files."""

import datetime as dt
import re
from typing import NamedTuple
from urllib.parse import unquote

from sleepviewer.core import EPOCH_S, EventType, FormatError, Scoring, Stage, Start
from sleepviewer.formats.scorings.clock_times import Dates, Moment, elapsed, moment, stated_start, time_until
from sleepviewer.formats.scorings.details import encode_details, export_details_of, review_summary
from sleepviewer.formats.scorings.numbers import number, seconds
from sleepviewer.formats.scorings.own_types import own_label
from sleepviewer.formats.scorings.rows import ParsedScoring, Row, event_rows, in_time_order, stage_rows, status_of
from sleepviewer.formats.scorings.scoring_file import ScoringFile, ScoringFormat
from sleepviewer.formats.scorings.tables import SEPARATORS, plain_name, split_cells
from sleepviewer.formats.scorings.vocabulary import Mark, Meaning, is_stage, meaning_of, words_of
from sleepviewer.formats.spelling import DECIMALS, decimal

_COLUMNS = ("class", "instance", "channel", "start", "stop", "meta")
_LAYOUTS = {6: _COLUMNS, 5: _COLUMNS[:5], 4: ("class", "instance", "start", "stop"), 3: ("class", "start", "stop")}
_META = ("status", "text", "reason", "desaturation_pct")
_MOST_META = 50
_DETAILS = "# sleepviewer_details | "
_UNDIVIDED_CLASS = "NR"
_STAGE_CLASSES = frozenset({"U", "M", "L", "?"})
_HEADER_ROWS = frozenset({"start_hms", "start_date", "duration_hms", "duration_sec", "epoch_sec"})
_DAY = re.compile(r"d([1-9]\d{0,2})[- ](.+)", re.ASCII | re.IGNORECASE)
_ANY_DAY = dt.date(1901, 1, 1)  # to count days from, without a recording
_EPOCH = re.compile(r"e:(\d{1,6})(?::(\d{1,4}))?(?::(\d{1,4}))?", re.ASCII | re.IGNORECASE)
# The names that Luna's own harmonisation gives. Any other class is the EDF+ text with underscores.
_CLASSES: dict[Meaning, str] = {
    **{stage: stage for stage in Stage},
    Stage.N: _UNDIVIDED_CLASS,
    Mark.NOT_SCORED: "?",
    EventType.OBSTRUCTIVE_APNEA: "apnea_obstructive",
    EventType.CENTRAL_APNEA: "apnea_central",
    EventType.MIXED_APNEA: "apnea_mixed",
    EventType.OBSTRUCTIVE_HYPOPNEA: "hypopnea_obstructive",
    EventType.CENTRAL_HYPOPNEA: "hypopnea_central",
    EventType.DESATURATION: "desat",
    EventType.AROUSAL: "arousal",
    EventType.LIMB_MOVEMENT: "LM",
    EventType.BAD_SIGNAL: "artifact",
}


class _AnnotLine(NamedTuple):
    number: int
    cells: dict[str, str]


def annot_bytes(scoring: Scoring) -> bytes:
    """Return a scoring as a file in Luna's .annot format."""
    rows = in_time_order(stage_rows(scoring) + event_rows(scoring))
    fields = " ".join(f"{name}[txt]" for name in _META)
    labels = {_class(row): row.label for row in rows}
    lines = [
        f"# sleepviewer_summary | {_field(review_summary(scoring), keep=' ;,')}",
        _DETAILS + _field(encode_details(export_details_of(scoring))),
        *(f"# {name} | {_field(label, keep=' ')} | {fields}" for name, label in labels.items()),
        "\t".join(_COLUMNS),
        *map(_data_line, rows),
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def is_annot(lines: list[str]) -> bool:
    """Whether a header names Luna's columns."""
    titles = (re.split(r"[\s;,|\"]+", line[:200].lower()) for line in lines[:400] if not line.startswith("#"))
    return any(set(_LAYOUTS[3]) <= set(names) for names in titles)


def read_annot(lines: list[str], dates: Dates) -> ParsedScoring:
    """Parse the lines of a file in Luna's .annot format."""
    encoded = next((line.removeprefix(_DETAILS) for line in lines if line.startswith(_DETAILS)), None)
    data, about = _without_header_rows(_data(lines))
    first_day = (dates.recording_start and dates.recording_start.date) or _ANY_DAY
    data = [_spelled_out(line, first_day, about.get("epoch_sec", "")) for line in data]
    rows = [_row(line.cells, ours=encoded is not None) for line in data]
    moments = [moment(line.cells["start"]) for line in data]
    parsed = ParsedScoring([])
    if all(moments) and data:
        staged = [is_stage(meaning_of(row.label, row.among_stages)) for row in rows]
        onsets_s, parsed.start = elapsed(list(filter(None, moments)), staged, dates)
        parsed.by_clock = True
        if first_day is _ANY_DAY and data[0].cells["start"].startswith(str(_ANY_DAY.year)):
            parsed.start = Start(None, parsed.start.time)
    else:
        parsed.start, parsed.from_recording_start = stated_start(about.get("start_hms", ""), dates), bool(about)
        start = dates.recording_start or (parsed.start if parsed.start.time else None)
        onsets_s = [_onset_s(line, each, start) for line, each in zip(data, moments, strict=True)]
    for row, line, onset_s, next_s in zip(rows, data, onsets_s, [*onsets_s[1:], None], strict=False):
        parsed.rows.append(row._replace(onset_s=onset_s, duration_s=_duration_s(line, onset_s, next_s)))
    if encoded is not None:
        parsed.restore(unquote(encoded.strip()))
    return parsed


def row_of_instance(name: str, instance: str) -> Row:
    """Return what a class and its instance name, at no time yet. Luna lists each stage again under SleepStage."""
    instance = "" if instance in (".", name) else instance
    if "".join(words_of(name)) in ("sleepstage", "stage", "stages"):
        return Row(0, None, instance, among_stages=True)
    if name == _UNDIVIDED_CLASS:
        return Row(0, None, Stage.N, among_stages=True)
    if not meaning_of(name) and meaning_of(instance) and name.upper() not in _STAGE_CLASSES:  # as in edf_annot
        return Row(0, None, instance)
    return Row(0, None, name, among_stages=name.upper() in _STAGE_CLASSES, text=instance)


def _class(row: Row) -> str:
    if row.own_type:
        return _field(row.label, keep=" ").replace("_", "%5F").replace(" ", "_")
    return _CLASSES.get(meaning_of(row.label) or EventType.COMMENT) or row.label.lower().replace(" ", "_")


def _field(text: str, keep: str = "") -> str:
    """Percent-encode what Luna would take for a separator, and a dot that it would take for nothing."""
    encoded = re.sub(r"[\s\x00-\x1f%|;=,\"'#]|^[.+\-@]", lambda match: _percent(match[0], keep), text)
    return encoded or "."


def _channel_field(label: str) -> str:
    """Luna finds a channel by its label as it stands, so only what would break the line is encoded."""
    unsafe = r"[^\S ]|[\x00-\x1f\"]|%(?=[0-9A-Fa-f]{2})|^[ .+\-@=]| $"
    return re.sub(unsafe, lambda match: _percent(match[0], ""), label) or "."


def _percent(letter: str, keep: str) -> str:
    return letter if letter in keep else "".join(f"%{byte:02X}" for byte in letter.encode())


def _data_line(row: Row) -> str:
    depth = "" if row.desaturation_pct is None else decimal(row.desaturation_pct)
    values = (row.status, row.text, row.reason, depth)
    meta = "|".join(f"{name}={_field(value)}" for name, value in zip(_META, values, strict=True))
    if row.own_type:
        meta += f"|own_type={_field(row.own_type)}"
    start_s = round(row.onset_s, DECIMALS)
    stop_s = start_s + round(row.duration_s or 0, DECIMALS)
    if start_s < 0:  # Luna refuses a file with a negative time
        meta += f"|true_start={decimal(start_s)}|true_stop={decimal(stop_s)}"
    times = (decimal(max(time_s, 0)) for time_s in (start_s, stop_s))
    return "\t".join((_class(row), ".", _channel_field(row.channel), *times, meta))


def _data(lines: list[str]) -> list[_AnnotLine]:
    numbered = [(n, line) for n, line in enumerate(lines, 1) if line.strip(" \t;,|") and not line.startswith("#")]
    header = next((index for index, (_, line) in enumerate(numbered[:400]) if is_annot([line])), None)
    sample = numbered[len(numbered) // 2 if header is None else header][1] if numbered else ""
    separator = next((mark for mark in SEPARATORS if mark in sample), None)
    rows = [(n, split_cells(line, separator) if separator else line.split()) for n, line in numbered]
    titles = None if header is None else tuple(map(plain_name, rows[header][1]))
    rows = rows[0 if header is None else header + 1 :]
    # A title or a footer is no row, but a row that was cut short is a damaged one.
    whole = [index for index, (_, cells) in enumerate(rows) if len(cells) > 1]
    return [_line(*row, titles) for row in (rows[whole[0] : whole[-1] + 1] if whole else rows)]


def _without_header_rows(data: list[_AnnotLine]) -> tuple[list[_AnnotLine], dict[str, str]]:
    """Luna may write what it knows of the recording as rows without a time, each with its value as the instance."""
    about = {
        line.cells["class"].lower(): line.cells.get("instance", "")
        for line in data
        if line.cells["class"].lower() in _HEADER_ROWS
    }
    return [line for line in data if line.cells["class"].lower() not in about], about


def _spelled_out(line: _AnnotLine, first_day: dt.date, epoch_seconds: str) -> _AnnotLine:
    """Put a date in place of d2, the recording's second day, and give e:12 the length that the file states."""

    def spelled(field: str) -> str:
        day = _DAY.fullmatch(field)
        if day:
            return f"{first_day + dt.timedelta(days=int(day[1]) - 1)} {day[2]}"
        length_s = number(epoch_seconds)
        return f"{field}:{length_s:g}" if length_s and re.fullmatch(r"e:\d+", field) else field

    return line._replace(cells=line.cells | {name: spelled(line.cells[name]) for name in ("start", "stop")})


def _line(line_number: int, cells: list[str], titles: tuple[str, ...] | None) -> _AnnotLine:
    named = dict(zip(titles or _LAYOUTS.get(len(cells), ()), cells, strict=False))
    if not named.keys() >= set(_LAYOUTS[3]):
        raise FormatError(f"line {line_number} has {len(cells)} columns, and Luna's .annot has 3, 4 or 6")
    meta = _meta(named)
    true_times = {name: meta[f"true_{name}"] for name in ("start", "stop") if f"true_{name}" in meta}
    return _AnnotLine(line_number, named | true_times)


def _meta(cells: dict[str, str]) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in re.split("[|;]", cells.get("meta", ""), maxsplit=_MOST_META))


def _row(cells: dict[str, str], ours: bool) -> Row:
    def text(field: str) -> str:
        return "" if field == "." else unquote(field) if ours else field

    row = row_of_instance(cells["class"], cells.get("instance", "."))._replace(channel=text(cells.get("channel", "")))
    pairs = _meta(cells)
    if ours and "own_type" in pairs:
        row = Row(0, None, own_label(text(pairs["own_type"])), row.channel)
    if "status" not in pairs:
        return row._replace(text=" ".join(filter(None, (row.text, text(cells.get("meta", ""))))))
    status, note, reason, depth = (text(pairs.get(name, "")) for name in _META)
    return row._replace(status=status_of(status), text=note, reason=reason, desaturation_pct=number(depth))


def _epoch_span(field: str) -> tuple[float, float] | None:
    """Return the start and stop of e:NUMBER, which may go on with the epochs' length and their step."""
    match = _EPOCH.fullmatch(field)
    if not match:
        return None
    length_s = int(match[2] or EPOCH_S)
    start_s = (int(match[1]) - 1) * int(match[3] or length_s)
    return start_s, start_s + length_s


def _elapsed_s(field: str) -> float | None:
    return seconds(field.removeprefix("0+")) if field.startswith("0+") else number(field)


def _onset_s(line: _AnnotLine, clock: Moment | None, recording_start: Start | None) -> float:
    if clock:
        if not recording_start:
            raise FormatError(f"line {line.number} has a time of day among elapsed times; name the recording")
        return time_until(Moment("", recording_start.time_of_day_s), clock)
    span = _epoch_span(line.cells["start"])
    onset_s = span[0] if span else _elapsed_s(line.cells["start"])
    if onset_s is None:
        raise FormatError(f"line {line.number} starts at {line.cells['start'][:40]!r}, which is no time")
    return onset_s


def _duration_s(line: _AnnotLine, onset_s: float, next_s: float | None) -> float | None:
    start, stop = line.cells["start"], line.cells["stop"]
    if stop == "...":
        return None if next_s is None else next_s - onset_s
    span = _epoch_span(start if stop == "." else stop)
    if span:
        return span[1] - onset_s
    if stop in (".", ""):
        return None
    begin = moment(start)
    end = moment(stop) if begin else None
    if begin and end:
        return time_until(begin, end)
    value = _elapsed_s(stop)
    if value is None:
        raise FormatError(f"line {line.number} stops at {stop[:40]!r}, which is no time")
    return value if stop.startswith("+") else value - onset_s


def _read_if_titled(file: ScoringFile) -> ParsedScoring | None:
    return read_annot(file.lines, file.dates) if is_annot(file.lines) else None


def _read_if_named(file: ScoringFile) -> ParsedScoring | None:
    return read_annot(file.lines, file.dates) if file.path.suffix.lower() == ".annot" else None


ANNOT = ScoringFormat("Luna .annot", (".annot",), _read_if_titled)
UNTITLED_ANNOT = ScoringFormat("Luna .annot without titles", (), _read_if_named)
