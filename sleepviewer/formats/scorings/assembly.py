"""The one path from a file's rows to a Scoring."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace

from sleepviewer.core import EPOCH_S, Event, EventType, FormatError, Lights, Recording, Rules, Scoring, Stage, Status
from sleepviewer.core.events import Unexplained
from sleepviewer.core.sample_marks import has_marks
from sleepviewer.formats.recording_checks import MAX_DAYS
from sleepviewer.formats.scorings.alignment import length_notices, offset_in
from sleepviewer.formats.scorings.answers import Answers, comment_text
from sleepviewer.formats.scorings.clock_changes import in_elapsed_time
from sleepviewer.formats.scorings.codes import names_of_codes
from sleepviewer.formats.scorings.details import CARRIED, ExportDetails
from sleepviewer.formats.scorings.epoch_length import with_epoch_length
from sleepviewer.formats.scorings.hypnogram import Staged, hypnogram_of
from sleepviewer.formats.scorings.options import ReadOptions
from sleepviewer.formats.scorings.packed_labels import unpacked, with_initials_spelled, with_pairs_parted
from sleepviewer.formats.scorings.rows import MAX_SECONDS, ParsedScoring, Row, check_row_count, in_time_order
from sleepviewer.formats.scorings.seal import seal_of, tally_of
from sleepviewer.formats.scorings.unexplained import unexplained_among, unexplained_notices
from sleepviewer.formats.scorings.vocabulary import Mark, Meaning, is_stage, meaning_of, says_more, type_of
from sleepviewer.formats.spelling import DECIMALS, counted

_SHORTEST_STAGE_S = 4
_STANDARD_STAGE = re.compile("sleep.stage|movement.time", re.IGNORECASE)
_ARTEFACT = re.compile(r"art[eié]fa[ck]t\w?|signal|bad", re.IGNORECASE)
Understood = tuple[Row, Meaning | None]


def scoring_of(parsed: ParsedScoring, recording: Recording | None, options: ReadOptions) -> Scoring:
    parsed = replace(parsed, rows=list(map(unpacked, parsed.rows)))
    parsed = with_epoch_length(parsed, recording, options)
    _check_limits(parsed)
    parsed = in_elapsed_time(parsed, recording, options.clock_change)
    details = parsed.details
    offset_s, placement = offset_in(recording, parsed) if recording else (0, [])
    staged, others = _sorted_out(_prepared_rows(parsed, offset_s, options))
    hypnogram = hypnogram_of(staged, may_change_often=parsed.untimed is not None)
    if details.epoch_count:
        hypnogram = hypnogram.padded(details.epoch_count + round(offset_s / EPOCH_S))
    lights, events, event_notices = _lights_and_events(others, details)
    if recording:
        placement += length_notices(recording, len(hypnogram.stages)) if staged else []
        placement += _outside_notices(recording, events)
        hypnogram = hypnogram.padded(recording.epoch_count)
    scoring = Scoring(
        stages=tuple(hypnogram.stages),
        statuses=tuple(hypnogram.statuses),
        probabilities=hypnogram.probabilities,
        events=tuple(events),
        lights=lights,
        start=(recording or parsed).start,
        patient=(recording or parsed).patient,
        treatment_start_s=None if details.treatment_start_s is None else details.treatment_start_s + offset_s,
        notices=(*placement, *hypnogram.notices, *parsed.notices, *event_notices),
        **{name: value for name in CARRIED if (value := getattr(details, name)) is not None},
    )
    if scoring.rules is None and _is_reviewed_here(scoring):
        scoring = replace(scoring, rules=Rules())  # exports of review format 1 leave out the default rules
    return _without_false_signature(scoring, details, recording) if scoring.signature else scoring


def _without_false_signature(scoring: Scoring, details: ExportDetails, recording: Recording | None) -> Scoring:
    """What was signed as complete is not complete either, once it has changed."""
    marks = scoring.signature.marks if scoring.signature else ()
    is_intact = details.seal == seal_of(scoring) if details.seal or marks else details.signed_tally == tally_of(scoring)
    if recording and marks and not has_marks(recording, marks):
        why = f"The scoring was signed for another recording than {recording.path.name}"
    elif not is_intact:
        why = "The scoring has changed since it was signed"
    else:
        return scoring
    notices = (*scoring.notices, f"{why}, so the signature is left out.")
    return replace(scoring, signature=None, completed=frozenset(), notices=notices)


def _is_reviewed_here(scoring: Scoring) -> bool:
    statuses = {*scoring.statuses, *(event.status for event in scoring.events)}
    return bool(scoring.signature or statuses - {Status.IMPORTED, Status.NOT_SCORED, Status.SUGGESTED})


def _sorted_out(rows: list[Row]) -> tuple[list[Staged], list[Understood]]:
    """Return the rows that are stages, and the others with what they mean."""
    understood = [(row, EventType.OWN if row.own_type else meaning_of(row.label, row.among_stages)) for row in rows]
    is_scored = _stage_test([row for row, meaning in understood if is_stage(meaning)])
    staged: list[Staged] = []
    others: list[Understood] = []
    for row, meaning in understood:
        if row.among_stages and not row.label and (row.duration_s or 0) % EPOCH_S:
            continue  # no epoch, but perhaps a row of totals
        if is_stage(meaning) and is_scored(row):
            staged.append((row, meaning if isinstance(meaning, Stage) else None))
        else:
            others.append((row, None if is_stage(meaning) or _is_mistyped_stage(row, meaning) else meaning))
    return staged, others


def _is_mistyped_stage(row: Row, meaning: Meaning | None) -> bool:
    """Some programs list events in the column of stages. Those have lengths of their own."""
    return row.among_stages and (meaning is None or row.duration_s == EPOCH_S)


def _stage_test(named_as_stages: list[Row]) -> Callable[[Row], bool]:
    """A note that reads "awake" or "REM" is no stage. Return the strictest test that some row of this file passes."""

    def is_standard(row: Row) -> bool:
        return row.among_stages or bool(_STANDARD_STAGE.match(row.label))

    def lasts(row: Row) -> bool:
        return is_standard(row) or (row.duration_s or 0) >= _SHORTEST_STAGE_S

    if any(_STANDARD_STAGE.match(row.label) and meaning_of(row.label) is not Stage.U for row in named_as_stages):
        return is_standard
    if grid := {row.onset_s % EPOCH_S for row in named_as_stages if lasts(row)}:
        return lambda row: row.onset_s % EPOCH_S in grid
    phases = {round(row.onset_s) % EPOCH_S for row in named_as_stages}
    on_a_grid = phases == {0} or len(phases) <= len(named_as_stages) / 3
    return lambda row: on_a_grid


def _check_limits(parsed: ParsedScoring) -> None:
    check_row_count(len(parsed.rows))
    for row in parsed.rows:
        if not (abs(row.onset_s) <= MAX_SECONDS and 0 <= (row.duration_s or 0) <= MAX_SECONDS - max(row.onset_s, 0)):
            raise FormatError(
                f"{row.label[:40]!r} starts at {row.onset_s:g} s and lasts {row.duration_s or 0:g} s; "
                f"a scoring may span {MAX_DAYS} days, and no duration is negative"
            )
    details = parsed.details
    if not 0 <= details.epoch_count <= MAX_SECONDS // EPOCH_S or abs(details.treatment_start_s or 0) > MAX_SECONDS:
        raise FormatError(f"it claims to span more than the {MAX_DAYS} days that a scoring may")


def _prepared_rows(parsed: ParsedScoring, offset_s: float, options: ReadOptions) -> list[Row]:
    """Return the rows in time order, on the recording's time, with names in place of codes."""
    answers, own_types = Answers((*parsed.format_labels, *options.labels)), parsed.own_types
    waiting = {one.label for one in parsed.details.unexplained}
    rows = []
    for row in parsed.rows:
        if row.label in own_types:
            rows.append(row._replace(own_type=own_types[row.label]))
        else:
            rows += filter(None, [answers.applied_to_row(_under_first_label(row, waiting) if waiting else row)])
    names = names_of_codes((row.label for row in rows if row.among_stages), options.codes)
    placed = [
        row._replace(
            onset_s=round(row.onset_s + offset_s, DECIMALS) + 0.0,
            label=names.get(row.label, row.label) if row.among_stages else row.label,
        )
        for row in rows
    ]
    if parsed.details.study_type:  # our own exports have nothing but standard texts
        return in_time_order(placed)
    return in_time_order(with_pairs_parted(with_initials_spelled(in_time_order(placed))))


def _under_first_label(row: Row, waiting: Collection[str]) -> Row:
    """Our exports hold an unexplained event as a comment that begins with its label."""
    if meaning_of(row.label) is not EventType.COMMENT:
        return row
    labels = [label for label in waiting if row.text == label or row.text.startswith(f"{label}: ")]
    label = max(labels, key=len, default="")
    return row._replace(label=label, text=row.text[len(label) :].removeprefix(": ")) if label else row


def _lights_and_events(others: list[Understood], details: ExportDetails) -> tuple[Lights, list[Event], list[str]]:
    """Lights marks that begin or end no period are kept as comments."""
    offs_s = [row.onset_s for row, meaning in others if meaning is Mark.LIGHTS_OFF]
    ons_s = [row.onset_s for row, meaning in others if meaning is Mark.LIGHTS_ON]
    lights = Lights.from_marks(offs_s, ons_s, as_marked=details.study_type is not None)
    taken = {(Mark.LIGHTS_OFF, one.off_s) for one in lights.periods} | {
        (Mark.LIGHTS_ON, one.on_s) for one in lights.periods
    }
    kept = [
        (row, meaning)
        for row, meaning in others
        if (meaning, row.onset_s) not in taken and row.status is not Status.REJECTED
    ]
    notices = []
    if spare := sum(meaning in (Mark.LIGHTS_OFF, Mark.LIGHTS_ON) for _, meaning in kept):
        notices.append(
            f"Lights that are repeated, or briefly on at night, end no period; {counted(spare, 'mark')} kept as text."
        )
    unknown = [row for row, meaning in kept if meaning is None]
    unexplained = unexplained_among(unknown) | {one.label: one for one in details.unexplained}
    events = dict.fromkeys(_event(row, meaning, unexplained.get(row.label)) for row, meaning in kept)
    if comments := Counter(row.label for row in unknown if row.label not in unexplained):
        notices.append(_unknown_notice(comments))
    return lights, list(events), [*notices, *unexplained_notices(events)]


def _event(row: Row, meaning: Meaning | None, unexplained: Unexplained | None) -> Event:
    duration_s = round(row.duration_s or 0.0, DECIMALS)
    kind = type_of(meaning, duration_s)
    if kind:
        text = row.text or (row.label if says_more(row.label) and not row.own_type else "")
    else:
        kind, text = EventType.COMMENT, comment_text(row.label, row.text)
    # Without a channel, "SpO2 artifact" would spoil every signal.
    channel = row.channel or (_ARTEFACT.sub("", row.label).strip(" -_:()") if kind is EventType.BAD_SIGNAL else "")
    status = Status.IMPORTED if row.status is Status.NOT_SCORED else row.status
    return Event(
        row.onset_s,
        duration_s,
        kind,
        channel,
        status,
        text,
        row.reason,
        row.desaturation_pct,
        None,
        row.own_type,
        unexplained,
    )


def _unknown_notice(unknown: Counter[str]) -> str:
    # Only what recurs is quoted: a label that stands once is a person's note, and may name the patient.
    common = [f"{label[:40]!r} ({count})" for label, count in unknown.most_common(3) if count > 1]
    if unknown.total() == 1:
        return "1 annotation was not understood and is kept as a comment."
    examples = f": {', '.join(common)}" if common else ""
    return f"{unknown.total()} annotations were not understood and are kept as comments{examples}."


def _outside_notices(recording: Recording, events: list[Event]) -> list[str]:
    outside = sum(event.end_s < 0 or event.onset_s > recording.duration_s for event in events)
    return [f"Kept, though outside the recording: {counted(outside, 'event')}."] if outside else []
