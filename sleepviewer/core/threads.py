"""The threads that a model shares its work among."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from sleepviewer.core.monitor import Monitor

_MOST_THREADS = 6  # beyond this they mostly wait for the interpreter
_POLL_S = 0.05
T = TypeVar("T")


class Team:
    """Tasks start in the order of submission, so one may wait for the result of any earlier one."""

    def __init__(self, pool: ThreadPoolExecutor, stopped: threading.Event) -> None:
        self._pool = pool
        self.monitor = Monitor(cancelled=stopped.is_set)  # for long tasks, so that they end with the run

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._pool.submit(task, *arguments)


def wait_for(futures: Sequence[Future[Any]], monitor: Monitor, step: str) -> None:
    """Report progress until all are done, and raise what any of them raised."""
    pending = set(futures)
    while pending:
        monitor.step(1 - len(pending) / len(futures), step)
        done, pending = wait(pending, _POLL_S)
        for future in done:
            future.result()


_at_work: ContextVar[Team | None] = ContextVar("team", default=None)


@contextmanager
def thread_team() -> Iterator[Team]:
    """Take over the threads that numpy may use: whole tasks divide among cores far better than small products do.

    Within another team's work, it is that team.
    """
    outer = _at_work.get()
    if outer:
        yield outer
        return
    blas = ThreadpoolController().select(user_api="blas")
    allowed = max((library["num_threads"] for library in blas.info()), default=os.cpu_count() or 1)
    pool, stopped = ThreadPoolExecutor(min(allowed, _MOST_THREADS), "team"), threading.Event()
    team = Team(pool, stopped)
    token = _at_work.set(team)
    with blas.limit(limits=1):
        try:
            yield team
        finally:
            _at_work.reset(token)
            stopped.set()
            pool.shutdown(cancel_futures=True)
