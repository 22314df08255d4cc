"""The `send` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.cli.console import progress_bar
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.options import NO_CHOICES
from sleepviewer.report.outbox import send_result
from sleepviewer.review.settings import load_settings
from sleepviewer.review.sources import counted_scoring


def send(recording: Annotated[Path, Argument(help="A recording whose review is countersigned.")]) -> None:
    """Write a countersigned study to the lab's outbox."""
    settings = load_settings()
    analysis = NightAnalysis(open_recording(recording), settings.lab)
    with progress_bar("Sending the result") as monitor:
        paths = send_result(counted_scoring(recording, analysis, NO_CHOICES), analysis, settings, monitor)
    for path in paths:
        print(f"Wrote {path}")
