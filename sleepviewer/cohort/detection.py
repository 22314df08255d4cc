"""Detect the events of one recording, alone or as a night of a cohort."""

import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from sleepviewer.analysis.lab import NO_CHOICE, Lab, StudyChoice
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.cohort.job import CohortNight, Product, SummaryCell, sleep_cells, written_by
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
    StudyType,
)
from sleepviewer.core.files import refuse_to_overwrite, write_atomically
from sleepviewer.core.prediction import ApneaMinutes
from sleepviewer.detection.waves.events import with_wave_events
from sleepviewer.formats.csv_cells import csv_bytes
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.formats.scorings.sparing import refuse_to_replace_scoring
from sleepviewer.formats.scorings.writing import ending_of, write_scoring
from sleepviewer.review.details import corrected_recording, with_night_details
from sleepviewer.review.document import read_document
from sleepviewer.review.file_index import REVIEW_SUFFIX
from sleepviewer.review.saved import saved_documents
from sleepviewer.review.sources import counted_scoring

_MINUTES_COLUMNS = ("onset_s", "p_apnea")


@dataclass(frozen=True)
class DetectJob:
    command: ClassVar[str] = "detect"
    endings: ClassVar[tuple[str, ...]] = (".edf", ".events.csv", ".annot", ".xml", ".tsv")
    takes_scorings: ClassVar[bool] = False

    ending: str
    lab: Lab
    choice: StudyChoice = NO_CHOICE
    minutes_folder: Path | None = None  # absolute
    options: ReadOptions = NO_CHOICES
    gives_waves: bool = False

    def other_inputs(self, night: CohortNight) -> list[Path]:
        return list(filter(None, [night.scoring, self.lab.model]))

    def __call__(self, night: CohortNight) -> Product:
        recording = open_recording(night.source)
        scoring, estimate = _detected(recording, night.scoring, self, SILENT, by_minute=bool(self.minutes_folder))
        counts = suggested_counts(scoring)
        pending = sum(event.awaits_review for event in scoring.events)
        total = sum(not event.is_detected_wave for event in scoring.events)
        name = f"{night.name}_unreviewed-{pending}-of-{total}-events{self.ending}"
        _, files = written_by(lambda path: write_scoring(scoring, path, recording), name)
        if self.minutes_folder:
            files[str(self.minutes_folder / f"{night.name}_minutes.csv")] = _minutes_csv(recording, estimate)
        index = estimate.estimated_index if estimate else None
        interval = estimate.interval if estimate else None
        cells: dict[str, SummaryCell] = {
            **sleep_cells(scoring),
            "looked_for": " ".join(sorted(scoring.detected)),
            "suggested_events": pending,
            **{f"suggested_{kind.name.lower()}": count for kind, count in sorted(counts.items())},
            "estimated_index": None if index is None else round(index, 1),
            "estimated_index_low": interval[0] if interval else None,
            "estimated_index_high": interval[1] if interval else None,
            "estimated_from": " and ".join(estimate.sensors) if estimate else None,
            "notices": "\n".join(scoring.notices),
        }
        return Product(name, files, cells)


def suggested_counts(scoring: Scoring) -> Counter[EventType]:
    return Counter(event.type for event in scoring.events if event.status is Status.SUGGESTED)


def detect_file(
    path: Path,
    output: Path,
    job: DetectJob,
    given: Path | None = None,
    minutes: Path | None = None,
    monitor: Monitor = SILENT,
) -> tuple[Scoring, ApneaMinutes | None]:
    """Detect events in one recording and write them, with the stages and a person's events of the `given` scoring."""
    _check_outputs(output, minutes, [path, given])
    recording = open_recording(path)
    scoring, estimate = _detected(recording, given, job, monitor, by_minute=bool(minutes))
    write_automatic(scoring, output, recording)
    if minutes:
        write_atomically(minutes, _minutes_csv(recording, estimate), recording.path)
    return scoring, estimate


def _detected(
    recording: Recording, given: Path | None, job: DetectJob, monitor: Monitor, *, by_minute: bool
) -> tuple[Scoring, ApneaMinutes | None]:
    analysis = NightAnalysis(recording, job.lab)
    if given:
        scoring = counted_scoring(given, analysis, job.options)
    else:
        with ThreadPoolExecutor(1) as beside:
            beside.submit(analysis.signals)  # if it fails, it is tried again and reported below
            staged = _staged(NightAnalysis(corrected_recording(recording), job.lab), job, monitor.part(0, 0.5))
        scoring = with_night_details(staged, recording)
    scoring = analysis.settled(replace(scoring, signature=None), job.choice)
    found = analysis.detect(scoring, monitor=monitor.part(0 if given else 0.5, 0.9 if job.gives_waves else 1))
    reviewed = _reviewed_events(given, recording, scoring.scorer) if given else ()
    scoring = analysis.with_suggestions(
        scoring, found, [event for event in reviewed if event.status is Status.REJECTED]
    )
    if job.gives_waves:
        waves = analysis.waves(scoring.rules, monitor=monitor.part(0.9, 1))
        scoring = with_wave_events(scoring, waves, recording.duration_s)
    notices = [*recording.notices, *scoring.notices, *found.notices]
    if by_minute and not found.minutes:
        notices.append("Every minute's probability is unknown: the estimate needs SpO2 or an ECG that works")
    return replace(analysis.for_export(scoring), notices=tuple(dict.fromkeys(notices))), found.minutes


def _minutes_csv(recording: Recording, estimate: ApneaMinutes | None) -> bytes:
    p_apnea = estimate.p_apnea.tolist() if estimate else [math.nan] * int(recording.duration_s // 60)
    return csv_bytes(_MINUTES_COLUMNS, [(60 * minute, round(p, 4)) for minute, p in enumerate(p_apnea)])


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
    if minutes:
        refuse_to_replace_scoring(minutes, ",".join(_MINUTES_COLUMNS))


def _reviewed_events(given: Path, recording: Recording, scorer: str) -> tuple[Event, ...]:
    """Return a review's own events. Unlike its scoring, they include the suggestions that were rejected."""
    if given.name.lower().endswith(REVIEW_SUFFIX):
        return read_document(given).events
    documents = saved_documents(recording, skip_unreadable=True) if given.samefile(recording.path) else []
    return next((document.events for document in documents if document.scorer == scorer), ())


def _staged(analysis: NightAnalysis, job: DetectJob, monitor: Monitor) -> Scoring:
    has_eeg = any(channel.kind is Kind.EEG for channel in analysis.recording.channels)
    if not has_eeg or job.choice.type is StudyType.HOME:
        return analysis.unscored()
    try:
        return analysis.with_night_marks(analysis.staged(monitor=monitor), tell=False)
    except ModelError as error:
        return replace(analysis.unscored(), notices=(f"Could not stage: {error}",))
