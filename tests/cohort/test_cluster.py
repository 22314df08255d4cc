"""A real scheduler and two workers, all on the loopback address."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from sleepviewer.cohort import cluster
from sleepviewer.cohort.job import CohortNight
from sleepviewer.cohort.run import run_cohort
from sleepviewer.core import SleepviewerError
from tests.cohort.jobs import CopyJob, write_inputs
from tests.recordings import write_edf
from tests.wine import IS_WINE

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

if IS_WINE:
    pytest.skip("dask waits for ever for the coarse ticks of Windows' clock, which Wine lacks", allow_module_level=True)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


@pytest.fixture
def dask(tmp_path):
    """Start a program of dask's, which ends with the test."""
    pytest.importorskip("distributed")
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "OMP_NUM_THREADS": "1"}
    with ExitStack() as processes:

        def start(program, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *map(str, arguments), *LOOPBACK]
            process = processes.enter_context(subprocess.Popen(command, env=environment, cwd=tmp_path))
            processes.callback(process.kill)
            return process

        yield start


@pytest.fixture
def scheduler(dask, tmp_path):
    file = tmp_path / "scheduler.json"
    process = dask("scheduler", "--port", 0, "--scheduler-file", file)
    wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    process.address = json.loads(file.read_text())["address"]
    return process


def test_the_other_worker_finishes_when_one_is_killed_midway(dask, scheduler, tmp_path, run):
    for _ in range(2):
        dask("worker", scheduler.address, "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path)
    runner = partial(cluster.on_cluster, address=scheduler.address)
    inputs = write_inputs(tmp_path, "1.txt", "hangs-once.txt", "bad.txt", "2.txt", "3.txt")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_cohort, CopyJob(), inputs, tmp_path / "out", runner)
        wait_until(lambda: (tmp_path / "hangs-once.tried").exists() or running.done())
        killed = int((tmp_path / "hangs-once.pid").read_text())
        os.kill(killed, getattr(signal, "SIGKILL", signal.SIGTERM))
        rows = running.result()
    assert [row.error for row in rows] == ["", "", "it is bad", "", ""]
    assert rows[1].record.cells["pid"] != killed

    # The real command, on the worker that is left.
    night = write_edf(tmp_path / "night.edf")
    assert run("stage", night, "-o", tmp_path / "there", "--scheduler", scheduler.address)[::2] == (0, "")
    assert (tmp_path / "there" / "night_unreviewed-6-of-6.csv").is_file()

    strangers = [CohortNight(inputs[0], "1", signature="another"), CohortNight(tmp_path / "elsewhere.txt", "elsewhere")]
    causes = {night.name: result.cause for night, result in runner(CopyJob(), strangers)}
    assert "other inputs" in causes["1"] and "same path" in causes["elsewhere"]


def test_a_cluster_without_workers_and_a_lost_scheduler_end_the_run(scheduler, tmp_path, monkeypatch):
    nights = [CohortNight(tmp_path / "night.txt", "night")]
    with monkeypatch.context() as patch, pytest.raises(SleepviewerError, match="has no worker"):
        patch.setattr(cluster, "NO_WORKER_S", 0.5)
        next(cluster.on_cluster(CopyJob(), nights, scheduler.address))

    def then_killed():
        yield from nights
        scheduler.kill()

    monkeypatch.setattr(cluster, "CONNECT_S", 3)
    with pytest.raises(SleepviewerError, match="stopped; run the same command again"):
        next(cluster.on_cluster(CopyJob(), then_killed(), scheduler.address))


def test_no_scheduler_is_one_line(run, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        status, _, error = run("stage", write_edf(tmp_path / "a.edf"), "-o", tmp_path / "out", "--scheduler", address)
    assert status == 1 and "no scheduler answers" in error and error.count("\n") == 1


def test_without_the_extra_it_says_what_to_install(run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, error = run("stage", write_edf(tmp_path / "a.edf"), "-o", tmp_path / "out", "--scheduler", "127.0.0.1")
    assert status == 1 and 'pip install ".[cluster]"' in error


def test_a_standalone_build_does_not_send_its_user_to_pip(run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    status, _, error = run("stage", write_edf(tmp_path / "a.edf"), "-o", tmp_path / "out", "--scheduler", "127.0.0.1")
    assert status == 1 and "standalone build" in error and "pip" not in error
