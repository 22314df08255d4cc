import datetime as dt
import json
from dataclasses import replace

import pytest
from msgspec import structs

from sleepviewer import open_recording, open_review
from sleepviewer.cli import cohorts
from sleepviewer.core import SILENT, Pass, Patient, Scoring, Signature, Stage, Start, Status
from sleepviewer.formats.edf.reader import read_edf
from sleepviewer.formats.scorings.belonging import FileConflict, conflict_between
from sleepviewer.formats.scorings.options import ReadOptions
from sleepviewer.formats.scorings.patients import Match, match_patients
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.formats.scorings.writing import write_scoring
from sleepviewer.review.importing import import_scoring
from sleepviewer.training.lab.nights import scored_nights
from tests.cohort.jobs import in_this_process
from tests.recordings import START, noise_signals, write_edf

BORN = dt.date(1960, 3, 12)
PATIENT = Patient("Müller Søren", "004711", birth_date=BORN)
SCORED = Scoring((Stage.W, *[Stage.N2] * 5), (Status.SCORED,) * 6, scorer="ab", completed=frozenset({Pass.STAGES}))
SIGNED = replace(SCORED, signature=Signature("ab", dt.datetime(2024, 3, 15, 9, tzinfo=dt.UTC)))


@pytest.mark.parametrize(
    "other",
    [
        Patient(),
        *(Patient(name) for name in ("X", "Anonymous", "No Name", "N/A", "Female 33yr", "John Doe", "Subject 12")),
        *(Patient(name) for name in ("SOREN MUELLER", "Muller, S.", "Mr Soren Peter Muller", "Muller S ren", "SM")),
        *(Patient(identifier=code) for code in ("4711", "MRN-4711", "KPWTZBDH", "sub-07", "0000", "unknown")),
        *(Patient(birth_date=dt.date(*day)) for day in ((1900, 1, 1), (1899, 12, 30), (1960, 1, 1), (1960, 12, 3))),
        Patient("Berg Søren", "4711", birth_date=BORN),
        Patient("Müller Søren", "2024-118", birth_date=BORN),
    ],
    ids=str,
)
def test_what_is_anonymised_or_spelled_otherwise_is_no_conflict(other):
    assert match_patients(PATIENT, other) is match_patients(other, PATIENT) is not Match.DIFFERENT


@pytest.mark.parametrize(
    "other",
    [
        Patient("Jones Mary"),
        Patient(identifier="4712"),
        Patient("4712"),
        Patient(birth_date=dt.date(1971, 5, 6)),
        Patient("Müller Anna", "4712", birth_date=BORN),
        Patient("Müller Søren", birth_date=dt.date(1990, 7, 2)),
        Patient("Jones Mary", "4711"),
    ],
    ids=str,
)
def test_real_identifiers_that_differ_are_a_conflict(other):
    assert match_patients(PATIENT, other) is match_patients(other, PATIENT) is Match.DIFFERENT


@pytest.mark.parametrize(
    ("date", "time", "patient", "expected"),
    [
        ((2024, 3, 15), (0, 10), Patient(), None),
        ((1985, 1, 1), (22, 0), Patient(), None),
        ((2023, 7, 9), (22, 30, 17), Patient(), None),
        ((2023, 7, 9), (22, 41), Patient(), FileConflict.NIGHT),
        ((2023, 7, 9), (22, 30, 17), PATIENT, FileConflict.NIGHT),
    ],
)
def test_another_date_is_another_night_unless_it_was_anonymised(date, time, patient, expected):
    night = Scoring(start=Start(START.date(), dt.time(22, 30, 17)), patient=PATIENT)
    assert conflict_between(night, Scoring(start=Start(dt.date(*date), dt.time(*time)), patient=patient)) is expected


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """Smith's recording, and under its name the signed scorings of Smith and of Jones."""
    monkeypatch.setattr(cohorts, "_runner", lambda *_: in_this_process)
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("Smith", "Jones")):
        for folder in (name, f"scored{seed}"):
            (tmp_path / folder).mkdir()
        patient = {"name": name, "code": f"P{seed + 1}"}
        path = write_edf(tmp_path / name / "n.edf", noise_signals(seed=seed), patient=patient, annotations=[])
        write_scoring(SIGNED, tmp_path / f"scored{seed}/n.edf", open_recording(path))
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "report Smith/n.edf --scoring scored1/n.edf -o out.json",
        "export scored1/n.edf --recording Smith/n.edf -o out.edf",
        "export scored1/n.edf --recording Smith/n.edf --embed -o out.edf",
        "detect Smith/n.edf --scoring scored1/n.edf -o out.edf",
        "eyes Smith/n.edf --scoring scored1/n.edf -o out.csv",
        "report Smith --scoring scored1 --format json -o many",
        "detect Smith --scoring scored1 -o many",
        "agree --scorer scored0 --scorer scored1 -o out.json",
    ],
)
def test_another_patients_scoring_is_refused_unless_overruled(run, lab, command):
    status, _, error = run(*command.split())
    assert status == 1 and "another patient" in error and "--same-patient" in error and "Jones" not in error
    assert not list(lab.glob("out.*"))
    assert run(*command.split(), "--same-patient")[0] == 0
    written = [path.read_bytes() for path in (*lab.glob("out.*"), *lab.glob("many/n_*"))]
    assert len(written) == 1 and b"Jones" not in written[0]
    assert command.startswith("eyes") or b"another patient" in written[0]


@pytest.mark.parametrize("ending", ["edf", "csv", "annot", "xml", "tsv"])
def test_an_overruled_scoring_stays_unsigned_and_says_so_through_an_export(run, lab, ending):
    run("export", "scored1/n.edf", "--recording", "Smith/n.edf", "--same-patient", "-o", f"out.{ending}")
    assert run("report", "Smith/n.edf", "--scoring", f"out.{ending}", "-o", "report.json")[0] == 0
    fields = json.loads((lab / "report.json").read_text())
    assert (fields["signed_by"], fields["stages_complete"]) == (None, False)
    assert "another patient" in fields["notices"]


def test_training_leaves_out_a_night_with_another_patients_scoring(lab):
    (lab / "scored1/n.edf").rename(lab / "Smith/n_ab.edf")
    nights, (notice,) = scored_nights(lab / "Smith", ReadOptions(), SILENT)
    assert not nights and "another patient" in notice
    assert len(scored_nights(lab / "Smith", ReadOptions(same_patient=True), SILENT)[0]) == 1


def test_public_scorings_belong_to_their_own_headers(shared):
    scorings = [read_edf(path) for path in sorted(shared.glob("formats/public/sleep-edf/*-Hypnogram.edf"))]
    assert conflict_between(scorings[0], scorings[1]) is FileConflict.NIGHT
    for scoring in scorings:
        assert conflict_between(read_scoring(scoring.path), scoring) is None


def score(scorer, *stages):
    with open_review("Smith/n.edf", scorer) as review:
        for epoch, stage in enumerate(stages):
            review.set_stage(epoch, stage)


@pytest.mark.parametrize("ending", ["edf", "csv", "annot", "xml", "tsv"])
def test_an_export_replaces_only_its_own_earlier_state(run, lab, ending):
    def export(scorer):
        return run("export", "Smith/n.edf", "--scorer", scorer, "-o", f"out.{ending}")

    score("ab", "W", "W")
    score("cd", "R", "R")
    assert export("ab")[0] == 0
    before = {path: path.read_bytes() for path in lab.glob("out.*")}
    assert "holds a person's scoring" in export("cd")[2]
    assert before == {path: path.read_bytes() for path in lab.glob("out.*")}
    score("ab", "N1", "N2")
    assert export("ab")[0] == 0 and read_scoring(f"out.{ending}").stages[:2] == ("N1", "N2")


@pytest.mark.parametrize("command", ["export", "export --embed", "stage"])
def test_the_same_scorers_work_on_another_patient_is_not_replaced(run, lab, command):
    score("ab", *SCORED.stages)
    assert "holds a person's scoring" in run(*command.split(), "Smith/n.edf", "-o", "scored1/n.edf")[2]


def test_the_json_file_of_another_scorers_table_is_not_replaced(run, lab):
    write_scoring(SCORED, "out.tsv")
    (lab / "out.tsv").rename("moved.tsv")
    score("cd", "R")
    assert "out.json holds a person's scoring" in run("export", "Smith/n.edf", "-o", "out.tsv")[2]


@pytest.mark.parametrize("name", ["Smith 12.03.60.txt", "Smith and son"])
@pytest.mark.parametrize("as_suggestions", [True, False])
def test_the_name_of_an_imported_file_is_no_model(lab, name, as_suggestions):
    automatic = Scoring(SCORED.stages, (Status.SUGGESTED,) * 6)
    with open_review("Smith/n.edf", "ab") as review:
        review.apply(import_scoring(review, automatic, name, as_suggestions=as_suggestions))
        # This is all that 0.1.0 stored, too.
        assert review.manual.entries.imported == structs.replace(review.manual.entries.imported, source=name, model="")
        assert review.scoring().model == "an imported scoring"


def test_a_file_name_that_an_earlier_export_gives_as_its_model_goes_no_further(run, lab):
    write_scoring(replace(SCORED, model="Jones 12.03.60.txt"), "earlier.csv")
    assert run("export", "earlier.csv", "-o", "out.annot")[0] == 0
    assert b"Jones" not in (lab / "out.annot").read_bytes()
