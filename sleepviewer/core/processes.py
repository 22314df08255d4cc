"""A worker in a process of its own, for the window's jobs and a cohort's nights alike.

`ProcessPoolExecutor` will not do: it cannot stop one running job, and one crash fails all that wait.
"""

import multiprocessing
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from sleepviewer.core.leftovers import clear_leftovers, new_worker_folder, working_in


class WorkerProcess:
    """It calls `serve` with the far end of `line` and the arguments, all of which must pickle."""

    def __init__(self, serve: Callable[..., object], *arguments: Any) -> None:
        context = multiprocessing.get_context("spawn")
        self.line, far_end = context.Pipe()
        self._folder = new_worker_folder()
        self._process = context.Process(target=_run, args=(self._folder, serve, far_end, *arguments), daemon=True)
        with far_end:
            self._process.start()

    def close(self) -> None:
        """End it wherever it is, and clear away what it had half written."""
        self._process.kill()
        self._process.join()
        clear_leftovers(self._folder)
        self.line.close()


def _run(folder: Path, serve: Callable[..., object], line: Connection, *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    with working_in(folder):
        serve(line, *arguments)
