"""Do a cohort's nights on this machine's cores. Each worker is a process of its own, so a crash costs one night."""

import os
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from threadpoolctl import threadpool_limits

from sleepviewer.cohort.job import CohortNight, Failure, Job, Product, Results, attempt
from sleepviewer.core.processes import WorkerProcess

CRASHED = Failure("its worker crashed each time, perhaps for lack of memory; try fewer workers")


def on_this_machine(job: Job, nights: Sequence[CohortNight], most_workers: int | None = None) -> Results:
    """A night whose worker dies is tried once more, after the others."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(most_workers or cores, len(nights))
    workers = [_Worker(job, max(cores // count, 1)) for _ in range(count)]
    waiting, retried = deque(nights), set[CohortNight]()
    busy: dict[Any, tuple[_Worker, CohortNight]] = {}
    idle = list(workers)
    try:
        while waiting or busy:
            while waiting and idle:
                worker, night = idle.pop(), waiting.popleft()
                busy[worker.begin(night)] = worker, night
            for line in wait(list(busy)):
                worker, night = busy.pop(line)
                idle.append(worker)
                if (result := worker.result()) or night in retried:
                    yield night, result or CRASHED
                else:
                    retried.add(night)
                    waiting.append(night)
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    """Its process starts with its first night, and again after a crash."""

    def __init__(self, job: Job, threads: int) -> None:
        self._job, self._threads = job, threads
        self._process: WorkerProcess | None = None

    def begin(self, night: CohortNight) -> Connection:
        """Return what to wait on."""
        self._process = self._process or WorkerProcess(_serve, self._job, self._threads)
        self._line = self._process.line
        with suppress(OSError):  # `result` finds that it has died
            self._line.send(night)
        return self._line

    def result(self) -> Product | Failure | None:
        """Return None if it has died."""
        try:
            return self._line.recv()
        except (EOFError, OSError):
            self.stop()
            return None

    def stop(self) -> None:
        if self._process:
            self._process.close()
            self._process = None


def _serve(line: Connection, job: Job, threads: int) -> None:
    # The first limit is for the libraries that are loaded, and the second for those that will be.
    threadpool_limits(threads)
    os.environ.update(OMP_NUM_THREADS=str(threads), OPENBLAS_NUM_THREADS=str(threads))
    with suppress(EOFError, OSError):  # the parent is gone
        while True:
            line.send(attempt(job, line.recv()))
