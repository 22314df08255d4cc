import datetime as dt
from pathlib import Path

import pytest

import sleepviewer
from sleepviewer.core.date_digits import compact_date
from tests.studies import signed_study, small_study


@pytest.mark.parametrize("ending", [".xml", ".edf", ".hl7", ".fhir.json"])
def test_a_night_dated_as_an_empty_date_of_windows_is_read_and_written(tmp_path, run, qapp, ending):
    night = small_study(tmp_path / "night.edf")
    content = night.read_bytes().replace(b"14-MAR-2024", b"30-DEC-1899", 1).replace(b"14.03.24", b"30.12.99", 1)
    night.write_bytes(content)
    recording = sleepviewer.open_recording(signed_study(night))
    assert recording.start.date == dt.date(1899, 12, 30) and "differ" not in "".join(recording.notices)
    output = tmp_path / f"scored{ending}"
    assert run("export" if ending in (".xml", ".edf") else "report", night, "-o", output)[::2] == (0, "")
    assert ending != ".xml" or "30.12.99 22.30.00" in output.read_text("utf-8")


def test_a_year_has_four_digits():
    assert compact_date(dt.date(970, 5, 6)) == "09700506"


def test_no_code_asks_strftime_for_a_short_year():
    sources = Path(sleepviewer.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if "%y" in path.read_text("utf-8")] == []
