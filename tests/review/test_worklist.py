import datetime as dt
import json
import os
import shutil

import numpy as np
import pytest

from sleepviewer import open_review
from sleepviewer.core import Patient, Start, StudyType
from sleepviewer.core.study import AgeGroup
from sleepviewer.core.summary import StudySummary
from sleepviewer.formats.recordings import open_recording
from sleepviewer.review import locating
from sleepviewer.review.listing import cache, scanning
from sleepviewer.review.listing.columns import COLUMNS, ListedStudy
from sleepviewer.review.listing.entry import State, WorklistEntry
from sleepviewer.review.listing.query import Query, StudyList, period_of
from sleepviewer.review.listing.scanning import list_studies
from sleepviewer.review.review import Review
from tests.recordings import noise_signals, set_header, write_edf
from tests.studies import signed_study, small_study


@pytest.fixture
def remembering(monkeypatch):
    """Let the cache keep files that were only just written, and return the names of the recordings that are opened."""
    opened = []
    monkeypatch.setattr(cache, "SETTLED_S", 0)
    monkeypatch.setattr(scanning, "open_recording", lambda path: opened.append(path.name) or open_recording(path))
    return opened


def states(folder):
    return {study.file: study.state for study in list_studies(folder)}


def listed(run, *arguments):
    status, output, _ = run("list", *arguments, "--json")
    assert status == 0
    return json.loads(output)


def test_subfolders_are_listed_once_and_nothing_but_recordings(tmp_path, run, needs_links):
    folder = tmp_path / "Studies"
    night = signed_study(folder / "2024" / "a.edf")
    for place in (".trash", "#recycle", "../archive"):
        small_study(folder / place / "b.edf", seed=1)
    for name, target in {"loop": folder, "up": tmp_path, "again": folder / "2024", "old": tmp_path / "archive"}.items():
        (folder / "2024" / name).symlink_to(target)
    for name in ("a_scoring.edf", "a.csv", "a.events.csv", "a.txt"):
        assert run("export", night, "-o", folder / name)[0] == 0
    assert run("report", night, "-o", folder / "a.json")[0] == 0
    before = sorted(os.walk(folder))
    assert states(folder) == {"2024/a.edf": "scored", "2024/old/b.edf": "new"}
    assert sorted(os.walk(folder)) == before


def test_a_folder_that_cannot_be_read_is_named_and_the_rest_is_listed(tmp_path, run, monkeypatch):
    small_study(tmp_path / "a.edf")
    (tmp_path / "locked").mkdir()
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    status, output, notices = run("list", tmp_path, "--json")
    assert (status, len(json.loads(output))) == (0, 1) and "locked cannot be read" in notices
    assert "there is no folder" in run("list", tmp_path / "missing")[2]


def test_a_study_goes_from_new_to_final_and_only_a_signed_index_is_shown(tmp_path, run, remembering):
    def row(*names):
        (study,) = listed(run, tmp_path)
        return [study[name] for name in names]

    night = small_study(tmp_path / "a.edf")
    assert row("file", "study", "state", "patient_id") == ["a.edf", "night", "new", "P1"]
    signed_study(night)
    with open_review(night, "ab") as review:
        signed = review.figures()["ahi"]
        assert signed and row("state", "scorer", "index_name", "index") == ["scored", "ab", "AHI", signed]
        review.return_to_scorer("Physician", "See the apnea")
        assert row("state", "physician", "index") == ["returned", "Physician", None]
        review.set_details(name="Demo <b>|^\npatient", identifier="P2")
        review.sign()
        review.countersign("Physician", "Normal")
        assert row("state", "patient_name", "patient_id") == ["final", "Demo <b>|^\npatient", "P2"]
        assert "Demo <b>|^ patient" in run("list", tmp_path)[1]
        review.amend("A slip")
        assert row("state", "physician", "index") == ["in review", None, None]


def test_the_type_of_a_new_study_comes_from_its_channels_and_marks(tmp_path):
    eeg = noise_signals(3600, ["EEG C4-M1"], rate_hz=10)
    write_edf(tmp_path / "home.edf", {"SpO2": (1, np.full(600, 95), "%")})
    write_edf(tmp_path / "pap.edf", eeg | {"CPAP pressure": (1, np.full(3600, 8), "cmH2O")})
    write_edf(tmp_path / "split.edf", eeg | {"CPAP pressure": (1, np.repeat([0, 0, 8], 1200), "cmH2O")})
    naps = [
        (at + s, None, text) for at in (0, 7200, 14400, 21600) for s, text in ((9, "Lights off"), (1209, "Lights on"))
    ]
    write_edf(tmp_path / "naps.edf", noise_signals(23000, ["EEG C4-M1"], rate_hz=10), annotations=naps)
    assert [study.type for study in list_studies(tmp_path)] == ["home", "mslt", "titration", "night"]


def test_a_second_visit_reads_only_what_has_changed(tmp_path, remembering):
    first, second = signed_study(tmp_path / "a.edf"), small_study(tmp_path / "b.edf", seed=1)
    before = list_studies(tmp_path)
    remembering.clear()
    assert list_studies(tmp_path) == before and not remembering
    set_header(second, patient="P9 X X Demo_patient")
    assert list_studies(tmp_path)[1].patient.identifier == "P9" and remembering == ["b.edf"]
    small_study(first, seed=2)
    assert states(tmp_path)["a.edf"] == "new"


def test_reviews_are_followed_through_renaming_swapping_and_into_the_spare_folder(tmp_path, remembering):
    first, second = signed_study(tmp_path / "a.edf"), small_study(tmp_path / "b.edf", seed=1)
    assert states(tmp_path) == {"a.edf": "scored", "b.edf": "new"}
    moved = first.rename(tmp_path / "c.edf")
    assert states(tmp_path) == {"b.edf": "new", "c.edf": "scored"}
    second.rename(first)
    moved.rename(second)
    for _ in range(2):
        assert states(tmp_path) == {"a.edf": "new", "b.edf": "scored"}
    (review,) = tmp_path.glob("*.review.json")
    kept = review.read_bytes()
    review.unlink()
    assert states(tmp_path)["b.edf"] == "new"
    locating.prepare_spare_folder(open_recording(second))
    (locating.spare_folder(open_recording(second)) / "ab.review.json").write_bytes(kept)
    assert states(tmp_path)["b.edf"] == "scored"


def test_the_cache_is_private_and_harmless_when_damaged(tmp_path, remembering):
    small_study(tmp_path / "a.edf")
    studies, path = list_studies(tmp_path), cache.cache_path(tmp_path.resolve())
    assert os.name == "nt" or not (path.stat().st_mode | path.parent.stat().st_mode) & 0o077
    whole = path.read_bytes()
    assert b"P1" in whole
    for damaged in (b"", whole[:-5], whole.replace(b"P1", b"P2")):
        path.write_bytes(damaged)
        assert list_studies(tmp_path) == studies


def test_what_was_only_just_written_is_not_remembered(tmp_path):
    small_study(tmp_path / "a.edf")
    assert not cache.stamp_of([tmp_path / "a.edf"])


def test_each_review_is_read_once_even_among_copies_of_one_recording(tmp_path, monkeypatch):
    night = signed_study(tmp_path / "a.edf")
    for number in range(12):
        shutil.copy(night, tmp_path / f"{number}.edf")
        shutil.copy(tmp_path / "a.edf.ab.review.json", tmp_path / f"{number}.edf.ab.review.json")
    read, read_document = [], locating.read_document
    monkeypatch.setattr(locating, "read_document", lambda path: read.append(path) or read_document(path))
    assert set(states(tmp_path).values()) == {"scored"} and len(read) == 13


def test_a_blind_scorer_is_not_shown_the_index(tmp_path):
    night = signed_study(tmp_path / "a.edf")
    with Review(open_recording(night), "cd blind", blind=True) as review:
        review.set_stage(0, "W")
    (entry,) = list_studies(tmp_path)
    assert ListedStudy(entry, "CD").fields()["index"] is None and ListedStudy(entry, "ef").fields()["index"]


def entry(file, day=1, ahi=None, identifier="", name="", born=None, **fields):
    summary = StudySummary(None, StudyType.NIGHT, AgeGroup.ADULT, "1A", {} if ahi is None else {"ahi": ahi})
    start = Start(dt.date(2024, 3, day) if day else None)
    usual = {"state": State.SCORED, "type": StudyType.NIGHT, "summary": summary}
    return WorklistEntry(file, patient=Patient(name, identifier, "", born), start=start, **usual | fields)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (Query(), "n10 n2 n9 x"),
        (Query(sort_by="file", descending=False), "n2 n9 n10 x"),
        (Query(sort_by="index", descending=False), "n9 n2 n10 x"),
        (Query(sort_by="index"), "n10 n2 n9 x"),
        (Query(search="demo DEMO n9"), "n9"),
        (Query(states=frozenset([State.FINAL])), "n2"),
        (Query(types=frozenset([StudyType.HOME])), "x"),
        (Query(scorer="AB"), "n10"),
        (Query(first_date=dt.date(2024, 3, 9), last_date=dt.date(2024, 3, 10)), "n2 n9"),
    ],
)
def test_search_filters_and_order(query, expected):
    entries = [
        entry("n9", 9, 9.5, name="Démo"),
        entry("n10", 20, 100, scorers=("cd", "ab")),
        entry("n2", 10, 30, state=State.FINAL),
        entry("x", None, type=StudyType.HOME),
    ]
    assert [study.entry.file for study in StudyList("ab", entries).shown(query)] == expected.split()


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"values": {"ahi": 4.96}}, "AHI 4.96 /h"),
        ({}, "AHI withheld"),
        ({"has_figures": False}, ""),
        ({"values": {"ahi": 7}, "provisional": ("ahi",)}, "AHI 7.0 /h, provisional"),
        ({"values": {"diagnostic_ahi": 50, "treatment_ahi": 2}, "is_split": True}, "AHI before PAP 50.0 /h"),
        ({"values": {"rei": 7}, "type": StudyType.HOME}, "REI 7.0 /h"),
        ({"values": {"ahi": 7, "oahi": 2}, "age_group": AgeGroup.CHILD}, "Obstructive AHI 2.0 /h"),
        ({"values": {"mean_sleep_latency_min": 6}, "type": StudyType.MSLT}, "Mean latency 6.0 min"),
    ],
)
def test_the_main_index_has_its_name(fields, text):
    usual = {"date": None, "type": StudyType.NIGHT, "age_group": AgeGroup.ADULT, "hypopnea_rule": "1A"}
    assert COLUMNS["index"].text(ListedStudy(entry("a", summary=StudySummary(**usual | fields)), "ab")) == text


def test_studies_are_linked_by_id_alone():
    born = dt.date(1970, 5, 6)
    entries = [
        entry("first", identifier="P-007", name="Demo patient", born=born),
        entry("second", identifier="p7", name="Demo patient"),
        entry("namesake", identifier="P8", name="Demo patient", born=born),
        entry("no ID", name="Demo patient", born=born),
        entry("relative", identifier="P-007", name="Demo patient", born=dt.date(1999, 2, 3)),
        *(entry(f"{text} {number}", identifier=text) for text in ("X", "0", "000") for number in (1, 2)),
    ]
    studies = StudyList("ab", entries)
    assert [study.entry.file for study in studies.of_patient(entries[0].patient)] == ["first", "second"]
    assert not any(studies.of_patient(each.patient) for each in (entries[3], *entries[5:]))


def test_the_command_filters_and_refuses_what_it_does_not_understand(tmp_path, run):
    signed_study(tmp_path / "a.edf")
    small_study(tmp_path / "b.edf", seed=1, year=2025)
    (tmp_path / "c.edf").write_text("<html>")
    for options, files in {
        "": "b a c",
        "--state scored --state new --sort file": "a b",
        "--study night --from 2025": "b",
        "--to 2024-03 --scorer ab --search p1": "a",
    }.items():
        assert [study["file"][0] for study in listed(run, tmp_path, *options.split())] == files.split()
    for options in ("--from 14.3.2024", "--from 2025 --to 2024", "--sort size", "--state done"):
        status, output, error = run("list", tmp_path, *options.split())
        assert (status, output) == (1, "") and options.split()[0] in error
    assert period_of("2024-02") == (dt.date(2024, 2, 1), dt.date(2024, 2, 29)) and not period_of("2024-13")
