"""A stage per line, Luna's .eannot, and JSON lists."""

import re
from collections import Counter
from itertools import takewhile
from pathlib import Path

import msgspec

from sleepviewer.core import EPOCH_S, FormatError, Scoring, Stage, Status
from sleepviewer.core.files import file_name_part
from sleepviewer.formats.scorings.answers import Answers
from sleepviewer.formats.scorings.codes import is_stage_label
from sleepviewer.formats.scorings.details import ExportDetails
from sleepviewer.formats.scorings.epoch_length import long_sleep_notices, stated_step_s, why_implausible
from sleepviewer.formats.scorings.options import ReadOptions
from sleepviewer.formats.scorings.rows import MAX_SECONDS, ParsedScoring, Row, Untimed, check_row_count
from sleepviewer.formats.scorings.scoring_file import ScoringFile, ScoringFormat
from sleepviewer.formats.scorings.tables import names_stages
from sleepviewer.formats.scorings.vocabulary import words_of
from sleepviewer.formats.spelling import counted

_NOT_SCORED = "?"  # an empty line would be lost, and U means something else
_PLAIN_NAMES: dict[bytes, Stage | None] = {**{stage.encode(): stage for stage in Stage}, _NOT_SCORED.encode(): None}
_UNREVIEWED_NAME = re.compile(r"_unreviewed-\d+-of-\d+(?:-by-([\w-]+))?", re.IGNORECASE)
_FEWEST_SPACED = 6  # lines of which every second is empty, as where line ends were converted twice
_PADDING = " \t\"',;|\xa0"
_MISTYPED = re.compile(r"[wnr]\w{1,2}|\w\d?|#[A-Z/0]{3,6}[!?]?", re.IGNORECASE)  # or a spreadsheet's error


def stage_list_bytes(scoring: Scoring) -> bytes:
    return "".join(f"{stage or _NOT_SCORED}\n" for stage in scoring.stages).encode()


def unreviewed_tag(scoring: Scoring) -> str:
    """Return what a file's name must say of automatic stages where its content cannot."""
    if not scoring.suggested_count:
        return ""
    model = file_name_part(scoring.model)
    staged = scoring.suggested_count + scoring.reviewed_count
    return f"_unreviewed-{scoring.suggested_count}-of-{staged}{'-by-' if model else ''}{model}"


def plain_stage_list(content: bytes, path: Path, options: ReadOptions) -> Scoring | None:
    """Read a list of nothing but our own stage names at once, since a study reads hundreds. None for any other."""
    if options.epoch_seconds is not None or any(map(Answers(options.labels).to, (*Stage, _NOT_SCORED))):
        return None
    lines = content.rstrip().splitlines()
    if not 0 < len(lines) <= MAX_SECONDS // EPOCH_S or _UNREVIEWED_NAME.search(path.name):
        return None
    try:
        stages = tuple(map(_PLAIN_NAMES.__getitem__, lines))
    except KeyError:
        return None
    if why_implausible(stages) or long_sleep_notices(stages):
        return None
    imported, not_scored = Status.IMPORTED, Status.NOT_SCORED
    return Scoring(stages, tuple([not_scored if stage is None else imported for stage in stages]))


def read_stage_list(lines: list[str], path: Path, answers: Answers) -> ParsedScoring | None:
    """Return None unless most lines are stages."""
    labels = [line.strip(_PADDING) for line in lines if not line.startswith("# ")]
    filled = [label for label in labels if label]
    if len(filled) == 1:
        labels = filled = [label.strip(_PADDING) for label in re.split(r"[,;\t]", filled[0])]
        check_row_count(len(labels))
    counts = Counter(filled)
    known = {label for label in counts if is_stage_label(label) or answers.says_stage(label)}
    if not known or sum(counts[label] for label in known) < len(filled) / 2:
        return None
    # A title or a footer is no epoch, but a mistyped stage is one.
    epochs = [
        index
        for index, label in enumerate(labels)
        if label in known or (counts[label] > 1 and words_of(label[:80])) or _MISTYPED.fullmatch(label)
    ]
    body = labels[epochs[0] - _leading_blanks(labels[: epochs[0]]) : epochs[-1] + 1]
    if len(body) > _FEWEST_SPACED and not (any(body[1::2]) and any(body[::2])):
        body = [label for label in body if label]
    parsed = _sheet(body, path)
    comments = [line for line in lines if line.startswith("# ")]
    parsed.untimed = Untimed(stated_step_s([*comments, *labels[: epochs[0]]]), has_blank_lines="" in body)
    if titles := sum(map(bool, labels[: epochs[0]] + labels[epochs[-1] + 1 :])):
        parsed.notices.append(f"Skipped as a title or footer: {counted(titles, 'line')}.")
    return parsed


def _leading_blanks(above: list[str]) -> int:
    """Count the empty lines that may be the first epochs. Those under a title, other than a column's, are spacing."""
    titles = [label for label in above if label]
    if titles and (len(titles) > 1 or len(words_of(titles[0][:80])) > 2 or not names_stages(titles[0][:80])):
        return 0
    return len(list(takewhile(lambda label: not label, reversed(above))))


def read_json_list(text: str, path: Path) -> ParsedScoring:
    check_row_count(text.count(","))
    try:
        values = msgspec.json.decode(text, type=list[str | int | float | None])
    except ValueError as error:
        raise FormatError(f"it is not a JSON list of stages ({error})") from error
    labels = ["" if value is None else str(value).strip() for value in values]
    if not any(map(is_stage_label, labels)):
        raise FormatError("its JSON list holds no stages")
    return _sheet(labels, path)


def _sheet(labels: list[str], path: Path) -> ParsedScoring:
    tag = _UNREVIEWED_NAME.search(path.name)
    status = Status.SUGGESTED if tag else Status.IMPORTED
    rows = [Row(epoch * EPOCH_S, EPOCH_S, label, "", True, status) for epoch, label in enumerate(labels)]
    details = ExportDetails(epoch_count=len(rows), model=(tag and tag[1]) or "")
    parsed = ParsedScoring(rows, details=details, untimed=Untimed())
    if tag:
        parsed.notices.append("The file's name says that stages are unreviewed, but not which: all are suggestions.")
    return parsed


def _read_json(file: ScoringFile) -> ParsedScoring | None:
    is_list = file.first_character == "[" and (file.text.rstrip().endswith("]") or file.path.suffix == ".json")
    return read_json_list(file.text.strip(), file.path) if is_list or file.first_character == "{" else None


JSON_LIST = ScoringFormat("JSON list of stages", (".json",), _read_json)
STAGE_LIST = ScoringFormat(
    "A stage per line",
    (".txt", ".eannot", ".hyp"),
    lambda file: read_stage_list(file.lines, file.path, Answers(file.options.labels)),
)
