"""`sleepviewer info`"""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from sleepviewer.cli.console import print_notices, print_table
from sleepviewer.core import FormatError, Recording
from sleepviewer.core.derivations import standard_derivations
from sleepviewer.formats.joining.finding import join_holding
from sleepviewer.formats.joining.samples import parts_of
from sleepviewer.formats.recording_checks import scoring_notices
from sleepviewer.formats.recordings import open_recording_or_scoring, scored_recordings
from sleepviewer.formats.spelling import printable

_MOST_TEXTS = 20


def info(
    file: Annotated[Path, typer.Argument(help="A recording, or an EDF+ scoring.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every annotation.")] = False,
) -> None:
    """Describe a recording or an EDF+ scoring."""
    recording = open_recording_or_scoring(file)
    description = _description(recording)
    if as_json:
        print(json.dumps(description))
        return
    print_table(_summary(recording, description))
    if recording.channels:
        rows = [
            (str(position), channel.label, channel.kind, f"{channel.rate_hz:g} Hz", channel.unit or "unknown")
            for position, channel in enumerate(recording.channels)
        ]
        print_table([("", "Channel", "Kind", "Rate", "Unit"), *rows])
    texts = Counter(printable(annotation.text)[:70] for annotation in recording.annotations)
    if texts:
        more = [("", f"and {len(texts) - _MOST_TEXTS} other texts")] if len(texts) > _MOST_TEXTS else []
        print_table([("Count", "Annotation"), *((str(n), text) for text, n in texts.most_common(_MOST_TEXTS)), *more])
    print_notices(description["notices"])


def _description(recording: Recording) -> dict[str, Any]:
    start = recording.start
    scored = [] if recording.channels else scored_recordings(recording)
    notices = recording.notices
    whole = join_holding(recording.path)
    if whole:
        notices += (f"This file is only a part of the night {whole.name}.",)
    if scored:
        with suppress(FormatError):  # a damaged recording is no fault of its scoring
            notices += scoring_notices(recording, open_recording_or_scoring(scored[0]))
    return {
        "start_date": start.date and start.date.isoformat(),
        "start_time": start.time and start.time.isoformat(),
        "duration_s": recording.duration_s if recording.channels else None,
        "gaps": recording.gaps,
        "channels": [
            {name: getattr(channel, name) for name in ("label", "rate_hz", "unit", "kind", "electrode", "reference")}
            for channel in recording.channels
        ],
        "derivations": [derivation.label for derivation in standard_derivations(recording.channels)],
        "annotations": recording.annotations,
        "scored_recording": str(scored[0]) if len(scored) == 1 else None,
        "notices": notices,
    }


def _summary(recording: Recording, description: dict[str, Any]) -> list[tuple[str, ...]]:
    patient = recording.patient
    minutes, seconds = divmod(round(recording.duration_s), 60)
    rows: list[tuple[str, ...]] = [
        ("Recording" if recording.channels else "Scoring", recording.path.name),
        ("Patient", ", ".join(filter(None, (patient.name, patient.identifier))) or "unknown"),
        ("Start", f"{description['start_date'] or 'date unknown'}, {description['start_time'] or 'time unknown'}"),
    ]
    if not recording.channels:
        return [*rows, ("Scores", description["scored_recording"] or "unknown")]
    return [
        *rows,
        ("Duration", f"{minutes // 60}:{minutes % 60:02}:{seconds:02}, {recording.epoch_count} whole epochs"),
        *(("Part", f"{part.name}, from {recording.start.clock(part.onset_s)}") for part in parts_of(recording)),
        ("Montage", ", ".join(description["derivations"]) or "none"),
    ]
