import json
import pickle
import subprocess
import sys

import pytest

from sleepviewer import open_recording
from sleepviewer.core import FormatError, Kind
from sleepviewer.formats.channel_corrections import correct_channels
from sleepviewer.formats.recordings import ScoringNotRecording, find_recordings
from tests.edf_bytes import edf_bytes, signal, stamps


def write(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)


def scoring(**fields):
    return edf_bytes([], notes=[stamps([0], {0: b"+0\x1530\x14Sleep stage W\x14\0"})], record_s=0, **fields)


def test_finding_leaves_out_scorings_parts_and_hidden_files(tmp_path):
    night = edf_bytes()
    write(tmp_path, {"b.EDF": night, "a.rec": night, ".a.part.edf": night, "a_ab.edf": scoring(), "notes.txt": b""})
    write(tmp_path, {"c.vhdr": b"", "c.eeg": b"", "damaged.edf": b"?"})
    assert [path.name for path in find_recordings(tmp_path)] == ["a.rec", "b.EDF", "c.vhdr", "damaged.edf"]


@pytest.mark.parametrize(
    ("name", "recordings", "offered"),
    [
        ("night12_ab.edf", ["night1.edf", "night12.edf"], "night12.edf"),
        ("SC4001EC-Hypnogram.edf", ["SC4001E0-PSG.edf", "SC4002E0-PSG.edf"], "SC4001E0-PSG.edf"),
        ("hypnogram.edf", ["psg.edf"], "psg.edf"),
        ("hypnogram.edf", ["one.edf", "two.edf"], None),
    ],
)
def test_a_scoring_offers_its_recording(tmp_path, name, recordings, offered):
    write(tmp_path, {name: scoring()} | dict.fromkeys(recordings, edf_bytes()))
    with pytest.raises(ScoringNotRecording, match="is a scoring") as raised:
        open_recording(tmp_path / name)
    assert pickle.loads(pickle.dumps(raised.value)).recording == (offered and tmp_path / offered)


def test_another_patients_recording_is_not_offered(tmp_path):
    write(tmp_path, {"hypnogram.edf": scoring(patient="P1 X X X"), "psg.edf": edf_bytes(patient="P2 X X X")})
    with pytest.raises(ScoringNotRecording) as raised:
        open_recording(tmp_path / "hypnogram.edf")
    assert raised.value.recording is None


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"<html>", "web page"), (b"\x1f\x8b", "unpack"), (b"text", "not EDF")]
)
def test_what_is_no_recording_is_refused_with_the_cause(tmp_path, content, cause):
    write(tmp_path, {"night.edf": content})
    with pytest.raises(FormatError, match=cause):
        open_recording(tmp_path / "night.edf")


def test_a_folder_or_a_missing_file_is_refused(tmp_path):
    with pytest.raises(FormatError, match="folder"):
        open_recording(tmp_path)
    with pytest.raises(FormatError, match=r"No such file|not find|not found"):
        open_recording(tmp_path / "missing.edf")


def test_opening_imports_nothing_heavy(tmp_path):
    write(tmp_path, {"night.edf": edf_bytes()})
    script = "import sys, sleepviewer; sleepviewer.open_recording(sys.argv[1]).notices; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, tmp_path / "night.edf"], text=True).split()
    assert not {"scipy", "mne", "edfio", "pyedflib", "charset_normalizer"} & set(modules)


def test_corrections_add_up_and_hold_for_files_with_the_same_channels(tmp_path):
    signals = [signal("X1"), signal("C4-M1", unit="")]
    write(tmp_path, {"a.edf": edf_bytes(signals), "b.edf": edf_bytes(signals, 9), "c.edf": edf_bytes(signals[:1])})
    corrected = correct_channels(open_recording(tmp_path / "a.edf"), {1: (Kind.EEG, "millivolt")})
    correct_channels(pickle.loads(pickle.dumps(corrected)), {0: (Kind.ECG, "uV")})
    later = open_recording(tmp_path / "b.edf")
    assert [(channel.kind, channel.unit) for channel in later.channels] == [(Kind.ECG, "uV"), (Kind.EEG, "mV")]
    assert later.read(1, 0, 1)[0] == 1_000_000
    assert later.notices == ('The kind or unit of "X1", "C4-M1" is as it was corrected on this computer.',)
    assert open_recording(tmp_path / "c.edf").channels[0].kind == Kind.UNKNOWN


def test_damaged_corrections_are_noticed_and_do_not_block_the_night(tmp_path, user_folder):
    write(tmp_path, {"a.edf": edf_bytes()})
    correct_channels(open_recording(tmp_path / "a.edf"), {0: (Kind.ECG, "uV")})
    next(user_folder.rglob("*.json")).write_text("{")
    recording = open_recording(tmp_path / "a.edf")
    assert recording.channels[0].kind == Kind.EEG and "cannot be read" in recording.notices[0]


def test_info_describes_a_recording(tmp_path, run):
    notes = [stamps(range(90), {0: b"+3\x14Two\nlines\x1b\x14"})]
    write(tmp_path, {"a.edf": edf_bytes([signal(unit="")], notes=notes, patient="P1 F X Test_Patient")})
    status, output, _ = run("info", tmp_path / "a.edf")
    assert status == 0
    for words in ("Test Patient, P1", "0:01:30, 3 whole epochs", "10 Hz  unknown", "Two lines\n", "Notice: No known"):
        assert words in output


def test_info_describes_a_scoring_and_where_it_starts(tmp_path, run):
    write(tmp_path, {"a.edf": edf_bytes(), "a_ab.edf": scoring(time="22.30.45")})
    found = json.loads(run("info", tmp_path / "a_ab.edf", "--json")[1])
    assert (found["duration_s"], found["channels"], found["annotations"]) == (None, [], [[0, 30, "Sleep stage W"]])
    assert found["notices"] == ["The scoring starts 45 s into the recording a.edf."]
