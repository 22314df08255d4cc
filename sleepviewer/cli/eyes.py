"""The `eyes` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sleepviewer.cli.console import print_notices, progress_bar
from sleepviewer.cli.scoring_options import reads_scorings
from sleepviewer.core import AlphaFinding, SleepviewerError
from sleepviewer.core.files import refuse_to_overwrite, write_atomically
from sleepviewer.detection.eyes.alpha import biocalibration
from sleepviewer.detection.eyes.marks import eye_marks
from sleepviewer.detection.eyes.states import EyeStates, eye_states
from sleepviewer.formats.csv_cells import csv_bytes
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.formats.scorings.sparing import refuse_to_replace_scoring
from sleepviewer.review.settings import load_settings
from sleepviewer.review.sources import load_scoring

_COLUMNS = ("onset_s", "duration_s", "p_closed")


@reads_scorings
def eyes(
    recording: Annotated[Path, Argument(help="The recording.")],
    output: Annotated[Path, Option("--output", "-o", help="The table to write, a row for every 2 s; ends in .csv.")],
    scoring: Annotated[
        Path | None, Option(help="A scoring or review that marks eyes open and closed. Its sleep is left empty.")
    ] = None,
    options: ReadOptions = NO_CHOICES,
) -> None:
    """Tell open eyes from closed by the hindmost EEG, refitted to the patient where both states are marked."""
    if output.suffix.lower() != ".csv":
        raise SleepviewerError(f"the eye state is written as CSV; give {output.name} the ending .csv")
    refuse_to_overwrite(output, [recording, scoring])
    refuse_to_replace_scoring(output, ",".join(_COLUMNS))
    opened = open_recording(recording)
    scored = load_scoring(scoring, opened, options) if scoring else None
    marks = eye_marks(opened, scored.events if scored else ())
    with progress_bar("Eye state") as monitor:
        states = eye_states(opened, marks, monitor, scored.stages if scored else (), load_settings().lab.model)
    windows = zip(states.onsets_s.tolist(), states.p_closed.round(4).tolist(), strict=True)
    rows = ((onset_s, states.duration_s, p_closed) for onset_s, p_closed in windows)
    write_atomically(output, csv_bytes(_COLUMNS, rows), opened.path)
    print_notices(opened.notices + (scored.notices if scored else ()))
    source = ", ".join(states.channels) or "no working EEG"
    print(f"Wrote {output}: {len(states.onsets_s)} windows from {source}; {_how_fitted(states)}.")
    if calibration := biocalibration(opened, marks):
        print(_worded(calibration.finding))


def _how_fitted(states: EyeStates) -> str:
    parts = ["by the lab's eye model"] if states.by_lab_model else []
    parts.append(
        "refitted to this patient's marks" if states.refitted else "not refitted, for lack of marks of both states"
    )
    if states.tuned:
        parts.append("with settings from the chimp optimiser")
    return ", ".join(parts)


def _worded(finding: AlphaFinding) -> str:
    if not finding.has_rhythm:
        return f"Closing the eyes brings no alpha rhythm in {finding.channel}."
    return f"Closing the eyes brings an alpha rhythm of {finding.peak_hz} Hz in {finding.channel}."
