import datetime as dt
import os
import pickle
import shutil
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sleepviewer import open_recording
from sleepviewer.core import FormatError, Patient, Start
from sleepviewer.formats.edf.reader import read_edf
from sleepviewer.formats.edf.records import Records
from sleepviewer.formats.recordings import find_recordings
from tests.edf_bytes import edf_bytes, signal, stamps

DATE, TIME = dt.date(2024, 3, 14), dt.time(22, 30)


@pytest.fixture
def opened(tmp_path):
    def opened(*arguments, name="night.edf", **options):
        (tmp_path / name).write_bytes(edf_bytes(*arguments, **options))
        return open_recording(tmp_path / name)

    return opened


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    pauses=st.lists(st.sampled_from([0, 0, 0, 1, 7]), min_size=1, max_size=12),
    samples=st.lists(st.integers(1, 9), min_size=1, max_size=3),
    window=st.tuples(st.integers(-30, 200), st.integers(0, 200)),
    bdf=st.booleans(),
)
def test_any_window_holds_the_samples_of_its_times(opened, pauses, samples, window, bdf):
    onsets = np.arange(len(pauses)) + np.cumsum(pauses) - pauses[0]
    signals = [signal(samples=count) for count in samples]
    recording = opened(signals, notes=[stamps(onsets)], reserved="EDF+D", bdf=bdf, first_value=-1500)
    assert recording.duration_s == onsets[-1] + 1
    first, count = window
    for position, rate in enumerate(samples):
        places = (onsets[:, None] * rate + np.arange(rate)).ravel()
        values = dict(zip(places, range(1000 * position - 1500, 9000), strict=False))
        expected = [values.get(sample, np.nan) for sample in range(first, first + count)]
        assert_array_equal(recording.read(position, first / rate, (first + count) / rate), expected)


@pytest.mark.parametrize("other_samples", [4000, 20_000], ids=["in blocks", "skipping"])
def test_one_channel_of_a_long_file_is_read_without_holding_the_file(opened, other_samples):
    records = 10_000_000 // other_samples
    recording = opened([signal(samples=3), signal("Sound", other_samples)], records)
    tracemalloc.start()
    samples = recording.read(0, 1 / 3, records)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(samples, np.arange(1, 3 * records))
    assert peak < 2_000_000


def test_opening_a_long_file_visits_few_records(opened, monkeypatch):
    visits = []
    picked = Records.picked
    monkeypatch.setattr(Records, "picked", lambda *arguments: visits.append(1) or picked(*arguments))
    monkeypatch.delattr(Records, "columns")
    onsets = [record + 600 * (record >= 5000) for record in range(20_000)]
    assert opened(notes=[stamps(onsets)], reserved="EDF+D").gaps == ((5000, 600),)
    assert len(visits) < 20


@pytest.mark.parametrize(
    ("onsets", "reserved", "gaps", "notice"),
    [
        ([0, 1.002, 1.999, 3.001], "EDF+D", (), ""),
        ([0, 1.01, 2, 2.99], "EDF+D", (), ""),
        ([0, 1, 2.5, 3.5], "EDF+D", ((2, 0.5),), "a gap of 0.5 s"),
        ([0, "", "", 10, 11], "EDF+D", ((3, 7),), "a gap"),
        ([0, 1, 0, 1], "EDF+D", (), "backwards"),
        ([*range(20), *range(50, 70)], "EDF+C", ((20, 30),), "a gap"),
        ([0] * 40, "EDF+C", (), "irregular"),
        (range(0, 400, 10), "EDF+C", (), "irregular"),
    ],
)
def test_time_stamps_place_the_records(opened, onsets, reserved, gaps, notice):
    recording = opened(notes=[stamps(onsets)], reserved=reserved)
    assert (recording.gaps, recording.duration_s) == (gaps, len(onsets) + sum(length for _, length in gaps))
    assert notice in recording.notices[0] if notice else not recording.notices


def test_a_late_first_record_moves_the_start_past_midnight_and_the_onsets_back(opened):
    recording = opened(notes=[stamps([90.5, 91.5], {0: b"+91\x14Note\x14\0"})], time="23.59.00")
    assert recording.start == Start(dt.date(2024, 3, 15), dt.time(0, 0, 30, 500_000))
    assert recording.annotations == ((0.5, None, "Note"),)


@pytest.mark.parametrize(
    ("fields", "start", "noticed"),
    [
        ({"date": "14-03-24", "time": "22 30 00"}, Start(DATE, TIME), False),
        ({"date": " 4. 3.84", "time": "2:3:4"}, Start(dt.date(2084, 3, 4), dt.time(2, 3, 4)), False),
        ({"date": "14.03.yy", "recording": "Startdate 14-MAR-2090"}, Start(dt.date(2090, 3, 14), TIME), False),
        ({"recording": "Startdate 14-MÄR-2024 X X X"}, Start(DATE, TIME), False),
        ({"recording": "Startdate X X X X"}, Start(None, TIME), False),
        ({"date": "31.02.24"}, Start(None, TIME), True),
        ({"date": "13.03.24", "time": "24.00.00"}, Start(DATE, dt.time()), True),
        ({"date": "13.03.24", "time": "23.59.60"}, Start(DATE, dt.time()), True),
        ({"time": "26.00.99"}, Start(DATE, None), True),
        ({"date": "", "time": ""}, Start(), True),
    ],
)
def test_odd_dates_and_times(opened, fields, start, noticed):
    recording = opened(**fields)
    assert (recording.start, bool(recording.notices)) == (start, noticed)


@pytest.mark.parametrize(
    ("line", "patient"),
    [
        ("P1 F 02-MAY-1951 Test_Patient", Patient("Test Patient", "P1", "F", dt.date(1951, 5, 2))),
        ("X X X X", Patient()),
        ("M X X", Patient()),
        ("Test Patient, born in 1951", Patient("Test Patient, born in 1951")),
    ],
)
def test_patient_field(opened, line, patient):
    assert opened(patient=line).patient == Patient(
        patient.name, patient.identifier, patient.sex, patient.birth_date, line
    )


@pytest.mark.parametrize(
    ("unit", "gain"),
    [
        *((unit, 1) for unit in ("UV", "uv", "microV", "[µV]", "мкВ", b"\xb5v", b"\xa6\xccV", b"\xe6V", "ÂµV", "?V")),
        *((unit, 1e3) for unit in ("mv", "MV", "mVolt", b"mV\0junk")),
        *((unit, 1e6) for unit in ("v", "Volts")),
    ],
)
def test_any_spelling_of_a_voltage_reads_as_microvolts(opened, unit, gain):
    recording = opened([signal(unit=unit)])
    assert (recording.read(0, 0, 1)[2], recording.notices) == (2 * gain, ())


@pytest.mark.parametrize("unit", ["", "a.u.", "V/s", "div", "uV/mm"])
def test_an_unknown_unit_is_never_taken_for_a_voltage(opened, unit):
    recording = opened([signal(unit=unit)])
    assert not recording.channels[0].is_voltage and "No known unit" in recording.notices[0]


@pytest.mark.parametrize("fields", [{"physical_min": 32767}, {"digital_max": -32768}, {"physical_max": "nan"}])
def test_an_empty_range_disables_only_its_channel(opened, fields):
    recording = opened([signal(**fields), signal("ECG")])
    assert np.isnan(recording.read(0, 0, 4)).all() and recording.read(1, 0, 1)[0] == 1000
    assert "no usable scale" in recording.notices[0]


@pytest.mark.parametrize(
    "fields", [{"record_count": 2}, {"record_count": 0}, {"record_count": ""}, {"header_bytes": 9}]
)
def test_sizes_that_disagree_with_the_file_give_way_to_it(opened, fields):
    recording = opened(**fields)
    assert_array_equal(recording.read(0, 0, recording.duration_s), np.arange(40))
    assert len(recording.notices) == 1


def test_a_padded_header_is_skipped(tmp_path):
    content = edf_bytes(header_bytes=1024)
    (tmp_path / "padded.edf").write_bytes(content[:512] + bytes(512) + content[512:])
    assert_array_equal(open_recording(tmp_path / "padded.edf").read(0, 0, 4), np.arange(40))


@pytest.mark.parametrize(("name", "bdf"), [("a.edf", True), ("a.bdf", False), ("a.fif", False), ("a", True)])
def test_content_outranks_the_ending(opened, name, bdf):
    assert_array_equal(opened(name=name, bdf=bdf).read(0, 0, 4), np.arange(40))


def test_bdf_whose_first_byte_was_spoilt(opened):
    assert_array_equal(opened(bdf=True, version="?BIOSEMI").read(0, 0, 4), np.arange(40))


def test_a_range_of_all_sixteen_bits_from_zero_is_unsigned(opened):
    ranges = {"physical_min": 0, "physical_max": 65535, "digital_min": 0, "digital_max": 65535}
    assert_array_equal(opened([signal(**ranges)], first_value=32750).read(0, 0, 4), 32750 + np.arange(40))


def test_a_header_that_an_accent_pushed_along_is_refused(tmp_path):
    (tmp_path / "night.edf").write_bytes(edf_bytes(patient="Muller").replace(b"Muller", "Müller".encode()))
    with pytest.raises(FormatError, match="1 byte too long"):
        open_recording(tmp_path / "night.edf")


def test_a_scoring_that_carries_a_hypnogram_is_not_listed_as_a_recording(opened, tmp_path):
    opened([signal("Hypnogram", 1)], notes=[stamps([0, 30])], record_s=30, name="night_scoring.edf")
    oximetry = opened([signal("SpO2", 1)], notes=[stamps([0, 4])], record_s=4)
    assert find_recordings(tmp_path) == [oximetry.path]


def test_a_rate_is_exact_whatever_the_record_duration(opened):
    assert opened([signal(samples=7)], record_s="0,07").channels[0].rate_hz == 100


def test_annotations_of_every_shape_are_kept_and_the_malformed_counted(opened):
    first = [b"+0\x14\x14Begins\x14\0", b"+1\x14\x14+1.5\x152\x14No NUL\x14", b"+2\x14\x14\0junk\0+3\x14\0+2,5\x14Cut"]
    second = [b"+0.5\x150\x14One\x14Two\x14\0", b"", b""]
    recording = opened(notes=[first, second])
    assert recording.annotations == (
        (0, None, "Begins"),
        (0.5, 0, "One"),
        (0.5, 0, "Two"),
        (1.5, 2, "No NUL"),
        (2.5, None, "Cut"),
    )
    assert recording.notices == ("Malformed annotations, without a valid time or a text, were left out: 2.",)


def test_a_scoring_may_carry_a_signal_of_single_values(tmp_path):
    notes = [stamps([0, 30], {0: b"+0\x1530\x14Sleep stage W\x14\0"})]
    (tmp_path / "scoring.edf").write_bytes(edf_bytes([signal("Hypnogram", 1)], notes=notes, record_s=0))
    scoring = read_edf(tmp_path / "scoring.edf")
    assert (scoring.channels, scoring.annotations) == ((), ((0, 30, "Sleep stage W"),))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"signal_count": "many"}, "number of signals"),
        ({"signal_count": 9999}, "incomplete"),
        ({"record_s": "1e308"}, "the limit is 14"),
        ({"record_s": -1}, "rates cannot be known"),
        ({"record_s": "1e-30"}, "rates cannot be known"),
        ({"notes": [stamps([0, 10**9])], "reserved": "EDF+D"}, "the limit is 14"),
    ],
)
def test_refusals_name_the_file_and_the_cause(opened, options, cause):
    with pytest.raises(FormatError, match=rf"night\.edf: .*{cause}"):
        opened(**options)


def test_the_fingerprint_follows_the_night_and_not_its_name(opened, tmp_path):
    fingerprint = opened().fingerprint
    assert opened(name="copy.rec", patient="P1 F X Corrected_Name").fingerprint == fingerprint
    others = [opened(first_value=1), opened(record_s=2), opened(records=5), opened(date="15.03.24")]
    assert fingerprint not in [other.fingerprint for other in others]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda path: os.truncate(path, 540), "cut short"),
        (lambda path: path.write_bytes(edf_bytes(first_value=7)), "replaced"),
        (lambda path: path.unlink(), "no longer be read"),
    ],
)
def test_a_file_that_changes_while_open_is_refused_until_it_is_back(opened, tmp_path, change, cause):
    recording = opened()
    recording.read(0, 0, 4)
    shutil.copy(recording.path, tmp_path / "backup")
    change(recording.path)
    with pytest.raises(FormatError, match=cause):
        recording.read(0, 0, 4)
    shutil.copy(tmp_path / "backup", recording.path)
    assert_array_equal(recording.read(0, 0, 4), np.arange(40))


def test_a_recording_pickles_and_serves_several_threads(opened):
    recording = opened([signal(samples=1), signal("Sound", 4000)], notes=[stamps(range(1500), {9: b"+1\x14Note\x14"})])
    recording.read(1, 0, 30)
    pickled = pickle.dumps(recording)
    assert len(pickled) < 10_000
    recording = pickle.loads(pickled)
    starts = np.random.default_rng(0).integers(0, 1400, 200)
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(lambda start: recording.read(0, start, start + 100), starts))
    assert_array_equal(pages, starts[:, None] + np.arange(100))
    assert recording.annotations == ((1, None, "Note"),)
