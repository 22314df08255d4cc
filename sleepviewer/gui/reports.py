"""Writing a report while the window goes on."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from sleepviewer.gui.context import Context
from sleepviewer.gui.plain import ask
from sleepviewer.gui.threads import BackgroundJob
from sleepviewer.gui.worker import JobFunction


def start_writing(
    context: Context, work: JobFunction, path: Path, findings: Callable[[Any], list[str]] = lambda _: []
) -> None:
    """Write a report in the background, then tell its findings and offer to open it."""

    def written(outcome: object) -> None:
        text = "\n\n".join([*findings(outcome), f"Wrote {path}"])
        ask(
            context.widget,
            "Report",
            text,
            {"Open it": partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))},
            leave="Close",
        )

    job = BackgroundJob(work, written, partial(ask, context.widget, "No report"), "Writing the report", apart=True)
    context.jobs.start(f"report {path}", job)
