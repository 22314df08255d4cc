"""The far end of a job that runs in a process of its own. It imports no Qt."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sleepviewer.core import Monitor, SleepviewerError
from sleepviewer.core.errors import describe
from sleepviewer.core.priority import lower_priority
from sleepviewer.gui.errorlog import log_error

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

JobFunction = Callable[..., Any]
Send = Callable[[str, object], object]


def perform(work: JobFunction, send: Send, cancelled: Callable[[], bool], *, previews: bool) -> None:
    """Do the work, and send its progress and then either "done" or "failed"."""
    monitor = Monitor(lambda done, step: send("progress", (done, step)), cancelled)
    extra = {"preview": lambda partial: send("preview", partial)} if previews else {}
    try:
        send("done", work(monitor=monitor, **extra))
    except Exception as error:
        if not isinstance(error, SleepviewerError | OSError):
            log_error(error)
        send("failed", describe(error))


def serve(window: "Connection", work: JobFunction, previews: bool) -> None:
    import multiprocessing

    lower_priority()
    lock = threading.Lock()

    def send(kind: str, value: object) -> None:
        with lock, suppress(ConnectionError):
            window.send((kind, value))

    def window_is_gone() -> bool:
        parent = multiprocessing.parent_process()
        return not (parent and parent.is_alive())

    perform(work, send, window_is_gone, previews=previews)
