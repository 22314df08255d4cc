import datetime as dt
import json
import os
import pickle
import random
import shutil
import stat

import numpy as np
import pytest

from sleepviewer import open_recording, open_review
from sleepviewer.core import Event, EventType, FormatError, Gap, SleepviewerError, Status
from sleepviewer.formats.joining.finding import further_parts
from sleepviewer.formats.joining.writer import PatientUnproven, write_join
from sleepviewer.formats.recordings import find_recordings
from sleepviewer.formats.scorings.finding import scorings_beside
from sleepviewer.formats.scorings.reading import embedded_scoring, read_scoring
from sleepviewer.formats.scorings.writing import write_scoring
from sleepviewer.review.listing.scanning import list_studies
from sleepviewer.review.manual import Edit
from tests.edf_bytes import edf_bytes, signal
from tests.formats.test_oximeter import write_table
from tests.recordings import START, noise_signals, set_header, sine, write_edf

ANN, BOB = {"name": "Ann_Lee", "code": "P1"}, {"name": "Bob_Ray", "code": "P2"}


def write_part(path, onset_s=0, signals=None, patient=ANN, annotations=None):
    signals = signals or noise_signals(180, seed=sum(path.name.encode()))
    start = START + dt.timedelta(seconds=onset_s)
    return write_edf(path, signals, start=start, patient=patient, annotations=annotations)


def proposed(path):
    return [part.name for part in further_parts(open_recording(path))]


@pytest.fixture
def parts(tmp_path):
    (tmp_path / "lab").mkdir()
    second = write_part(tmp_path / "lab" / "b.edf", 240, annotations=[(10, 12, "Hypopnea")])
    return [write_part(tmp_path / "lab" / "a.edf"), second]


def test_consecutive_parts_lie_at_their_times_with_a_gap_between(parts):
    night = pickle.loads(pickle.dumps(write_join(parts[::-1])))
    first, second = (open_recording(path).read(1, 0, 180) for path in parts)
    assert (night.path.name, night.duration_s, night.gaps) == ("a.joined.json", 420, (Gap(180, 60),))
    np.testing.assert_array_equal(night.read(1, 0, 420), np.concatenate([first, np.full(6000, np.nan), second]))
    assert night.annotations == ((250, 12, "Hypopnea"),)
    assert night.to_mne().n_times == 42000


def test_a_channel_goes_on_at_another_rate_and_unit(tmp_path):
    first = write_part(tmp_path / "a.edf", 0, {"EEG C4-M1": (200, sine(2, 50, 200, 60))})
    second = write_part(tmp_path / "b.edf", 60, {"EEG C4-M1": (128, sine(2, 0.05, 128, 60), "mV")})
    night = write_join([first, second])
    assert [channel.rate_hz for channel in night.channels] == [200]
    np.testing.assert_allclose(night.read(0, 0, 119), sine(2, 50, 200, 119), atol=0.2)
    np.testing.assert_array_equal(night.read(0, 70.3, 120), night.read(0, 0, 120)[14060:])


def test_a_file_for_each_channel_is_one_night_even_without_a_patient(tmp_path):
    for subject in ("s01", "s02"):
        eeg = noise_signals(labels=["EEG C4-M1"], seed=int(subject[1:]))
        write_part(tmp_path / f"{subject}_C4-M1.edf", 0, eeg, None, [(5, None, "Lights off")])
        spo2 = {"SpO2": (1, np.arange(180) % 3 + 94, "%")}
        write_part(tmp_path / f"{subject}_SpO2.edf", 0, spo2, None, [(5, None, "Lights off")])
    assert proposed(tmp_path / "s01_SpO2.edf") == ["s01_C4-M1.edf", "s01_SpO2.edf"]
    night = write_join(sorted(tmp_path.glob("s01*")))
    assert ([channel.rate_hz for channel in night.channels], len(night.annotations)) == ([100, 1], 1)
    with pytest.raises(PatientUnproven):
        write_join(
            [tmp_path / "s02_C4-M1.edf", write_part(tmp_path / "s03_Flow.edf", 0, noise_signals(labels=["Flow"]), None)]
        )


def write_cpap_session(folder, clock, machine="1001"):
    header = {"recording": f"Startdate 14-MAR-2024 X X X SRN={machine} MID=36", "date": "14.03.24", "time": clock}
    stem = f"20240314_{clock.replace('.', '')}"
    kinds = {"BRP": signal("Flow.40ms", 1500), "PLD": signal("Leak.2s", 30), "SAD": signal("SpO2.1s", 60)}
    for number, (kind, channel) in enumerate(kinds.items()):
        patient = f"X X X X {number}A{clock[:2]} 3C4{number}"
        content = edf_bytes([channel, signal("Crc16", 1)], 5, record_s="60", patient=patient, **header)
        (folder / f"{stem}_{kind}.edf").write_bytes(content)
    notes = [b"+0\x14\x14\0+100\x1512\x14Obstructive Apnea\x14\0"]
    events = edf_bytes([signal("Crc16", 1)], 1, [notes], record_s="0", patient="X X X X 1A2B 3C4D", **header)
    (folder / f"{stem}_EVE.edf").write_bytes(events)


def test_a_cpap_machines_sessions_are_one_night_with_its_events(tmp_path, run):
    for clock, machine in (("22.00.00", "1001"), ("23.00.00", "1001"), ("22.06.00", "2002")):
        write_cpap_session(tmp_path, clock, machine)
    assert run("join", tmp_path / "20240314_230000_BRP.edf", "-o", tmp_path / "night.joined.json")[0] == 0
    night = pickle.loads(pickle.dumps(open_recording(tmp_path / "night.joined.json")))
    assert [(each.label, each.rate_hz) for each in night.channels] == [
        ("Flow.40ms", 25),
        ("Leak.2s", 0.5),
        ("SpO2.1s", 1),
    ]
    assert night.gaps == (Gap(300, 3300),)
    apneas = [event.onset_s for event in embedded_scoring(night).events if event.type is EventType.OBSTRUCTIVE_APNEA]
    assert apneas == [88, 3688]
    assert run("report", night.path, "-o", tmp_path / "report.json")[0] == 0
    assert run("export", night.path, "--embed", "-o", tmp_path / "copy.edf")[0] == 0
    assert open_recording(tmp_path / "copy.edf").gaps == night.gaps


def test_a_session_without_its_events_is_no_time_without_apneas(tmp_path, run):
    for clock in ("22.00.00", "23.00.00"):
        write_cpap_session(tmp_path, clock)

    def report():
        night = write_join(sorted(tmp_path.glob("*.edf")))
        assert run("report", night.path, "-o", tmp_path / "report.json")[0] == 0
        night.path.unlink()
        return json.loads((tmp_path / "report.json").read_text())

    whole = report()
    (tmp_path / "20240314_230000_EVE.edf").unlink()
    figures = report()
    assert figures["monitoring_min"] == pytest.approx(whole["monitoring_min"] / 2, rel=0.01)
    assert figures["rei"] == pytest.approx(whole["rei"], rel=0.01) and "EVE" not in whole["notices"]
    assert "No EVE file holds the events of 20240314_230000_BRP.edf" in figures["notices"]


def write_changing_night(folder, day, second_start):
    """The first part lasts from 02:58 to 03:01 in autumn, and from 01:56 to 01:59 in spring."""
    starts = [dt.time(2, 58) if day.month > 6 else dt.time(1, 56), second_start]
    return [
        write_part(folder / f"{name}.edf", (dt.datetime.combine(day, start) - START).total_seconds())
        for name, start in zip("ab", starts, strict=True)
    ]


@pytest.mark.parametrize(
    ("day", "second_start", "answer", "pause_s", "words"),
    [
        (dt.date(2024, 3, 31), dt.time(3, 1), "", 120, "taken to have gone forward"),
        (dt.date(2024, 3, 31), dt.time(3, 1), "no", 3720, None),
        (dt.date(2024, 3, 31), dt.time(3, 59), "", 7200, "may have gone forward"),
        (dt.date(2024, 3, 31), dt.time(3, 59), "yes", 3600, "taken to have gone forward"),
        (dt.date(2024, 3, 24), dt.time(3, 1), "", 3720, None),
        (dt.date(2024, 10, 27), dt.time(2, 59), "", 3480, "taken to have gone back"),
        (dt.date(2024, 10, 27), dt.time(3, 11), "", 600, "may have gone back"),
    ],
)
def test_a_clock_change_between_parts_is_settled_or_told(tmp_path, day, second_start, answer, pause_s, words):
    paths = write_changing_night(tmp_path, day, second_start)
    write_join(paths, clock_change=answer)
    night = write_join(paths)
    assert night.gaps == (Gap(180, pause_s),)
    assert [words in notice for notice in night.notices if "clock" in notice] == ([True] if words else [])


def test_work_is_not_carried_to_files_that_have_moved_by_an_hour(tmp_path, run):
    paths = write_changing_night(tmp_path, dt.date(2024, 3, 31), dt.time(3, 1))
    with open_review(write_join(paths).path, scorer="ab") as review:
        review.set_stage(11, "N2")
    status, *printed = run("join", *paths, "--clock-change", "no")
    assert status == 0 and "lie at other times" in "".join(printed)


def test_an_oximeter_that_starts_a_new_file_goes_on(tmp_path):
    write_table(tmp_path / "ring_20240314223000.csv", begin=START)
    write_table(tmp_path / "ring_20240314223510.csv", begin=START + dt.timedelta(seconds=310))
    write_table(tmp_path / "ring_20240315223000.csv", begin=START + dt.timedelta(days=1))
    assert proposed(tmp_path / "ring_20240314223000.csv") == ["ring_20240314223000.csv", "ring_20240314223510.csv"]


@pytest.mark.parametrize(
    ("onset_s", "patient", "cause"),
    [
        (200, BOB, "another patient"),
        (0, ANN, "two beds"),
        (60, None, "two beds"),
        (86_400, ANN, "another night"),
        (3 * 86_400, ANN, "another night"),
    ],
)
def test_what_is_not_one_night_is_neither_proposed_nor_joined_at_anyones_word(tmp_path, onset_s, patient, cause):
    paths = [write_part(tmp_path / "part1.edf"), write_part(tmp_path / "part2.edf", onset_s, patient=patient)]
    assert not proposed(paths[0])
    with pytest.raises(FormatError, match=cause):
        write_join(paths, same_patient=True)
    assert not list(tmp_path.glob("*.json"))


@pytest.mark.parametrize(
    ("names", "onset_s", "is_proposed"),
    [
        (("x_part1", "x_part2"), 1200, True),
        (("rec_001", "rec_002"), 190, True),
        (("rec_001", "rec_002"), 1200, False),
        (("bed1", "bed2"), 190, False),
        (("s1_part1", "s2_part2"), 1200, False),
        (("ann", "bob"), 190, False),
    ],
)
def test_files_without_a_patient_need_more_evidence(tmp_path, names, onset_s, is_proposed):
    paths = [
        write_part(tmp_path / f"{name}.edf", at_s, patient=None) for name, at_s in zip(names, (0, onset_s), strict=True)
    ]
    assert bool(proposed(paths[0])) == bool(proposed(paths[1])) == is_proposed
    if not is_proposed:
        with pytest.raises(PatientUnproven):
            write_join(paths)
        assert any("user's word" in notice for notice in write_join(paths, same_patient=True).notices)


def test_a_morning_nap_and_a_copy_are_not_proposed(tmp_path):
    night = write_part(tmp_path / "night.edf", 7 * 3600)
    write_part(tmp_path / "nap.edf", 9 * 3600)
    shutil.copy(night, tmp_path / "night_copy.edf")
    assert not proposed(night)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda path: path.unlink(), "b.edf is missing"),
        (lambda path: write_part(path, 240, noise_signals(seed=1)), "b.edf was changed or replaced"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "b.edf was changed or replaced"),
        (lambda path: set_header(path, patient="P2 X X Bob_Ray"), "another patient"),
        (lambda path: path.with_name("a.joined.json").write_text("{"), "damaged"),
    ],
)
def test_a_part_that_is_gone_or_changed_is_named(parts, change, cause):
    join = write_join(parts).path
    change(parts[1])
    with pytest.raises(FormatError, match=cause):
        open_recording(join)
    assert join in find_recordings(join.parent)


def test_a_joined_night_counts_once_and_keeps_its_review_when_it_moves_and_grows(parts, tmp_path, run):
    folder = parts[0].parent
    assert run("join", *parts, "-o", folder / "night.joined.json")[0] == 0
    with open_review(folder / "night.joined.json", "ab") as review:
        review.set_stage(9, "N2")
    folder = folder.rename(tmp_path / "moved")
    write_part(folder / "c.edf", 480)
    assert run("join", folder / "night.joined.json")[0] == 0
    assert [(each.file, each.detail) for each in list_studies(folder)] == [("night.joined.json", "ab: 1 of 22 epochs")]
    assert "only a part" in "".join(run("info", folder / "b.edf")[1:])
    assert run("report", folder, "-o", tmp_path / "reports")[0] == 0
    assert [path.name for path in (tmp_path / "reports").glob("*.pdf")] == ["night.joined_report.pdf"]
    assert run("deidentify", folder, "-o", tmp_path / "coded")[0] == 0
    (copy,) = map(open_recording, (tmp_path / "coded").iterdir())
    assert copy.gaps == (Gap(180, 60), Gap(420, 60))
    np.testing.assert_allclose(
        copy.read(0, 0, 660), open_recording(folder / "night.joined.json").read(0, 0, 660), atol=0.01
    )
    (folder / "night.joined.json").unlink()
    with open_review(folder / "a.edf", "ab") as review:
        assert not review.manual.decisions


def test_a_signed_joined_night_reports_as_signed(parts, tmp_path, run):
    join = write_join(parts).path
    with open_review(join, "ab") as review:
        for epoch in range(14):
            review.set_stage(epoch, "U" if epoch in (6, 7) else "N2")
        review.sign()
        assert review.scoring().signature.marks
    assert run("report", join, "-o", tmp_path / "report.json")[0] == 0
    assert json.loads((tmp_path / "report.json").read_text())["tst_min"] == 6
    assert list_studies(join.parent)[0].state == "scored"


@pytest.mark.parametrize(("onset_s", "status"), [(240, Status.SCORED), (250, Status.SUGGESTED)])
def test_work_on_a_part_is_carried_over_as_far_as_the_times_allow(tmp_path, run, onset_s, status):
    paths = [write_part(tmp_path / "a.edf"), write_part(tmp_path / "b.edf", onset_s)]
    with open_review(paths[1], "cd") as review:
        review.set_stage(1, "N3")
        review.apply(Edit("Added", added=frozenset({Event(40, 15, EventType.HYPOPNEA)})))
    for _ in range(2):
        assert "work of cd on b.edf was carried over" in "".join(run("join", *paths)[1:])
    with open_review(tmp_path / "a.joined.json", "cd") as review:
        assert (review.scoring().stages[9], review.scoring().statuses[9]) == ("N3", status)
        assert [event.onset_s for event in review.events] == [onset_s + 40]
    assert "cd, on b.edf alone: 1 of 6 epochs" in list_studies(tmp_path)[0].detail


@pytest.mark.parametrize("onset_s", [-300, 480])
def test_adding_a_file_keeps_the_work_and_brings_back_nothing_that_was_deleted(parts, run, onset_s):
    join = parts[0].with_name("a.joined.json")
    with open_review(parts[0], "ab") as review:
        review.apply(Edit("Added", added=frozenset({Event(40, 15, EventType.HYPOPNEA)})))
    assert run("join", *parts)[0] == 0
    with open_review(join, "ab") as review:
        review.set_stage(9, "N3")
        review.apply(Edit("Deleted", removed=frozenset(review.events)))
    assert run("join", join, write_part(join.with_name("c.edf"), onset_s))[0] == 0
    with open_review(join, "ab") as review:
        assert (list(review.manual.decisions), review.events) == ([19 if onset_s < 0 else 9], ())


def test_a_scoring_of_a_later_part_is_offered_only_where_it_tells_its_start(parts):
    for part in parts:
        with open_review(part, "ab") as review:
            review.set_stage(0, "N2")
            write_scoring(review.scoring(), part.with_name(f"{part.stem}_ab.edf"), review.recording)
        part.with_suffix(".txt").write_text("W\nN1\nN2\nN2\nN2\nN2\n")
    night = write_join(parts)
    assert sorted(path.name for path in scorings_beside(night)) == ["a.txt", "a_ab.edf", "b_ab.edf"]
    assert read_scoring(parts[1].with_name("b_ab.edf"), night).stages[8] == "N2"


def test_a_damaged_join_opens_or_is_refused_with_a_cause(parts):
    join, chance = write_join(parts).path, random.Random(0)
    whole = join.read_bytes()
    for _ in range(300):
        at = chance.randrange(len(whole))
        piece = chance.choice(
            [b"", b"../", b"\xff", b"\\u0000", b"[" * 5000, b"a" * 500, b"2", b"\\ud800", b".joined.json"]
        )
        join.write_bytes(whole[:at] + piece + whole[at + chance.randint(0, 5) :])
        assert join in find_recordings(join.parent)
        try:
            assert open_recording(join).duration_s == 420
        except FormatError as error:
            assert join.name in str(error)


@pytest.mark.skipif(os.name != "posix", reason="permissions are the folder's")
def test_nothing_is_more_readable_than_the_most_private_part(parts):
    join = write_join(parts).path
    parts[1].chmod(0o600)
    with open_review(join, "ab") as review:
        review.set_stage(0, "W")
    write_join(parts)
    assert {stat.S_IMODE(path.stat().st_mode) for path in join.parent.glob("a.joined.json*")} == {0o600}


def test_neither_a_part_nor_another_join_is_written_over(parts, run):
    join, before = write_join(parts).path, parts[1].read_bytes()
    assert "never written over" in run("export", join, "-o", parts[1])[2]
    assert parts[1].read_bytes() == before
    others = [write_part(join.with_name(name), at_s, patient=BOB) for name, at_s in (("c.edf", 0), ("d.edf", 200))]
    with pytest.raises(SleepviewerError, match="exists"):
        write_join(others, join)
    with pytest.raises(SleepviewerError, match="already joins"):
        write_join(parts, join.with_name("again.joined.json"))
