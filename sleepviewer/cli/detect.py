"""The `detect` command."""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sleepviewer.cli.console import print_notices, progress_bar
from sleepviewer.core import SILENT, Event, Kind, ModelError, Monitor, Recording, Scoring, SleepviewerError, Status
from sleepviewer.core.files import refuse_to_overwrite, write_atomically
from sleepviewer.detection.apnea_minutes import ApneaMinutes, apnea_minutes
from sleepviewer.detection.detect import detect_events
from sleepviewer.detection.merging import new_suggestions
from sleepviewer.formats.csv_cells import csv_bytes
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.writing import ending_of, export_notices, write_scoring
from sleepviewer.review.document import read_document
from sleepviewer.review.saved import REVIEW_SUFFIX, saved_documents
from sleepviewer.review.sources import load_scoring


def detect(
    recording: Annotated[Path, Argument(help="The recording to search.")],
    output: Annotated[Path, Option("--output", "-o", help="The scoring to write, such as night.events.csv.")],
    scoring: Annotated[Path | None, Option(help="Keep this scoring's stages and events, and do not stage.")] = None,
    minutes: Annotated[Path | None, Option(help="Also write each minute's probability of apnea, as CSV.")] = None,
) -> None:
    """Suggest apneas, hypopneas, desaturations, arousals, limb movements, snoring and body position."""
    with progress_bar("Detecting") as monitor:
        result, estimate = detect_file(recording, output, scoring, minutes, monitor)
    print_notices([*result.notices, *export_notices(result, output)])
    counts = Counter(event.type.value for event in result.events if event.status is Status.SUGGESTED)
    print(f"Wrote {output}. Suggested: {', '.join(f'{name} {n}' for name, n in counts.most_common()) or 'no events'}.")
    if estimate and estimate.estimated_index is not None:
        severity = f" ({estimate.estimated_severity})" if estimate.estimated_severity else ""
        print(
            f"Estimate from {' and '.join(estimate.sensors)} alone, not a scored AHI: "
            f"{estimate.estimated_index:.0f} events an hour{severity}."
        )


def detect_file(
    path: Path, output: Path, given: Path | None = None, minutes: Path | None = None, monitor: Monitor = SILENT
) -> tuple[Scoring, ApneaMinutes | None]:
    """Detect events in one recording and write them, with the stages and a person's events of the `given` scoring."""
    _check_outputs(output, minutes, [path, given])
    recording = open_recording(path)
    scoring = load_scoring(given, recording) if given else _staged(recording, monitor.part(0, 0.5))
    found = detect_events(recording, scoring, monitor.part(0 if given else 0.5, 0.9))
    events = [event for event in scoring.events if event.status.by_person]
    events += new_suggestions(found.events, _reviewed_events(given, recording, scoring.scorer) if given else ())
    notices = [*recording.notices, *scoring.notices, *found.notices]
    try:
        estimate = apnea_minutes(recording, scoring, monitor.part(0.9, 1))
    except ModelError as error:
        estimate = None
        notices.append(f"Could not estimate apnea by the minute: {error}")
    if minutes and not estimate:
        notices.append(f"Every minute in {minutes.name} is unknown: the estimate needs SpO2 or an ECG that works")
    scoring = replace(
        scoring,
        events=tuple(sorted(events, key=lambda event: event.onset_s)),
        detected=found.passes,
        signature=None,  # nobody has signed for the new suggestions
        notices=tuple(dict.fromkeys(notices)),
    )
    write_scoring(scoring, output, recording)
    if minutes:
        p_apnea = estimate.p_apnea.tolist() if estimate else [math.nan] * int(recording.duration_s // 60)
        rows = [(60 * minute, round(p, 4)) for minute, p in enumerate(p_apnea)]
        write_atomically(minutes, csv_bytes(("onset_s", "p_apnea"), rows))
    return scoring, estimate


def _check_outputs(output: Path, minutes: Path | None, inputs: list[Path | None]) -> None:
    """Fail before the work, not after it."""
    ending_of(output)
    for target in filter(None, (output, minutes)):
        refuse_to_overwrite(target, inputs)
        if not target.parent.is_dir():
            raise SleepviewerError(f"there is no folder {target.parent}; create it or choose another")
    if minutes and minutes.suffix.lower() != ".csv":
        raise SleepviewerError(f"--minutes writes CSV, so {minutes.name} must end in .csv")
    if minutes and minutes.resolve() == output.resolve():
        raise SleepviewerError(f"{output} cannot hold both the scoring and the minutes; give them two names")


def _reviewed_events(given: Path, recording: Recording, scorer: str) -> tuple[Event, ...]:
    """Return a review's own events. Unlike its scoring, they include the suggestions that were rejected."""
    if given.name.lower().endswith(REVIEW_SUFFIX):
        return read_document(given).events
    documents = saved_documents(recording) if given.samefile(recording.path) else []
    return next((document.events for document in documents if document.scorer == scorer), ())


def _staged(recording: Recording, monitor: Monitor) -> Scoring:
    count = recording.epoch_count
    unstaged = Scoring((None,) * count, (Status.NOT_SCORED,) * count, start=recording.start, patient=recording.patient)
    if not any(channel.kind is Kind.EEG for channel in recording.channels):
        return unstaged
    from sleepviewer.staging.stager import stage_recording, suggested_scoring

    try:
        return suggested_scoring(recording, stage_recording(recording, monitor=monitor))
    except ModelError as error:
        return replace(unstaged, notices=(f"Could not stage: {error}",))
