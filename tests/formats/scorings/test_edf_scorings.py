import datetime as dt
from dataclasses import replace

import edfio
import mne
import numpy as np
import pyedflib
import pytest

from sleepviewer.core import (
    Cancelled,
    Event,
    EventType,
    FormatError,
    Lights,
    Monitor,
    Patient,
    Scoring,
    SleepviewerError,
    Stage,
    Start,
    Status,
)
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings import writing
from sleepviewer.formats.scorings.finding import has_embedded_scoring, scoring_files, scorings_beside
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.formats.scorings.writing import FORMATS, write_embedded, write_scoring

STAGES = (Stage.W, Stage.U, None, Stage.N2, Stage.N3, Stage.R)
SCORING = Scoring(
    STAGES,
    tuple(Status.SUGGESTED if stage else Status.NOT_SCORED for stage in STAGES),
    (Event(70, 15.5, EventType.OBSTRUCTIVE_APNEA, "Flow"), Event(80, 0, EventType.COMMENT, text="réveil\n" * 200)),
    Lights(5, 170),
)
ONE_STAGE = [(0, 30, "Sleep stage W")]


@pytest.mark.parametrize("repeats", [1, 500])
def test_other_readers_find_the_same_annotations(tmp_path, repeats):
    path = tmp_path / "scoring.edf"
    start = Start(dt.date(2024, 3, 14), dt.time(22, 30, 0, 250_000))
    write_scoring(replace(SCORING, stages=STAGES * repeats, statuses=SCORING.statuses * repeats, start=start), path)
    with pyedflib.EdfReader(str(path)) as reader:
        onsets, _, texts = reader.readAnnotations()
        assert (reader.datarecord_duration, reader.datarecords_in_file > 1) == (0, repeats > 1)
    by_mne = mne.read_annotations(path)
    found = sorted(zip(onsets.round(6), texts, strict=True))
    assert sorted(zip(by_mne.onset.round(6), by_mne.description, strict=True)) == found
    assert sorted((round(each.onset, 6), each.text) for each in edfio.read_edf(path).annotations) == found
    assert {(0, "Sleep stage W"), (30, "Sleep stage ?"), (70, "Obstructive apnea@@Flow")} <= set(found)
    assert sum(text.startswith("Sleep stage") for text in texts) == 5 * repeats
    assert list(onsets) == sorted(onsets)
    assert all(len(text.encode()) < 512 and "\n" not in text for text in texts)


@pytest.mark.parametrize(
    ("patient", "line"),
    [
        (Patient(header_line="P1 F 02-MAY-1951 Doe_J extra"), "P1 F 02-MAY-1951 Doe_J extra"),
        (Patient(header_line="P1 F X Müller"), "P1 F X Muller"),
        (Patient(name="free text", header_line="free text"), "X X X free_text"),
        (Patient("A B", "P1", "M", dt.date(1951, 5, 2), "P1 m 2-may-1951 A_B"), "P1 M 02-MAY-1951 A_B"),
    ],
)
def test_the_patient_line_is_copied_as_far_as_the_standard_allows(tmp_path, night, patient, line):
    write_scoring(SCORING, tmp_path / "scoring.edf", night(patient=patient))
    header = (tmp_path / "scoring.edf").read_bytes()
    assert (header[8:88].decode().strip(), header[168:184]) == (line, b"14.03.2422.30.00")
    assert "patient" not in " ".join(read_scoring(tmp_path / "scoring.edf", night(patient=patient)).notices)


def test_a_file_that_pyedflib_refuses_is_not_exported(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "annotation_file_bytes", lambda *_: b"0" * 600)
    with pytest.raises(FormatError, match="nothing was exported"):
        write_scoring(SCORING, tmp_path / "scoring.edf")
    assert not list(tmp_path.iterdir())


def test_suggestions_stay_suggestions_when_the_details_are_damaged(tmp_path):
    path = tmp_path / "scoring.edf"
    write_scoring(SCORING, path)
    path.write_bytes(path.read_bytes().replace(b'"statuses"', b'"statuses '))
    assert read_scoring(path).statuses == SCORING.statuses


@pytest.mark.parametrize("ending", FORMATS)
def test_a_recording_is_never_replaced_whatever_its_name(tmp_path, write_edf, ending):
    path = write_edf().path.rename(tmp_path / f"other{ending}")
    before = path.read_bytes()
    with pytest.raises(SleepviewerError, match="never written over"):
        write_scoring(SCORING, path)
    assert path.read_bytes() == before


def test_a_bids_export_replaces_only_its_own_json_file(tmp_path):
    write_scoring(SCORING, tmp_path / "a.tsv")
    write_scoring(SCORING, tmp_path / "a.tsv")
    (tmp_path / "b.json").write_text('["W"]')
    with pytest.raises(FormatError, match="another file"):
        write_scoring(SCORING, tmp_path / "b.tsv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.json", "a.tsv", "b.json"]


def test_the_night_staffs_notes_are_no_stages(write_edf):
    notes = [(10, None, "Augen zu"), (20, None, "Yeux ouverts"), (33, None, "awake"), (95, None, "REM"), (99, 5, "3")]
    recording = write_edf(annotations=notes)
    scoring = read_scoring(recording.path, recording)
    assert [event.type for event in scoring.events] == ["Eyes closed", "Eyes open", "Comment", "Comment", "Comment"]
    assert not any(scoring.stages)
    assert not has_embedded_scoring(recording)
    assert has_embedded_scoring(write_edf("scored.edf", ONE_STAGE))


def test_a_note_among_standard_stages_does_not_change_them(write_edf):
    scoring = read_scoring(write_edf(annotations=[(0, 60, "Sleep stage N2"), (10, 20, "awake")], signals=False))
    assert (scoring.stages, scoring.events[0].text) == (("N2", "N2"), "awake")


def test_bare_stage_names_on_a_grid_are_stages(write_edf):
    path = write_edf(annotations=[(0, None, "W"), (60, None, "N2"), (150, None, "REM")], signals=False)
    assert read_scoring(path).stages == ("W", "W", "N2", "N2", "N2", "R")


def test_the_night_runs_from_the_first_lights_off_to_the_last_lights_on(write_edf):
    marks = [(0, "Lights on"), (5, "Lights off@@C4"), (50, "Lights on"), (60, "Lights out"), (170, "Licht an")]
    scoring = read_scoring(write_edf(annotations=[(onset, None, text) for onset, text in marks], signals=False))
    assert scoring.lights == Lights(5, 170)
    assert [event.text for event in scoring.events] == ["Lights on", "Lights on", "Lights out"]


def test_a_copy_carries_the_scoring_in_place_of_the_old_one(tmp_path, write_edf):
    old = [(60, 30, "Sleep stage N1"), (3, 5, "Hypopnea"), (9, None, "Mask on")]
    recording = write_edf(annotations=old, time=dt.time(22, 30, 0, 500_000))
    write_embedded(SCORING, recording, tmp_path / "copy.edf")
    copy = open_recording(tmp_path / "copy.edf")
    np.testing.assert_array_equal(copy.read(0, 0, 180), recording.read(0, 0, 180))
    back = read_scoring(copy.path)
    assert (back.stages, back.statuses, back.start) == (SCORING.stages, SCORING.statuses, recording.start)
    assert back.events == (Event(9, 0, EventType.COMMENT, "", Status.IMPORTED, "Mask on"), *SCORING.events)
    with pyedflib.EdfReader(str(copy.path)) as reader:
        assert "Sleep stage R" in reader.readAnnotations()[2]


def test_a_cancelled_copy_leaves_nothing(tmp_path, write_edf):
    with pytest.raises(Cancelled):
        write_embedded(SCORING, write_edf(), tmp_path / "copy.edf", Monitor(cancelled=lambda: True))
    assert [path.name for path in tmp_path.iterdir()] == ["night.edf"]


def test_a_recording_in_another_format_is_copied_as_edf(tmp_path):
    volts = np.random.default_rng(0).normal(0, 2e-5, (1, 18_000))
    mne.io.RawArray(volts, mne.create_info(["C4"], 100, "eeg"), verbose=False).save(tmp_path / "a_raw.fif")
    write_embedded(SCORING, open_recording(tmp_path / "a_raw.fif"), tmp_path / "copy.edf")
    np.testing.assert_allclose(open_recording(tmp_path / "copy.edf").read(0, 0, 180), volts[0] * 1e6, atol=0.01)
    assert read_scoring(tmp_path / "copy.edf").stages == STAGES


def test_every_quirky_recording_can_carry_a_scoring(tmp_path, shared):
    for path in sorted((shared / "formats" / "quirks").iterdir()):
        if path.name.startswith(("refuse", "scoring", "expected")):
            continue
        recording, target = open_recording(path), tmp_path / f"{path.stem}{'.bdf' if 'bdf' in path.name else '.edf'}"
        write_embedded(SCORING, recording, target)
        copy = open_recording(target)
        assert (copy.gaps, copy.start) == (recording.gaps, recording.start), path
        np.testing.assert_array_equal(copy.read(0, 0, 200), recording.read(0, 0, 200))
        assert read_scoring(target).stages[:6] == STAGES
        if not copy.gaps and all(channel.usable for channel in copy.channels):
            pyedflib.EdfReader(str(target)).close()


def test_scorings_beside_a_recording_are_found_by_name(tmp_path, write_edf):
    recording = write_edf("night1.edf")
    write_edf("night1_b.edf")
    write_edf("night1_sleepscoring.edf", ONE_STAGE, signals=False)
    for name in ("night1.eannot", "night12.txt", "night1_b_ab.txt", "Sleep profile - night1.txt", ".night1.txt"):
        (tmp_path / name).write_text("W\nN1\n")
    (tmp_path / "night1_stage.txt").write_text("0\n1\n")
    (tmp_path / "night1_letter.txt").write_text("Dear colleague")
    (tmp_path / "night1.edf.ab.review.json").write_text("{}")
    assert {path.name for path in scorings_beside(recording)} == {
        *("night1_sleepscoring.edf", "night1.eannot", "night1_stage.txt", "Sleep profile - night1.txt")
    }
    assert len(scoring_files(tmp_path)) == 7


def test_sleep_edf_and_bids_scorings_are_found(tmp_path, write_edf):
    recording = write_edf("SC4001E0-PSG.edf")
    write_edf("SC4002E0-PSG.edf")
    own = write_edf("SC4001EC-Hypnogram.edf", ONE_STAGE, signals=False)
    write_edf("SC4002EC-Hypnogram.edf", ONE_STAGE, signals=False)
    assert scorings_beside(recording) == [own]
    for subject in "12":
        (tmp_path / f"sub-{subject}_task-sleep_acq-scoring_events.tsv").write_text("onset\tduration\tstage\n0\t30\tW\n")
    found = scorings_beside(write_edf("sub-1_task-sleep_acq-psg_eeg.edf"))
    assert [path.name for path in found] == ["sub-1_task-sleep_acq-scoring_events.tsv"]


def test_the_details_of_many_detected_events_are_short_and_stand_last(tmp_path):
    events = tuple(
        Event(50 * n + 0.25, 12.5, EventType.HYPOPNEA, "Flow", Status.SUGGESTED, "", "flow fell by 45%", 3.5)
        for n in range(300)
    )
    write_scoring(replace(SCORING, events=events), tmp_path / "scoring.edf")
    annotations = edfio.read_edf(tmp_path / "scoring.edf").annotations
    details = [each for each in annotations if each.text.startswith(("Scoring details", "…"))]
    assert 0 < len(details) < 30
    assert {each.onset for each in details} == {events[-1].onset_s}
    assert sum("Hypopnea" in each.text for each in annotations) == 300
