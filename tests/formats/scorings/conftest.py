import datetime as dt
from pathlib import Path

import edfio
import numpy as np
import pytest

from sleepviewer.core import Patient, Recording, Start
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.reading import ReadOptions, read_scoring

DATE, TIME = dt.date(2024, 3, 14), dt.time(22, 30)


@pytest.fixture
def night():
    """Make a recording without signals or a file, which is all that alignment needs."""

    def night(date=DATE, time=TIME, duration_s=180, patient=None):
        return Recording(Path("night.edf"), (), duration_s, Start(date, time), patient or Patient(), "", None)

    return night


@pytest.fixture
def read(tmp_path):
    def read(text, recording=None, name="scoring.txt", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_scoring(tmp_path / name, recording, ReadOptions(**options))

    return read


@pytest.fixture
def write_edf(tmp_path):
    """Write a recording of three minutes with another library, or a scoring where there are to be no `signals`."""

    def write_edf(name="night.edf", annotations=(), signals=True, time=TIME, code="X"):
        samples = np.random.default_rng(0).normal(0, 20, 18_000)
        edfio.Edf(
            [edfio.EdfSignal(samples, 100, label="EEG C4-M1", physical_dimension="uV")] if signals else [],
            patient=edfio.Patient(code=code),
            recording=edfio.Recording(startdate=DATE),
            starttime=time,
            annotations=[edfio.EdfAnnotation(*annotation) for annotation in annotations],
        ).write(tmp_path / name)
        return open_recording(tmp_path / name) if signals else tmp_path / name

    return write_edf
