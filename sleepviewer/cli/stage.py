"""The `stage` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sleepviewer.cli.console import print_notices, progress_bar
from sleepviewer.core import SILENT, Monitor, Scoring
from sleepviewer.core.files import refuse_to_overwrite
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.writing import write_scoring
from sleepviewer.staging.stager import stage_recording, suggested_scoring


def stage(
    recording: Annotated[Path, Argument(help="The recording to stage.")],
    output: Annotated[Path, Option("--output", "-o", help="The scoring to write; its ending picks the format.")],
    eeg: Annotated[list[str] | None, Option(help="Stage this EEG in place of the automatic choice; repeats.")] = None,
    eog: Annotated[list[str] | None, Option(help="Use this EOG; repeats.")] = None,
    model: Annotated[Path | None, Option(help="A model folder that `train` wrote.")] = None,
) -> None:
    """Suggest a sleep stage for every epoch. The result is marked as automatic and unreviewed."""
    with progress_bar("Staging") as monitor:
        scoring = stage_file(recording, output, eeg or (), eog or (), model, monitor)
    print_notices(scoring.notices)
    print(f"Wrote {output}: {scoring.suggested_count} epochs staged automatically, none reviewed.")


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
    recording = open_recording(path)
    scoring = suggested_scoring(recording, stage_recording(recording, eeg=eeg, eog=eog, model=model, monitor=monitor))
    write_scoring(scoring, output, recording)
    return scoring
