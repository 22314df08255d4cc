import datetime as dt
from pathlib import Path

import pytest

from sleepviewer.core import Patient
from sleepviewer.training.lab.people import person_numbers

BORN = dt.date(1970, 1, 2)


@pytest.mark.parametrize(
    ("patients", "people"),
    [
        ([Patient(identifier="P-1"), Patient(identifier="P2"), Patient(identifier="p1")], [0, 1, 0]),
        ([Patient("A B", "1", birth_date=BORN), Patient("A B", "2"), Patient("a_b", "3", birth_date=BORN)], [0, 1, 0]),
        ([Patient("A", "1", birth_date=BORN), Patient("B", "2"), Patient("A", "2", birth_date=BORN)], [0, 0, 0]),
        ([Patient("Study", "1"), Patient("Study", "2"), Patient("Study", "3")], [0, 1, 2]),
        ([Patient("Anonymous", "0000"), Patient("Anonymous", "0000"), Patient("No Name", "X")], [0, 1, 2]),
    ],
)
def test_headers_tell_people_apart(patients, people):
    assert person_numbers([Path("a.edf"), Path("b.edf"), Path("c.edf")], patients) == people


@pytest.mark.parametrize(
    ("names", "people"),
    [
        ("p1_night1 p1_Night2 p2_night1", [0, 0, 2]),
        ("p1-n1 p2-n1 p1-n2", [0, 1, 0]),
        ("sub-1/ses-1/sub-1_ses-1_eeg sub-1/ses-2/sub-1_ses-2_eeg sub-2/ses-1/sub-2_ses-1_eeg", [0, 0, 2]),
        ("ab/night1 ab/night2 cd/night1", [0, 0, 2]),
        ("night1 night2 other", [0, 1, 2]),
        ("study_night1 study_night2 study_night3", [0, 1, 2]),
    ],
)
def test_file_names_stand_in_for_empty_headers(names, people):
    assert person_numbers([Path(f"{name}.edf") for name in names.split()], [Patient()] * 3) == people
