"""Write a night's report, alone or in a cohort."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from sleepviewer.cohort.job import Night, Product, written_by
from sleepviewer.core import SILENT, Monitor, Rules
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.report.night import report_file
from sleepviewer.report.one_night.study import Study
from sleepviewer.report.writing import REPORT_FORMATS

# The summary gets passed around, so only its file names say who the patients are.
_NOT_IN_SUMMARY = frozenset({"file", "patient_name", "patient_id", "birth_date", "notes", "amendments"})
# A cluster's worker may have several threads, and Qt must be started by one.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class ReportJob:
    command: ClassVar[str] = "report"
    endings: ClassVar[tuple[str, ...]] = tuple(REPORT_FORMATS)
    takes_scorings: ClassVar[bool] = True

    ending: str
    options: ReadOptions = NO_CHOICES
    scorer: str | None = None
    heading: str = ""
    lab_rules: Rules | None = None

    def other_inputs(self, night: Night) -> list[Path]:
        return [night.scoring or night.source]

    def __call__(self, night: Night) -> Product:
        name = f"{night.name}_report{self.ending}"
        with _ONE_AT_A_TIME:
            study, files = written_by(lambda path: self.write(night.source, path, night.scoring), name)
        return Product(name, files, {key: cell for key, cell in study.fields().items() if key not in _NOT_IN_SUMMARY})

    def write(self, source: Path, output: Path, scoring: Path | None, monitor: Monitor = SILENT) -> Study:
        return report_file(
            source,
            output,
            scoring_path=scoring,
            options=self.options,
            scorer=self.scorer,
            heading=self.heading,
            lab_rules=self.lab_rules,
            monitor=monitor,
        )
