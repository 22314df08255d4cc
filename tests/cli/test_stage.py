import csv

from sleepviewer.formats.recordings import open_recording
from tests.recordings import write_edf


def test_only_the_time_between_the_recordings_lights_is_staged(run, tmp_path):
    night = write_edf(tmp_path / "night.edf", annotations=[(30, None, "Lights off"), (150, None, "Lights on")])
    output = tmp_path / "stages.csv"
    assert run("stage", night, "-o", output)[0] == 0
    with output.open() as file:
        assert [bool(row["stage"]) for row in csv.DictReader(file)] == [False, True, True, True, True, False]


def test_a_format_without_room_for_the_review_status_gets_a_notice(run, tmp_path):
    status, output, _ = run("stage", write_edf(tmp_path / "night.edf"), "-o", tmp_path / "x.txt")
    assert status == 0 and "x_unreviewed-6-of-6" in output


def test_what_is_wrong_with_the_recording_is_said(run, tmp_path):
    night = write_edf(tmp_path / "night.edf")
    night.write_bytes(night.read_bytes()[:-1000])
    notices = open_recording(night).notices
    assert notices and notices[0] in run("stage", night, "-o", tmp_path / "x.csv")[1]
