"""Do a cohort's nights on a dask.distributed cluster, whose workers see the inputs under the same paths."""

import logging
import queue
import sys
import time
from collections.abc import Sequence
from typing import Any

from sleepviewer.cohort.job import CohortNight, Failure, Job, Product, Results, attempt
from sleepviewer.cohort.processes import CRASHED
from sleepviewer.cohort.signature import signature_of
from sleepviewer.core import SleepviewerError
from sleepviewer.core.errors import describe

CONNECT_S = 10
# Long enough for a batch system to start one.
NO_WORKER_S = 600
_POLL_S = 1


def on_cluster(job: Job, nights: Sequence[CohortNight], address: str) -> Results:
    """The scheduler gives a dead worker's nights to the others."""
    with _connect(address) as client:
        ended = queue.SimpleQueue[Any]()
        futures = {client.submit(_do, job, night, pure=False): night for night in nights}
        for future in futures:
            future.add_done_callback(ended.put)
        while futures:
            future = _next_ended(ended, client, address)
            night, result = futures.pop(future), _result(future, address)
            future.release()
            yield night, result


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        if getattr(sys, "frozen", False):
            raise SleepviewerError(
                "a standalone build cannot use --scheduler; leave it out, and the nights are done on this computer"
            ) from error
        raise SleepviewerError(
            "--scheduler needs the `cluster` extra, which is not installed; in Sleepviewer's source folder, run "
            '`pip install ".[cluster]"`'
        ) from error
    # Its log would bury the one line of a failure.
    logging.getLogger("distributed").addHandler(logging.NullHandler())
    logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
    try:
        return Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SleepviewerError(f"no scheduler answers at {address} ({error}); it looks like tcp://HOST:8786") from error


def _next_ended(ended: queue.SimpleQueue[Any], client: Any, address: str) -> Any:
    worker_seen = time.monotonic()
    while time.monotonic() - worker_seen < NO_WORKER_S:
        try:
            return ended.get(timeout=_POLL_S)
        except queue.Empty:
            try:
                if client.status != "running":
                    raise _lost(address)
                if client.nthreads():
                    worker_seen = time.monotonic()
            except OSError as error:
                raise _lost(address) from error
    raise SleepviewerError(f"the scheduler at {address} has no worker; start one with `dask worker {address}`")


def _result(future: Any, address: str) -> Product | Failure:
    from distributed import KilledWorker

    if future.cancelled():
        raise _lost(address)
    try:
        return future.result()
    except KilledWorker:
        return CRASHED
    except Exception as error:
        return Failure(f"the cluster could not run it: {describe(error)}")


def _lost(address: str) -> SleepviewerError:
    return SleepviewerError(f"the scheduler at {address} stopped; run the same command again to resume")


def _do(job: Job, night: CohortNight) -> Product | Failure:
    """A worker that reads anything differently would give another result, under this night's signature."""
    try:
        if signature_of(job, night) != night.signature:
            return Failure("the worker has other inputs, channel corrections or models, or another Sleepviewer")
    except (SleepviewerError, OSError) as error:
        return Failure(f"the worker must see it under the same path: {describe(error)}")
    return attempt(job, night)
