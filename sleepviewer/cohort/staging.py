"""Stage one recording, alone or as a night of a cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from sleepviewer.cohort.job import Night, Product, sleep_cells, written_by
from sleepviewer.cohort.replacing import write_automatic
from sleepviewer.core import SILENT, Monitor, Recording, Scoring
from sleepviewer.core.files import refuse_to_overwrite
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.reading import night_marks
from sleepviewer.formats.scorings.stage_lists import unreviewed_tag
from sleepviewer.formats.scorings.writing import ending_of, write_scoring
from sleepviewer.staging.stager import stage_recording, suggested_scoring


@dataclass(frozen=True)
class StageJob:
    command: ClassVar[str] = "stage"
    endings: ClassVar[tuple[str, ...]] = (".csv", ".edf", ".txt", ".annot", ".xml", ".tsv")
    takes_scorings: ClassVar[bool] = False

    ending: str
    eeg: Sequence[str] = ()
    eog: Sequence[str] = ()
    model: Path | None = None

    def other_inputs(self, night: Night) -> list[Path]:
        return [self.model] if self.model else []

    def __call__(self, night: Night) -> Product:
        recording = open_recording(night.source)
        scoring = staged(recording, self.eeg, self.eog, self.model, SILENT)
        # Only a stage per line has no room for the model's name.
        tag = unreviewed_tag(scoring if self.ending == ".txt" else replace(scoring, model=""))
        name = f"{night.name}{tag}{self.ending}"
        _, files = written_by(lambda path: write_scoring(scoring, path, recording), name)
        return Product(name, files, {**sleep_cells(scoring), "notices": "\n".join(scoring.notices)})


def stage_file(
    path: Path,
    output: Path,
    eeg: Sequence[str] = (),
    eog: Sequence[str] = (),
    model: Path | None = None,
    monitor: Monitor = SILENT,
) -> Scoring:
    """Stage one recording, write the scoring, and return it."""
    refuse_to_overwrite(output, [path])
    ending_of(output)  # fails before the work
    recording = open_recording(path)
    scoring = staged(recording, eeg, eog, model, monitor)
    write_automatic(scoring, output, recording)
    return scoring


def staged(
    recording: Recording, eeg: Sequence[str], eog: Sequence[str], model: Path | None, monitor: Monitor
) -> Scoring:
    """Stage the time between the lights that the recording marks, or else all of it."""
    lights = night_marks(recording).lights
    prediction = stage_recording(recording, lights=lights, eeg=eeg, eog=eog, model=model, monitor=monitor)
    scoring = suggested_scoring(recording, prediction, lights)
    return replace(scoring, notices=tuple(dict.fromkeys((*recording.notices, *scoring.notices))))
