"""Detect the events of one recording, alone or as a night of a cohort."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from sleepviewer.cohort.job import Cell, Night, Product, sleep_cells, written_by
from sleepviewer.cohort.replacing import write_automatic
from sleepviewer.core import (
    SILENT,
    Event,
    EventType,
    Kind,
    ModelError,
    Monitor,
    Recording,
    Scoring,
    SleepviewerError,
    Status,
)
from sleepviewer.core.files import refuse_to_overwrite, write_atomically
from sleepviewer.core.prediction import ApneaMinutes
from sleepviewer.detection.detect import detect_events
from sleepviewer.detection.merging import new_suggestions
from sleepviewer.detection.one_sensor.minutes import apnea_minutes
from sleepviewer.formats.csv_cells import csv_bytes
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.reading import night_marks
from sleepviewer.formats.scorings.writing import ending_of, write_scoring
from sleepviewer.review.document import read_document
from sleepviewer.review.saved import saved_documents
from sleepviewer.review.sources import load_scoring
from sleepviewer.review.store import REVIEW_SUFFIX


@dataclass(frozen=True)
class DetectJob:
    command: ClassVar[str] = "detect"
    endings: ClassVar[tuple[str, ...]] = (".edf", ".events.csv", ".annot", ".xml", ".tsv")
    takes_scorings: ClassVar[bool] = False

    ending: str
    minutes_folder: Path | None = None  # absolute

    def other_inputs(self, night: Night) -> list[Path]:
        return [night.scoring] if night.scoring else []

    def __call__(self, night: Night) -> Product:
        recording = open_recording(night.source)
        scoring, estimate = _detected(recording, night.scoring, SILENT, by_minute=bool(self.minutes_folder))
        counts = suggested_counts(scoring)
        name = f"{night.name}_unreviewed-{counts.total()}-of-{len(scoring.events)}-events{self.ending}"
        _, files = written_by(lambda path: write_scoring(scoring, path, recording), name)
        if self.minutes_folder:
            files[str(self.minutes_folder / f"{night.name}_minutes.csv")] = _minutes_csv(recording, estimate)
        index = estimate.estimated_index if estimate else None
        cells: dict[str, Cell] = {
            **sleep_cells(scoring),
            "looked_for": " ".join(sorted(scoring.detected)),
            "suggested_events": counts.total(),
            **{f"suggested_{kind.name.lower()}": count for kind, count in sorted(counts.items())},
            "estimated_index": None if index is None else round(index, 1),
            "estimated_from": " and ".join(estimate.sensors) if estimate else None,
            "notices": "\n".join(scoring.notices),
        }
        return Product(name, files, cells)


def suggested_counts(scoring: Scoring) -> Counter[EventType]:
    return Counter(event.type for event in scoring.events if event.status is Status.SUGGESTED)


def detect_file(
    path: Path, output: Path, given: Path | None = None, minutes: Path | None = None, monitor: Monitor = SILENT
) -> tuple[Scoring, ApneaMinutes | None]:
    """Detect events in one recording and write them, with the stages and a person's events of the `given` scoring."""
    _check_outputs(output, minutes, [path, given])
    recording = open_recording(path)
    scoring, estimate = _detected(recording, given, monitor, by_minute=bool(minutes))
    write_automatic(scoring, output, recording)
    if minutes:
        write_atomically(minutes, _minutes_csv(recording, estimate))
    return scoring, estimate


def _detected(
    recording: Recording, given: Path | None, monitor: Monitor, *, by_minute: bool
) -> tuple[Scoring, ApneaMinutes | None]:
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
    if by_minute and not estimate:
        notices.append("Every minute's probability is unknown: the estimate needs SpO2 or an ECG that works")
    scoring = replace(
        scoring,
        events=tuple(sorted(events, key=lambda event: event.onset_s)),
        detected=found.passes,
        signature=None,  # nobody has signed for the new suggestions
        notices=tuple(dict.fromkeys(notices)),
    )
    return scoring, estimate


def _minutes_csv(recording: Recording, estimate: ApneaMinutes | None) -> bytes:
    p_apnea = estimate.p_apnea.tolist() if estimate else [math.nan] * int(recording.duration_s // 60)
    return csv_bytes(("onset_s", "p_apnea"), [(60 * minute, round(p, 4)) for minute, p in enumerate(p_apnea)])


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
    unstaged = replace(unstaged, lights=night_marks(recording).lights)
    if not any(channel.kind is Kind.EEG for channel in recording.channels):
        return unstaged
    from sleepviewer.cohort.staging import staged

    try:
        return staged(recording, (), (), None, monitor)
    except ModelError as error:
        return replace(unstaged, notices=(f"Could not stage: {error}",))
