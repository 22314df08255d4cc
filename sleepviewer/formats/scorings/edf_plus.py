"""A scoring as EDF+ annotations in Polyman's style, and back."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from sleepviewer.core import EPOCH_S, Annotation, Event, EventType, Recording, Scoring, Start, Status
from sleepviewer.formats.scorings.details import (
    EventExtras,
    ExportDetails,
    encode_details,
    export_details_of,
    review_summary,
)
from sleepviewer.formats.scorings.escapes import LITERAL, escaped, unescaped
from sleepviewer.formats.scorings.packed_labels import unpacked, with_initials_spelled, with_pairs_parted
from sleepviewer.formats.scorings.rows import MAX_SECONDS, ParsedScoring, Row, in_time_order, scored_rows
from sleepviewer.formats.scorings.vocabulary import Mark, is_stage, meaning_of
from sleepviewer.formats.spelling import DECIMALS

_LINK = "@@"
_MORE = "…"  # starts an annotation that continues the one before
_SUMMARY = "Scoring summary: "
_DETAILS = "Scoring details (Sleepviewer): "
_COMMENT = "Comment: "
# Programs, this one included, look for these at the start of a text.
_MISTAKABLE = re.compile(rf"\s*(?:{_MORE}|comment:|scoring |sleep.?stage|lights? o|movement time|$)", re.IGNORECASE)
_TEXT_BYTES = 500  # other readers lose what lies beyond 512
_LONGEST_CHANNEL = 40


def annotations_of(scoring: Scoring) -> list[Annotation]:
    """Return one annotation for each scored epoch, light and event, in time order.

    The summary is for people and stands near the top. The details are for this program and stand last.
    """
    rows = scored_rows(scoring)
    own_labels = {row.label for row in rows if row.own_type}
    texts = [(row, _text(row, own_labels)) for row in rows]
    last_s = max([0, *(row.onset_s for row, _ in texts)])
    texts.append((Row(0, None, ""), _SUMMARY + review_summary(scoring)))
    texts.append((Row(last_s, None, ""), _DETAILS + encode_details(_details(scoring))))
    annotations = [
        Annotation(row.onset_s, row.duration_s, piece) for row, text in texts for piece in _pieces(text, row.channel)
    ]
    return sorted(annotations, key=lambda annotation: annotation.onset_s)


def parse_annotations(recording: Recording) -> ParsedScoring:
    """Return the annotations of a scoring file, or those embedded in a recording."""
    ours = any(annotation.text.startswith(_DETAILS) for annotation in recording.annotations)
    rows = [_row(annotation) for annotation in recording.annotations if annotation.text.strip()]
    parsed = ParsedScoring(rows, recording.start, patient=recording.patient)
    if not recording.channels:
        parsed.notices += recording.notices
    if ours:
        _restore(parsed)
    return parsed


def under_plain_labels(annotations: Iterable[Annotation]) -> list[Annotation]:
    """Return another program's annotations with one event's name in each text, so that `meaning_of` knows it."""
    rows = in_time_order([unpacked(_row(annotation)) for annotation in annotations])
    return [
        Annotation(row.onset_s, row.duration_s, _LINK.join(filter(None, (row.label, row.channel))))
        for row in in_time_order(with_pairs_parted(with_initials_spelled(rows)))
    ]


def _text(row: Row, own_labels: Collection[str]) -> str:
    if row.label is not EventType.COMMENT:
        return row.label
    mistakable = _MISTAKABLE.match(row.text) or meaning_of(row.text) or row.text in own_labels
    return _COMMENT + row.text if mistakable else row.text


def _pieces(text: str, channel: str) -> Iterator[str]:
    """Yield a text as annotations that every reader takes whole, breaking it between words where it can."""
    link = _LINK + escaped(channel[:_LONGEST_CHANNEL]).replace("@", LITERAL + "@") if channel else ""
    position = 0
    while position < len(text):
        prefix = _MORE if position else ""
        length = min(len(text) - position, _TEXT_BYTES)
        while len((_one_line(prefix + text[position : position + length]) + link).encode()) > _TEXT_BYTES:
            length -= length // 8 + 1
        if position + length < len(text) and (space := text.rfind(" ", position + length // 2, position + length)) > 0:
            length = space - position
        yield _one_line(prefix + text[position : position + length]) + link
        position += length


def _one_line(text: str) -> str:
    return re.sub("@(?=@)", "@" + LITERAL, escaped(text))


def _details(scoring: Scoring) -> ExportDetails:
    """Annotations have no room for statuses, notes and depths. The start is the header's to tell."""
    usual = Counter(event.status for event in scoring.events).most_common(1)
    event_status = usual[0][0] if usual else Status.IMPORTED
    extras = [
        EventExtras(*_times(e), e.status, e.stated_depth_pct, "" if e.type is EventType.COMMENT else e.text)
        for e in scoring.events
    ]
    # Events that share their times are told apart by their order, so all of them are listed or none.
    special = {_times(e) for e in extras if (e.status, e.desaturation_pct, e.text) != (event_status, None, "")}
    return replace(
        export_details_of(scoring),
        start=Start() if scoring.start.time is None else None,
        statuses=tuple((status, len(list(run))) for status, run in groupby(scoring.statuses)),
        event_status=event_status,
        events=tuple(one for one in extras if _times(one) in special),
    )


def _times(item: Event | EventExtras | Row) -> tuple[float, float]:
    return round(item.onset_s, DECIMALS), round(item.duration_s or 0, DECIMALS)


def _row(annotation: Annotation) -> Row:
    text, link, channel = annotation.text.strip().rpartition(_LINK)
    if not link or "\n" in channel:
        text, channel = annotation.text.strip(), ""
    # A program may add lines of its own under a standard text.
    first_line, _, rest = text.partition("\n")
    if rest and meaning_of(first_line.strip()):
        return Row(annotation.onset_s, annotation.duration_s, first_line.strip(), channel.strip(), text=rest)
    return Row(annotation.onset_s, annotation.duration_s, text.strip(), channel.strip())


def _restore(parsed: ParsedScoring) -> None:
    """Undo `annotations_of`."""
    rows = [row for row in _joined(parsed.rows) if not row.label.startswith(_SUMMARY)]
    encoded = next((row.label.removeprefix(_DETAILS) for row in rows if row.label.startswith(_DETAILS)), "")
    header_start = parsed.start
    intact = parsed.restore(encoded)
    parsed.start = Start(header_start.date) if parsed.details.start else header_start
    own_labels = parsed.own_types
    rows = [
        row if row.label in own_labels else _with_comment_as_text(row)
        for row in rows
        if not row.label.startswith(_DETAILS)
    ]
    if intact:
        parsed.rows = list(_with_extras(rows, parsed.details))
    else:
        parsed.rows = [row._replace(status=Status.SUGGESTED) for row in rows]
        parsed.notices.append("What was reviewed cannot be told, so everything is taken as a suggestion.")


def _joined(rows: list[Row]) -> Iterator[Row]:
    wholes: list[tuple[Row, list[str]]] = []
    for row in rows:
        if row.label.startswith(_MORE) and wholes and wholes[-1][0].onset_s == row.onset_s:
            wholes[-1][1].append(unescaped(row.label.removeprefix(_MORE)))
        else:
            wholes.append((row, [unescaped(row.label)]))
    return (row._replace(label="".join(pieces), channel=unescaped(row.channel)) for row, pieces in wholes)


def _with_comment_as_text(row: Row) -> Row:
    if row.label.startswith(_COMMENT) or not meaning_of(row.label):
        return row._replace(label=EventType.COMMENT, text=row.label.removeprefix(_COMMENT))
    return row


def _with_extras(rows: Iterable[Row], details: ExportDetails) -> Iterator[Row]:
    statuses: list[Status] = []
    for status, count in details.statuses:
        statuses += [status] * max(min(count, MAX_SECONDS // EPOCH_S - len(statuses)), 0)
    epoch_statuses = dict(enumerate(statuses))
    extras = defaultdict(list)
    for event in reversed(details.events):
        extras[_times(event)].append(event)
    for row in rows:
        meaning = meaning_of(row.label)
        if is_stage(meaning):
            epoch = round(row.onset_s / EPOCH_S) if abs(row.onset_s) <= MAX_SECONDS else -1
            yield row._replace(status=epoch_statuses.get(epoch, Status.IMPORTED))
        elif not isinstance(meaning, Mark) and (waiting := extras.get(_times(row))):
            event = waiting.pop()
            yield row._replace(
                status=event.status, text=row.text or event.text, desaturation_pct=event.desaturation_pct
            )
        else:
            yield row._replace(status=details.event_status)
