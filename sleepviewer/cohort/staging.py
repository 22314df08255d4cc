"""Stage one recording, alone or as a night of a cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from sleepviewer.analysis.lab import NO_CHOICE, Lab, StudyChoice
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.cohort.job import CohortNight, Product, sleep_cells, written_by
from sleepviewer.cohort.replacing import write_automatic
from sleepviewer.core import SILENT, AgeGroup, Monitor, Recording, Scoring, SleepviewerError, StudyType
from sleepviewer.core.ages import STAGER_NOT_CHECKED, is_minor
from sleepviewer.core.files import refuse_to_overwrite
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.stage_lists import unreviewed_tag
from sleepviewer.formats.scorings.writing import ending_of, write_scoring
from sleepviewer.review.details import corrected_recording


@dataclass(frozen=True)
class StageJob:
    command: ClassVar[str] = "stage"
    endings: ClassVar[tuple[str, ...]] = (".csv", ".edf", ".txt", ".annot", ".xml", ".tsv")
    takes_scorings: ClassVar[bool] = False

    ending: str
    lab: Lab
    choice: StudyChoice = NO_CHOICE
    eeg: Sequence[str] = ()
    eog: Sequence[str] = ()

    def other_inputs(self, night: CohortNight) -> list[Path]:
        return [self.lab.model] if self.lab.model else []

    def __call__(self, night: CohortNight) -> Product:
        recording = open_recording(night.source)
        scoring = self.staged(recording, SILENT)
        # Only a stage per line has no room for the model's name.
        tag = unreviewed_tag(scoring if self.ending == ".txt" else replace(scoring, model=""))
        name = f"{night.name}{tag}{self.ending}"
        _, files = written_by(lambda path: write_scoring(scoring, path, recording), name)
        return Product(name, files, {**sleep_cells(scoring), "notices": "\n".join(scoring.notices)})

    def staged(self, recording: Recording, monitor: Monitor) -> Scoring:
        """Stages alone say nothing of how events are counted, so the scoring carries only what the user chose."""
        if self.choice.type is StudyType.HOME:
            raise SleepviewerError("a home test has no stages; `detect` suggests its events, and `report` reports it")
        corrected = corrected_recording(recording)
        scoring = NightAnalysis(corrected, self.lab).staged(self.eeg, self.eog, monitor)
        notices = tuple(dict.fromkeys((*recording.notices, *scoring.notices)))
        study_type, age_group = self.choice.type, self.choice.age_group
        if age_group is AgeGroup.CHILD or is_minor(corrected.patient, recording.start):
            notices = (*notices, STAGER_NOT_CHECKED)
        return replace(
            scoring, study_type=study_type, type_chosen=bool(study_type), age_group=age_group, notices=notices
        )


def stage_file(path: Path, output: Path, job: StageJob, monitor: Monitor = SILENT) -> Scoring:
    """Stage one recording, write the scoring, and return it."""
    refuse_to_overwrite(output, [path])
    ending_of(output)  # fails before the work
    recording = open_recording(path)
    scoring = job.staged(recording, monitor)
    write_automatic(scoring, output, recording)
    return scoring
