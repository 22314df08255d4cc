"""Every thread and process of the window starts here."""

import itertools
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from sleepviewer.gui.worker import JobFunction, Send, perform, serve

_POLL_S = 0.05
_PATIENCE_S = 10  # a thread may be stuck on a network share


def serial_executor(name: str) -> ThreadPoolExecutor:
    """Return a thread that does what it is given in order."""
    return ThreadPoolExecutor(1, name)


@dataclass
class BackgroundJob:
    """`work` is called with `monitor=`, and with `preview=` where the job takes one. The rest run on Qt's thread."""

    work: JobFunction
    done: Callable[[Any], object]
    failed: Callable[[str], object]
    title: str = ""  # a job with a title shows its progress and can be cancelled
    preview: Callable[[Any], object] | None = None
    # A model would hold Python's lock for longer than a key may wait, so its thread hands it to a process of low
    # priority, which also gives the model's memory back. The work and its result must then pickle.
    apart: bool = False
    progress: tuple[float, str] = (0, "")
    stop: threading.Event = field(default_factory=threading.Event)


class BackgroundJobs(QObject):
    """Background work by name. A new job replaces the one of its name, whose result is then dropped."""

    changed = Signal()
    _arrived = Signal(str, int, str, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._ids = itertools.count()
        self._current: dict[str, tuple[int, BackgroundJob]] = {}
        self._threads: list[threading.Thread] = []
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def __contains__(self, name: str) -> bool:
        return name in self._current

    @property
    def shown(self) -> dict[str, BackgroundJob]:
        return {name: job for name, (_, job) in self._current.items() if job.title}

    def start(self, name: str, job: BackgroundJob) -> None:
        self.cancel(name)
        job_id = next(self._ids)
        self._current[name] = job_id, job
        send = partial(self._arrived.emit, name, job_id)
        thread = threading.Thread(
            target=_run_apart if job.apart else _run_here, args=(job, send), name=name, daemon=True
        )
        self._threads = [*(each for each in self._threads if each.is_alive()), thread]
        thread.start()
        if job.title:
            self.changed.emit()

    def cancel(self, name: str) -> None:
        if name in self._current:
            self._finish(name).stop.set()

    def close(self) -> None:
        for name in list(self._current):
            self.cancel(name)
        for thread in self._threads:
            thread.join(_PATIENCE_S)

    def _finish(self, name: str) -> BackgroundJob:
        _, job = self._current.pop(name)
        if job.title:
            self.changed.emit()
        return job

    def _deliver(self, name: str, job_id: int, kind: str, value: Any) -> None:
        current_id, job = self._current.get(name, (None, None))
        if not job or current_id != job_id:
            return
        if kind == "done":
            self._finish(name).done(value)
        elif kind == "failed":
            self._finish(name).failed(value)
        elif kind == "preview" and job.preview:
            job.preview(value)
        elif job.title:
            job.progress = value
            self.changed.emit()


def _run_here(job: BackgroundJob, send: Send) -> None:
    perform(job.work, send, job.stop.is_set, previews=bool(job.preview))


def _run_apart(job: BackgroundJob, send: Send) -> None:
    from sleepviewer.core.processes import WorkerProcess  # not for the first page

    try:
        with closing(WorkerProcess(serve, job.work, bool(job.preview))) as worker:
            kind = ""
            while kind not in ("done", "failed") and not job.stop.is_set():
                if worker.line.poll(_POLL_S):
                    kind, value = worker.line.recv()
                    send(kind, value)
    except (EOFError, OSError):
        send("failed", "the background process stopped unexpectedly")
