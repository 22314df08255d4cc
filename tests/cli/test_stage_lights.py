import csv

from tests.recordings import write_edf


def test_only_the_time_between_the_recordings_lights_is_staged(run, tmp_path):
    night = write_edf(tmp_path / "night.edf", annotations=[(30, None, "Lights off"), (150, None, "Lights on")])
    output = tmp_path / "stages.csv"
    assert run("stage", night, "-o", output)[0] == 0
    with output.open() as file:
        assert [bool(row["stage"]) for row in csv.DictReader(file)] == [False, True, True, True, True, False]
