from functools import partial
from pathlib import Path

import pytest
from PySide6.QtCore import QObject

from sleepviewer.cohort.job import CohortNight
from sleepviewer.cohort.processes import on_this_machine
from sleepviewer.core.errors import describe
from sleepviewer.core.files import write_atomically
from sleepviewer.gui.threads import BackgroundJob, BackgroundJobs
from tests.faults import held_open
from tests.gui.technician import PATIENCE_MS
from tests.systems.killed_work import has_low_priority, write_for_ever, write_or_wait_for_writer


@pytest.fixture
def jobs(qapp):
    window = QObject()
    jobs = BackgroundJobs(window)
    yield jobs
    jobs.close()


def left_behind(folder):
    temporary = Path((folder / "temporary.txt").read_text("utf-8"))
    return [path for path in (*folder.glob("*.part"), temporary) if path.exists()]


def test_a_cancelled_job_leaves_no_files(jobs, qtbot, tmp_path):
    jobs.start("report", BackgroundJob(partial(write_for_ever, tmp_path / "report.pdf"), print, print, apart=True))
    qtbot.waitUntil((tmp_path / "temporary.txt").exists, timeout=PATIENCE_MS)
    assert len(left_behind(tmp_path)) == 2
    jobs.close()
    assert left_behind(tmp_path) == []


def test_a_stopped_cohort_leaves_no_files(tmp_path):
    nights = [CohortNight(tmp_path / "night.edf", name) for name in ("writer", "waiter")]
    results = on_this_machine(write_or_wait_for_writer, nights, 2)
    next(results)
    assert len(left_behind(tmp_path)) == 2
    results.close()
    assert left_behind(tmp_path) == []


def test_a_job_gives_way_to_the_window(jobs, qtbot):
    answers = []
    jobs.start("model", BackgroundJob(has_low_priority, answers.append, answers.append, apart=True))
    qtbot.waitUntil(lambda: bool(answers), timeout=PATIENCE_MS)
    assert answers == [True]


def test_any_write_waits_for_a_passing_reader_and_tells_of_a_lasting_one(tmp_path):
    path = tmp_path / "summary.csv"
    with held_open(tmp_path, times=2):
        write_atomically(path, b"first")
    with held_open(tmp_path), pytest.raises(PermissionError) as raised:
        write_atomically(path, b"second")
    assert describe(raised.value) == f"{path}: Access is denied; it may be open in another program"
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"first"]
