import re

import edfio
import numpy as np
import pytest

import sleepviewer
from sleepviewer.formats.scorings.reading import read_scoring


def write_recording(path, annotations=(), seed=0):
    signal = edfio.EdfSignal(np.random.default_rng(seed).normal(0, 20, 9000), 100, label="C4-M1")
    edfio.Edf([signal], annotations=[edfio.EdfAnnotation(*each) for each in annotations]).write(path)
    return path


def score(recording, scorer, *stages):
    review = sleepviewer.open_review(recording, scorer=scorer)
    for epoch, stage in enumerate(stages):
        review.set_stage(epoch, stage)
    review.close()


@pytest.fixture
def export(run, tmp_path):
    """Export as a stage per line, and return those stages with what was printed."""

    def export(*arguments):
        status, printed, error = run("export", *arguments, "-o", tmp_path / "out.txt")
        assert (status, error.count("\n")) in ((0, 0), (1, 1))
        return (None, error) if status else ((tmp_path / "out.txt").read_text().split(), printed)

    return export


def test_integer_codes_need_the_option(export, tmp_path):
    (tmp_path / "codes.txt").write_text("0\n4\n")
    assert "--codes" in export(tmp_path / "codes.txt")[1]
    assert export(tmp_path / "codes.txt", "--codes", "dod")[0] == ["W", "R"]


def test_the_latest_review_with_work_in_it_is_exported(export, tmp_path):
    recording = write_recording(tmp_path / "night.edf", [(0, 90, "Sleep stage N3")])
    score(recording, "onlooker")
    assert export(recording)[0] == ["N3"] * 3
    score(recording, "ab", "W", "U")
    score(recording, "cd", "R")
    reviews = {path: path.read_bytes() for path in tmp_path.glob("*.review.json")}
    stages, printed = export(recording)
    assert stages == ["R", "?", "?"]
    assert "also reviews by ab" in printed
    assert "2 of 3 epochs not scored" in printed
    assert export(recording, "--scorer", "AB")[0] == export(tmp_path / "night.edf.ab.review.json")[0] == ["W", "U", "?"]
    assert "no review by 'ef'" in export(recording, "--scorer", "ef")[1]
    assert reviews == {path: path.read_bytes() for path in tmp_path.glob("*.review.json")}


def test_a_review_is_not_put_on_another_recording(export, tmp_path):
    score(write_recording(tmp_path / "a.edf"), "ab", "W")
    other = write_recording(tmp_path / "b.edf", seed=1)
    assert "another recording" in export(tmp_path / "a.edf.ab.review.json", "--recording", other)[1]


def test_a_recording_that_nobody_scored_gives_only_its_notes(export, run, tmp_path):
    recording = write_recording(tmp_path / "night.edf", [(3, None, "Mask on")])
    assert "no saved review" in export(recording)[1]
    assert run("export", recording, "-o", tmp_path / "notes.events.csv")[0] == 0
    assert read_scoring(tmp_path / "notes.events.csv").events[0].text == "Mask on"


def test_inputs_are_never_written_over(run, tmp_path):
    recording, source = write_recording(tmp_path / "night.edf"), tmp_path / "night.txt"
    source.write_text("wake\n")
    for output in (source, recording):
        status, _, error = run("export", source, "--recording", recording, "-o", output)
        assert (status, "never written over" in error) == (1, True)
    assert source.read_text() == "wake\n"


def test_embedding(run, tmp_path):
    recording, source = write_recording(tmp_path / "night.edf"), tmp_path / "night.txt"
    source.write_text("W\nN1\nN2\n")
    assert "--recording" in run("export", source, "--embed", "-o", tmp_path / "copy.edf")[2]
    assert run("export", source, "--embed", "--recording", recording, "-o", tmp_path / "copy.edf")[0] == 0
    assert read_scoring(tmp_path / "copy.edf").stages == ("W", "N1", "N2")


def test_missing_files_and_unknown_endings_are_named(export, run, tmp_path):
    assert re.search(r"nothing\.txt: .*(No such file|not find|not found)", export(tmp_path / "nothing.txt")[1])
    (tmp_path / "a.txt").write_text("W\n")
    assert ".events.csv" in run("export", tmp_path / "a.txt", "-o", tmp_path / "a.doc")[2]
