import sys

import hl7
import pytest

from sleepviewer import open_review
from sleepviewer.core import Stage
from sleepviewer.review import edits
from sleepviewer.review.settings import Settings, save_settings
from sleepviewer.simulation.night import write_simulated_night


@pytest.fixture
def outbox(tmp_path):
    folder = tmp_path / "outbox"
    folder.mkdir()
    save_settings(Settings(outbox_folder=str(folder), outbox_endings=(".hl7", ".fhir.json")))
    return folder


def signed_night(folder, identifier, physician):
    path = folder / "Smith.edf"
    write_simulated_night(path, hours=0.05)
    path.chmod(0o600)
    with open_review(path, "ab") as review:
        review.apply(edits.decide(review, 0, Stage.N2))
        review.set_details(name="Smith", identifier=identifier)
        review.sign()
        if physician:
            review.countersign(physician, "Normal.")
    return path


def test_a_correction_lies_beside_the_first_result_under_a_name_that_tells_nothing(run, tmp_path, outbox):
    outbox.chmod(0o750)
    path = signed_night(tmp_path, "ID-7", "Dr Read")
    assert run("send", path)[0] == 0
    with open_review(path, "ab") as review:
        review.amend("wrong ID")
        review.set_details(identifier="ID-8")
        review.sign()
        review.countersign("Dr Read", "Normal.")
    assert run("send", path)[0] == 0
    files = list(outbox.iterdir())
    assert len(files) == 4 and not [file for file in files if "Smith" in file.name or "ID-" in file.name]
    assert sys.platform == "win32" or {file.stat().st_mode & 0o777 for file in files} == {0o640}
    messages = [hl7.parse(file.read_bytes()) for file in sorted(outbox.glob("*.hl7"))]
    assert [(each["OBR.F25"], each["PID.F3"]) for each in messages] == [("F", "ID-7"), ("C", "ID-8")]
    assert messages[0]["OBR.F3"] == messages[1]["OBR.F3"]


@pytest.mark.parametrize(
    ("identifier", "physician", "cause"),
    [("", "Dr Read", "patient ID"), ("Unknown", "Dr Read", "patient ID"), ("7", "", "countersigned")],
)
def test_what_a_record_cannot_file_is_not_sent(run, tmp_path, outbox, identifier, physician, cause):
    status, _, error = run("send", signed_night(tmp_path, identifier, physician))
    assert status == 1 and cause in error and not list(outbox.iterdir())


def test_a_study_whose_patient_was_corrected_after_signing_is_not_sent(run, tmp_path, outbox):
    path = signed_night(tmp_path, "7", "Dr Read")
    with open_review(path, "cd") as other:
        other.set_details(identifier="8")
    status, _, error = run("send", path)
    assert status == 1 and "wrong patient" in error and not list(outbox.iterdir())
    assert run("report", path, "-o", tmp_path / "r.hl7")[0] == 0
    assert b"Details were corrected in another review" in (tmp_path / "r.hl7").read_bytes()
