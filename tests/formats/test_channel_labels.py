import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.channel_labels import judged
from sleepviewer.core import Channel, Kind
from sleepviewer.core.derivations import standard_derivations
from sleepviewer.formats.channels.labels import recognised


def channels(*labels, unit="uV"):
    return recognised([Channel(label, 100, unit, Kind.UNKNOWN) for label in labels])


@pytest.mark.parametrize(
    ("kind", "electrode", "reference", "labels"),
    [
        (Kind.EEG, "C3", "M2", ["EEG C3-A2", "c3_a2", "C3A2", "C3 : M2", "EEG1(C3/A2)"]),
        (Kind.EEG, "O1", "M2", ["01-A2"]),
        (Kind.EEG, "Fp1", "", ["FP1", "EEG Fp1-REF", "Fp1."]),
        (Kind.EEG, "C4", "Linked", ["C4-LE", "C4:A1+A2", "C4-(M1+M2)/2"]),
        (Kind.EEG, "M1", "C4", ["A1:C4"]),
        (Kind.EEG_REF, "M2", "Cz", ["EEG A2-Cz"]),
        (Kind.EOG, "E1", "M2", ["LOC-A2", "EOGl:M2", "EEG E1-M2", "EOG gauche-A2"]),
        (Kind.EOG, "E2", "", ["EOG(R)", "Auge rechts", "REOG", "EOG dx"]),
        (Kind.EOG, "E1", "E2", ["EOG L-R", "LOC-ROC"]),
        (Kind.EMG_CHIN, "Chin1", "Chin2", ["EEG Chin1-Chin2", "Kinn1:Kinn2"]),
        (Kind.EMG_LEG, "LegL", "", ["Jambe gauche", "Bein li", "EMG LAT", "Leg/L"]),
        (Kind.EMG_LEG, "LegR2", "", ["RAT-L", "RAT2"]),
        (Kind.EEG, "C3", "E1", ["C3_LOC"]),
        (Kind.TEMPERATURE, "", "", ["Body Temp"]),
        (Kind.PLETH, "", "", ["SpO2 Wave"]),
        (Kind.OTHER, "", "", ["O2 flow", "SpO2 Delta"]),
        (Kind.STATUS, "", "", ["C3 Impédance", "EOG-L_Off", "SpO2 quality"]),
        (Kind.EFFORT_THORAX, "", "", ["EEG Chest", "Tórax", "Brust", "Thorx"]),
        (Kind.FLOW_PRESSURE, "", "", ["Pression nasale", "Nasal_EG", "Cánula"]),
    ],
)
def test_spellings(kind, electrode, reference, labels):
    for label in labels:
        (channel,) = channels(label)
        assert (channel.kind, channel.electrode, channel.reference) == (kind, electrode, reference), label


@pytest.mark.parametrize(
    "label",
    [
        "O2 Sat",
        "CO2",
        "pO2",
        "02",
        "P1",
        "T2",
        "C3 delta",
        "EEG Spare",
        "EEG 23",
        "EEG X1",
        "EEG EKG",
        "DX1-DX2",
        "A3",
        "",
    ],
)
def test_lookalikes_are_never_staged(label):
    assert channels(label)[0].kind not in (Kind.EEG, Kind.EOG)


def test_a_unit_can_overrule_the_label():
    kinds = [channels(label, unit=unit)[0].kind for label, unit in [("C3", "kOhm"), ("O2", "%"), ("Flow", "cmH2O")]]
    assert kinds == [Kind.STATUS, Kind.SPO2, Kind.FLOW_PRESSURE]


def test_the_other_labels_of_a_file_settle_a_doubtful_one():
    assert channels("P1", "Pz")[0].kind == Kind.EEG
    assert [channels("1", *others, unit="V")[0].kind for others in ([], ["1-F"])] == [Kind.UNKNOWN, Kind.EMG_CHIN]
    cap = channels(*(f"E{number}" for number in range(1, 65)))
    assert {(channel.kind, channel.electrode) for channel in cap} == {(Kind.EEG, "")}


@given(st.lists(st.text(max_size=16) | st.text("EGOCAM12LR-+ ", max_size=8), max_size=6))
def test_any_labels_give_a_montage_with_unique_names(labels):
    names = [derivation.label for derivation in standard_derivations(channels(*labels))]
    assert all(names) and len(set(names)) == len(names)


def test_labels_of_public_data_sets(shared):
    rows = judged(shared / "formats" / "channel-labels.tsv")
    wrong = [found for _, true, found in rows if found != true]
    assert len(wrong) < 0.02 * len(rows) and not {Kind.EEG, Kind.EOG} & set(wrong)


@pytest.mark.parametrize(
    ("others", "kind"), [([], Kind.EMG_CHIN), (["Chin"], Kind.EMG_LEG), (["Chin", "Leg/L"], Kind.EMG_CHIN)]
)
def test_emg_with_a_side_is_a_leg_where_only_the_chin_is_named(others, kind):
    assert [channel.kind for channel in channels("EMG-L", "R EMG", *others)[:2]] == [kind, kind]
