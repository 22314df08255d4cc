import datetime as dt
import os
import pickle

import mne
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from sleepviewer import open_recording
from sleepviewer.core import FormatError, Kind, Start

LABELS = ["C4-M1", "LOC", "SpO2"]
VALUES = np.array([np.arange(1000) / 10, -np.arange(1000) / 10, np.full(1000, 97)], np.float32)


def brainvision(folder):
    channels = "\n".join(f"Ch{n}={label},,1,{'%' if label == 'SpO2' else 'µV'}" for n, label in enumerate(LABELS, 1))
    (folder / "night.vhdr").write_text(
        "Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nCodepage=UTF-8\nDataFile=night.eeg\n"
        "MarkerFile=night.vmrk\nDataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels=3\n"
        f"SamplingInterval=10000\n[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n[Channel Infos]\n{channels}\n",
        encoding="utf-8",
    )
    (folder / "night.vmrk").write_text(
        "Brain Vision Data Exchange Marker File, Version 1.0\n[Common Infos]\nDataFile=night.eeg\n[Marker Infos]\n"
        "Mk1=New Segment,,1,1,0,20240314223000000000\nMk2=Comment,Lights off,201,1,0\n"
    )
    VALUES.T.tofile(folder / "night.eeg")
    return folder / "night.vhdr"


def eeglab(folder):
    fields = {"nbchan": 3, "pnts": 1000, "trials": 1, "srate": 100.0, "xmin": 0.0, "data": VALUES}
    labels = np.array([(label,) for label in LABELS], [("labels", object)])
    events = np.array([("Lights off", 201.0), ("boundary", 501.0)], [("type", object), ("latency", object)])
    savemat(folder / "night.set", fields | {"chanlocs": labels, "event": events})
    return folder / "night.set"


def fif(folder):
    info = mne.create_info(LABELS, 100, "eeg")
    info.set_meas_date(dt.datetime(2024, 3, 14, 22, 29, 50, tzinfo=dt.UTC))
    info["subject_info"] = {"his_id": "P1", "first_name": "Test", "last_name": "Patient"}
    raw = mne.io.RawArray(VALUES * [[1e-6], [1e-6], [1]], info, first_samp=1000, verbose="error")
    raw.set_annotations(mne.Annotations([2], [0], ["Lights off"])).save(folder / "night.fif", verbose="error")
    return folder / "night.fif"


@pytest.mark.parametrize("write", [brainvision, eeglab, fif])
def test_a_window_of_each_format(tmp_path, write):
    recording = pickle.loads(pickle.dumps(open_recording(write(tmp_path))))
    assert [channel.kind for channel in recording.channels] == [Kind.EEG, Kind.EOG, Kind.SPO2]
    assert recording.duration_s == 10
    assert recording.start == (Start() if write is eeglab else Start(dt.date(2024, 3, 14), dt.time(22, 30)))
    assert [onset_s for onset_s, _, text in recording.annotations if "Lights off" in text] == [2]
    assert bool(recording.notices) == (write is eeglab)
    for position, values in enumerate(VALUES):
        assert_allclose(recording.read(position, 9, 11), np.r_[values[900:], np.full(100, np.nan)], atol=1e-4)


def test_the_data_file_opens_its_header_and_is_watched(tmp_path):
    header = brainvision(tmp_path)
    recording = open_recording(tmp_path / "night.eeg")
    assert recording.path == header
    os.truncate(tmp_path / "night.eeg", 120)
    with pytest.raises(FormatError, match="cut short"):
        recording.read(0, 0, 5)


@pytest.mark.parametrize("name", ["a.fif", "a.vhdr", "a.set"])
def test_a_damaged_file_is_refused_in_one_line(tmp_path, run, name):
    (tmp_path / name).write_bytes(bytes(range(256)) * 4)
    status, _, error = run("info", tmp_path / name)
    assert (status, error.count("\n")) == (1, 1) and f"Cannot open {name}" in error
