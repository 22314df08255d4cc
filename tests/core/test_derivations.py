import numpy as np
import pytest
from msgspec.structs import replace

from sleepviewer.core import Kind, SleepviewerError
from sleepviewer.core.derivations import derive, named_derivation, standard_derivations
from tests.recordings import memory_recording

POTENTIALS = {
    "F4": 1,
    "C4": 2,
    "O2": 4,
    "F3": 8,
    "C3": 16,
    "O1": 32,
    "E1": 64,
    "E2": 128,
    "M1": 300,
    "M2": 700,
    "Cz": 55,
}
AASM = ["F4-M1", "C4-M1", "O2-M1", "F3-M2", "C3-M2", "O1-M2", "E1-M2", "E2-M2"]


def voltage(label):
    plus, _, minus = label.replace("A", "M").partition("-")
    return POTENTIALS.get(plus, 0) - POTENTIALS.get(minus, 0)


def recording_of(labels):
    return memory_recording({label: (100, np.full(100, voltage(label))) for label in labels})


def montage(*labels):
    return [derivation.label for derivation in standard_derivations(recording_of(labels).channels)]


@pytest.mark.parametrize(
    "labels",
    [
        AASM[::-1],
        ["A1", "A2", *(label[:2] for label in AASM)],
        ["M1-Cz", "M2-Cz", *(f"{label[:2]}-Cz" for label in AASM)],
        [f"{label[3:]}-{label[:2]}" for label in AASM],
        ["M1", "M2", *AASM, *(label[:2] for label in AASM)],
    ],
    ids=["as stored", "single electrodes", "common reference", "reversed", "both"],
)
def test_every_way_of_storing_gives_the_aasm_montage(labels):
    recording = recording_of(labels)
    derivations = standard_derivations(recording.channels)
    assert [one.label for one in derivations] == AASM
    assert [recording.read_derivation(one)[0] for one in derivations] == [voltage(label) for label in AASM]
    assert [one.kind for one in derivations] == [Kind.EEG] * 6 + [Kind.EOG] * 2
    assert [one.label for one in derivations if one.backup] == AASM[3:6]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["F4-C4", "C4-A1"], ["F4-M1", "C4-M1", "F4-C4"]),
        (["C4", "Pz", "A2"], ["C4-M2", "Pz-M2"]),
        (["E2-M1", "E1-M2", "C3-M1", "C3-M2"], ["C3-M2", "E1-M2", "E2-M1"]),
        (["X1", "SpO2", "C3 Imp", "M1", "Pz-Oz", "EEG Fpz-Cz", "EEG"], ["Pz-Oz", "Fpz-Cz", "EEG", "SpO2", "X1"]),
        (["C4-M1", "C4-A1"], ["C4-M1", "C4-M1 (2)"]),
        (["Chin1", "Chin2", "ChinZ"], ["Chin1-ChinZ", "Chin2-ChinZ"]),
        (["Chin1", "Chin2", "Chin1-Chin2"], ["Chin1-Chin2"]),
        (["LLeg1", "LLeg2", "RLEG+", "RLEG-", "ECG L", "ECG R"], ["ECGL-ECGR", "LegL1-LegL2", "LegR1-LegR2"]),
        (["Leg 1", "Leg 2", "Leg L", "Leg R"], ["Leg 1", "Leg 2", "Leg L", "Leg R"]),
    ],
)
def test_other_montages(labels, expected):
    assert montage(*labels) == expected


def test_a_backup_needs_its_recommended_derivation():
    assert not standard_derivations(recording_of(["C3-M2"]).channels)[0].backup


@pytest.mark.parametrize("change", [{"rate_hz": 200}, {"unit": ""}, {"usable": False}])
def test_an_unfit_mastoid_is_not_subtracted(change):
    central, mastoid = recording_of(["C4", "M1"]).channels
    assert [one.label for one in standard_derivations([central, replace(mastoid, **change)])] == ["C4"]


def test_deriving_against_the_mean_of_channels():
    recording = recording_of(["C4", "M1", "M2"])
    derivation = derive(recording.channels, 0, [1, 2])
    assert (derivation.label, recording.read_derivation(derivation)[0]) == ("C4-(M1+M2)", 2 - 500)
    with pytest.raises(SleepviewerError, match="200 Hz"):
        derive([recording.channels[0], replace(recording.channels[1], rate_hz=200)], 0, [1])


def test_naming_a_derivation():
    recording = recording_of(["C4", "A1", "Cz", "M2-C3"])
    for name, expected in {"c4-a1": "C4-M1", "C4": "C4", "C4-Cz": "C4-Cz", "M2-C3": "C3-M2"}.items():
        assert recording.read_derivation(named_derivation(recording.channels, name))[0] == voltage(expected)
    with pytest.raises(SleepviewerError, match=r"no channel 'F4'; choose from C4-M1"):
        named_derivation(recording.channels, "F4")
