"""The reader against the shared sample files: generated quirks, and real files from other programs."""

import json

import numpy as np
import pyedflib
import pytest

from sleepviewer import open_recording
from sleepviewer.core import FormatError
from sleepviewer.formats.recordings import ScoringNotRecording

CAUSES = ("not EDF", "empty", "incomplete", "no data", "rates")


@pytest.fixture
def quirks(shared):
    folder = shared / "formats" / "quirks"
    return {folder / name: expected for name, expected in json.loads((folder / "expected.json").read_bytes()).items()}


def test_info_describes_every_quirk_as_expected(quirks, run):
    for path, expected in quirks.items():
        status, output, error = run("info", path, "--json")
        if expected["outcome"] == "refuse":
            (cause,) = (words for words in CAUSES if words in expected["cause"])
            assert (status, error.count("\n")) == (1, 1) and cause in error, path.name
            continue
        found = json.loads(output)
        for key in ("start_date", "start_time", "duration_s", "gaps", "annotations"):
            assert found[key] == expected[key], (path.name, key)
        assert [(one["label"], one["rate_hz"]) for one in found["channels"]] == [
            (one["label"], one["rate_hz"]) for one in expected["channels"]
        ], path.name
        assert bool(found["notices"]) == bool(expected["notice"]), (path.name, found["notices"])


def test_every_quirk_reads_as_its_sine(quirks):
    for path, expected in quirks.items():
        if expected["outcome"] == "refuse" or not expected["channels"]:
            continue
        recording = open_recording(path)
        for position, channel in enumerate(expected["channels"]):
            samples = recording.read(position, 0, recording.duration_s)
            times_s = np.arange(len(samples)) / channel["rate_hz"]
            amplitude = channel["amplitude_uv"] or channel["amplitude"] or np.nan
            sine = amplitude * np.sin(2 * np.pi * channel["sine_hz"] * times_s)
            for onset_s, duration_s in expected["gaps"]:
                sine[(times_s >= onset_s) & (times_s < onset_s + duration_s)] = np.nan
            np.testing.assert_allclose(samples, sine, atol=0.6, err_msg=path.name)


def test_public_files_open_and_agree_with_pyedflib(shared):
    compared = 0
    for path in [*shared.glob("formats/public/*/*.?df"), *shared.glob("recordings/*.edf")]:
        try:
            recording = open_recording(path)
        except FormatError as error:
            assert isinstance(error, ScoringNotRecording) or (path.parent.name == "edfize" and "no data" in str(error))
            continue
        try:
            peer = pyedflib.EdfReader(str(path))
        except OSError:
            continue
        with peer:
            for position, channel in enumerate(recording.channels):
                samples = recording.read(position, 0, recording.duration_s) / channel.gain
                np.testing.assert_allclose(samples, peer.readSignal(position), atol=1e-6, err_msg=path.name)
        compared += 1
    assert compared >= 12


def test_malformed_annotations_leave_the_signals_and_a_notice(shared):
    recording = open_recording(shared / "recordings" / "ten-channels.edf")
    assert (len(recording.channels), recording.duration_s) == (10, 1501)
    assert "Malformed annotations" in recording.notices[0]
