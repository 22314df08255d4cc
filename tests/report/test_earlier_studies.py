import datetime as dt
import shutil

import pytest

from sleepviewer import open_review
from sleepviewer.formats.recordings import open_recording
from sleepviewer.review.listing import scanning
from sleepviewer.review.listing.earlier import earlier_studies
from sleepviewer.review.listing.scanning import list_studies
from sleepviewer.review.listing.studies_folder import studies_folder
from sleepviewer.review.review import Review
from tests.recordings import set_header
from tests.studies import signed_study, small_study


def found(path, **options):
    with Review(open_recording(path), "cd", **options) as review:
        return [(study.date.year, study.values["ahi"]) for study in earlier_studies(review.scoring(), path)]


def section(run, path):
    assert run("report", path, "-o", path.with_suffix(".html"))[0] == 0
    return path.with_suffix(".html").read_text().partition("Earlier studies")[2].partition("as signed.")[0]


def test_only_the_patients_own_earlier_signed_studies_are_found(tmp_path, monkeypatch):
    born = dt.date(1970, 5, 6)
    first = signed_study(tmp_path / "first.edf", 5, year=2019, seed=1)
    signed_study(tmp_path / "typed.edf", 2, {"identifier": "P1"}, year=2020, seed=2, code="X")
    signed_study(tmp_path / "corrected.edf", 1, {"identifier": "P5"}, year=2021, seed=3)
    signed_study(tmp_path / "namesake.edf", year=2021, seed=4, code="P2")
    signed_study(tmp_path / "relative.edf", year=2022, seed=5, birthdate=born.replace(year=1999))
    small_study(tmp_path / "unsigned.edf", year=2023, seed=6)
    signed_study(tmp_path / "later.edf", year=2025, seed=7)
    (tmp_path / "copies").mkdir()
    for path in tmp_path.glob(f"{first.name}*"):
        shutil.copy(path, tmp_path / "copies")
    night = small_study(tmp_path / "night.edf", birthdate=born)
    opened = []
    monkeypatch.setattr(scanning, "open_recording", lambda path: opened.append(path.name) or open_recording(path))
    assert found(night) == [(2019, 30), (2020, 12)] and "namesake.edf" not in opened
    assert not found(night, blind=True)


def test_a_signed_report_keeps_the_studies_that_it_was_signed_with(tmp_path, run):
    first = signed_study(tmp_path / "first.edf", 5, year=2019, seed=1)
    night = signed_study(tmp_path / "night.edf")
    signed = section(run, night)
    assert "2019-03-14" in signed and "30.0" in signed and "6.0" in signed and not section(run, first)
    signed_study(tmp_path / "second.edf", year=2020, seed=2)
    first.unlink()
    assert section(run, night) == signed
    for name in ("scoring.edf", "report.json"):
        assert run("report" if "json" in name else "export", night, "-o", tmp_path / name)[0] == 0
        assert b"2019-03" not in (tmp_path / name).read_bytes()
    with open_review(night, "ab") as review:
        review.amend("Another study has turned up")
    assert "2020-03-14" in section(run, night) and "2019" not in section(run, night)


def test_the_last_worklist_says_where_the_labs_studies_are(tmp_path, tmp_path_factory, needs_links):
    signed_study(tmp_path / "Archive" / "Bed 1" / "first.edf", year=2019, seed=1)
    night = small_study(tmp_path / "Incoming" / "night.edf")
    assert not found(night)
    list_studies(tmp_path)
    assert found(night) == [(2019, 6)]
    elsewhere = small_study(tmp_path_factory.mktemp("disk") / "linked.edf", seed=2)
    (tmp_path / "Second disk").symlink_to(elsewhere.parent)
    assert found(tmp_path / "Second disk" / "linked.edf") == [(2019, 6)]


@pytest.mark.parametrize(
    ("place", "above", "depth"),
    [("Lab/2024/03/P1 Demo", "Lab", 4), ("Lab/night", "Lab", 2), ("Lab/P12", "Lab/P12", 1), ("Lab", "Lab", 1)],
)
def test_without_a_worklist_the_search_begins_above_folders_of_dates_and_patients(tmp_path, place, above, depth):
    assert studies_folder(tmp_path / place / "night.edf", "P1")[:2] == (tmp_path.resolve() / above, depth)


def test_a_header_that_is_corrected_to_another_patient_takes_no_earlier_study_along(run, tmp_path):
    signed_study(tmp_path / "first.edf", 5, year=2019, seed=1)
    night = signed_study(tmp_path / "night.edf")
    set_header(night, patient="P1 X X Demo_Patient")
    assert "2019" in section(run, night)
    set_header(night, patient="P2 X X Somebody_Else")
    assert not section(run, night)


def test_a_resumed_cohort_redoes_an_unsigned_report_when_an_earlier_study_is_signed(tmp_path, tmp_path_factory, run):
    night, reports = signed_study(tmp_path / "night.edf"), tmp_path_factory.mktemp("reports")
    with open_review(night, "ab") as review:
        review.amend("Not done yet")

    def written():
        assert run("report", tmp_path, "-o", reports, "--format", "html", "--workers", "1")[0] == 0
        return (reports / "night_report.html").read_text()

    assert "2019-03-14" not in written()
    signed_study(tmp_path / "first.edf", 5, year=2019, seed=1)
    assert "2019-03-14" in written()
