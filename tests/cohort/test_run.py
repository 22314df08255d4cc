import csv
from functools import partial

import pytest

from sleepviewer.cohort.processes import on_this_machine
from sleepviewer.cohort.run import run_cohort
from sleepviewer.core import SleepviewerError
from tests.cohort.jobs import CopyJob, in_this_process, write_inputs


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def cohort(out):
    def cohort(inputs, option="", runner=in_this_process, **more):
        return run_cohort(CopyJob(option=option), inputs, out, runner, **more)

    return cohort


def outputs(folder):
    return {path.name: path.read_text() for path in folder.glob("*.out")}


def summary(folder):
    return list(csv.DictReader((folder / "summary.csv").read_text("utf-8").splitlines()))


def test_it_goes_on_past_bad_and_missing_files(cohort, tmp_path, out):
    cohort([*write_inputs(tmp_path, "bad.txt", "=good.txt"), tmp_path / "missing.txt"])
    assert outputs(out) == {"=good.out": "=good.txt"}
    assert [(row["night"], row["status"]) for row in summary(out)] == [
        ("bad", "failed"),
        ("'=good", "done"),
        ("missing", "failed"),
    ]
    assert summary(out)[0]["error"] == "it is bad"


def test_inputs_of_the_same_name_do_not_collide(cohort, tmp_path, out):
    inputs = write_inputs(tmp_path, "a/night.txt", "b/NIGHT.txt", "b/x.txt", "b/x.csv", "a/a_night.txt")
    cohort([*inputs, inputs[0]])
    assert sorted(outputs(out).values()) == ["a/a_night.txt", "a/night.txt", "b/NIGHT.txt", "b/x.csv", "b/x.txt"]
    assert {"b_NIGHT.out", "x_txt.out", "x_csv.out"} < set(outputs(out))


def test_a_later_run_leaves_another_nights_name_alone(cohort, tmp_path, out):
    first, second = write_inputs(tmp_path, "a/night.txt", "b/night.txt")
    cohort([first])
    cohort([second])
    assert all(row.resumed for row in cohort([first, second]))
    assert outputs(out) == {"night.out": "a/night.txt", "b_night.out": "b/night.txt"}


def test_only_what_changed_or_is_missing_is_done_again(cohort, tmp_path, out):
    inputs = write_inputs(tmp_path, "same.txt", "changed.txt", "missing.txt")
    cohort(inputs)
    inputs[1].write_text("CHANGED.TXT")
    (out / "missing.out").unlink()
    assert [row.resumed for row in cohort(inputs)] == [True, False, False]
    assert outputs(out) == {"same.out": "same.txt", "changed.out": "CHANGED.TXT", "missing.out": "missing.txt"}
    assert all(row["pid"] for row in summary(out))
    assert not any(row.resumed for row in cohort(inputs, option="-2"))
    assert set(outputs(out)) == {"same-2.out", "changed-2.out", "missing-2.out"}


def test_a_moved_folder_is_not_done_again(cohort, tmp_path):
    write_inputs(tmp_path, "old/night.txt")
    cohort([tmp_path / "old"])
    assert [row.resumed for row in cohort([(tmp_path / "old").rename(tmp_path / "new")])] == [True]


def test_an_interrupted_run_leaves_a_summary_and_resumes(cohort, tmp_path, out):
    def interrupt(row):
        raise KeyboardInterrupt

    inputs = write_inputs(tmp_path, "1.txt", "2.txt")
    with pytest.raises(KeyboardInterrupt):
        cohort(inputs, ended=interrupt)
    assert [row["status"] for row in summary(out)] == ["done", "not done"]
    assert [row.resumed for row in cohort(inputs)] == [True, False]


def test_what_a_person_wrote_or_edited_is_never_replaced(cohort, tmp_path, out):
    inputs = write_inputs(tmp_path, "edited.txt", "theirs.txt")
    cohort(inputs[:1])
    for name in ("edited.out", "theirs.out"):
        (out / name).write_text("a person's")
    assert [row.status for row in cohort(inputs)] == ["done", "failed"]
    inputs[0].write_text("changed")
    assert all("someone else" in row.error for row in cohort(inputs))
    (out / "summary.csv").write_text("a person's")
    with pytest.raises(SleepviewerError, match=r"summary\.csv was written or changed"):
        cohort(inputs)
    assert {path.read_text() for path in out.glob("[!.]*")} == {"a person's"}


def test_two_runs_do_not_share_a_folder(cohort, tmp_path):
    inputs = write_inputs(tmp_path, "night.txt")
    with pytest.raises(SleepviewerError, match="another run"):
        cohort(inputs, ended=lambda row: cohort(inputs))


def test_each_night_gets_its_own_scoring(cohort, tmp_path, out):
    inputs = write_inputs(tmp_path, "n1.txt", "n12.txt", "none.txt", "twice.txt")
    scorings = write_inputs(tmp_path / "ab", "n1_ab.csv", "N12_unreviewed-3-of-4.csv", "twice.csv", "twice.txt")
    errors = [row.error for row in cohort(inputs, scorings=tmp_path / "ab")]
    assert outputs(out) == {"n1.out": "n1_ab.csv", "n12.out": "N12_unreviewed-3-of-4.csv"}
    assert "no scoring that is named after none" in errors[2] and "keep one" in errors[3]
    scorings[0].write_text("scored again")
    assert [row.resumed for row in cohort(inputs[:2], scorings=tmp_path / "ab")] == [False, True]


def test_a_crashed_worker_costs_no_other_night(cohort, tmp_path, out):
    inputs = write_inputs(tmp_path, "crashes.txt", "crashes-once.txt", "1.txt", "2.txt")
    rows = cohort(inputs, runner=partial(on_this_machine, most_workers=2))
    assert set(outputs(out)) == {"crashes-once.out", "1.out", "2.out"} and "crashed" in rows[0].error


def test_the_workers_share_the_cores(cohort, tmp_path, out, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(7), raising=False)
    cohort(write_inputs(tmp_path, "1.txt", "2.txt"), runner=on_this_machine)
    assert [row["threads"] for row in summary(out)] == ["3", "3"]
    assert len({row["pid"] for row in summary(out)}) == 2
