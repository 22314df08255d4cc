"""Write a night's report, alone or in a cohort."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from sleepviewer.analysis.lab import NO_CHOICE, Lab, StudyChoice
from sleepviewer.analysis.results import NightResults
from sleepviewer.cohort.job import CohortNight, Product, written_by
from sleepviewer.core import SILENT, Monitor
from sleepviewer.core.report_layout import PLAIN_STYLE, ReportStyle
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.report.formats import NIGHT_FORMATS
from sleepviewer.report.night import report_file
from sleepviewer.review.listing.earlier import patients_signed_recordings
from sleepviewer.review.sources import recording_at

# The summary gets passed around, so only its file names say who the patients are.
_NOT_IN_SUMMARY = frozenset(
    {"file", "patient_name", "patient_id", "birth_date", "notes", "amendments", "other_arrhythmia_name"}
    | {"indication", "medication", "referrer", "order_number", "interpretation", "diagnosis", "recommendation"}
)
# A cluster's worker may have several threads, and Qt must be started by one.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class ReportJob:
    command: ClassVar[str] = "report"
    endings: ClassVar[tuple[str, ...]] = tuple(NIGHT_FORMATS)
    takes_scorings: ClassVar[bool] = True

    ending: str
    lab: Lab
    choice: StudyChoice = NO_CHOICE
    options: ReadOptions = NO_CHOICES
    style: ReportStyle = PLAIN_STYLE

    def other_inputs(self, night: CohortNight) -> list[Path]:
        recording = recording_at(night.source) if self.ending != ".json" else None  # JSON shows no earlier study
        return [night.scoring or night.source, *(patients_signed_recordings(recording) if recording else ())]

    def __call__(self, night: CohortNight) -> Product:
        name = f"{night.name}_report{self.ending}"
        with _ONE_AT_A_TIME:
            results, files = written_by(lambda path: self.write(night.source, path, night.scoring), name)
        return Product(name, files, {key: cell for key, cell in results.fields().items() if key not in _NOT_IN_SUMMARY})

    def write(self, source: Path, output: Path, scoring: Path | None, monitor: Monitor = SILENT) -> NightResults:
        return report_file(
            source,
            output,
            self.lab,
            scoring_path=scoring,
            options=self.options,
            style=self.style,
            choice=self.choice,
            monitor=monitor,
        )
