"""Names that a code page lacks, that are not UTF-8, or that Windows keeps for itself."""

import datetime as dt
import io
import json
import sys

import numpy as np
import pytest

from sleepviewer import open_recording, open_review
from sleepviewer.cli import main
from sleepviewer.core.files import is_device_name
from sleepviewer.core.json_bytes import exported_json, read_stored_json, stored_json
from sleepviewer.formats.scorings.writing import FORMATS
from sleepviewer.report.formats import NIGHT_FORMATS
from sleepviewer.review.copies import usual_places
from sleepviewer.review.rounds.drawing import draw_round
from sleepviewer.review.settings import Settings, load_settings, save_settings
from tests.gui.technician import Technician
from tests.recordings import START, noise_signals, write_edf
from tests.rounds import do_round, lab_folder
from tests.studies import signed_study, small_study

NOT_UTF8 = "caf\udce9"  # é in Latin-1, as an old share names it


@pytest.fixture
def folder(tmp_path):
    try:
        (tmp_path / NOT_UTF8).mkdir()
    except OSError:
        pytest.skip("this file system, like Wine's, holds only names that are Unicode")
    return tmp_path / NOT_UTF8


def printed(monkeypatch, encoding, *arguments):
    """Return the status of a command, and the bytes that a file in that encoding receives."""
    redirected = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", redirected)
        patch.setattr(sys, "stderr", redirected)
        return main(list(map(str, arguments))), redirected.buffer.getvalue()


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    night = signed_study(tmp_path / "Łukasz.edf")
    for arguments in (["info", night], ["export", night, "-o", tmp_path / "Łukasz.csv"], ["list", tmp_path]):
        status, output = printed(monkeypatch, "cp1252", *arguments)
        assert status == 0 and "Łukasz" in output.decode()
    status, output = printed(monkeypatch, "cp1252", "info", tmp_path / "Żaneta.edf")
    assert status == 1 and "Żaneta" in output.decode()


@pytest.mark.filterwarnings("error::UserWarning")
def test_an_edf_scoring_is_exported_to_a_folder_outside_the_code_page(tmp_path, run):
    night = signed_study(tmp_path / "Łódź 睡眠" / "Łukasz.edf")
    assert run("export", night, "-o", night.with_name("Łukasz scored.edf"))[::2] == (0, "")
    assert run("export", night.with_name("Łukasz scored.edf"), "-o", tmp_path / "stages.txt")[0] == 0
    assert (tmp_path / "stages.txt").read_text().split() == ["N2"] * 20


def test_an_encoding_that_the_user_chose_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    status, output = printed(monkeypatch, "cp1252", "info", small_study(tmp_path / "Łé.edf"))
    assert status == 0 and b"?\xe9.edf" in output


def test_json_gives_a_name_back_exactly_or_as_valid_text():
    value = {f"{NOT_UTF8}.edf": {7: (dt.date(2024, 3, 14), b"\xff", "\ud83d \N{REPLACEMENT CHARACTER}")}}
    assert read_stored_json(stored_json(value), dict[str, dict[int, tuple[dt.date, bytes, str]]]) == value
    assert json.loads(exported_json([NOT_UTF8, np.float32(2), float("nan")], float)) == ["caf?", 2, None]


def test_a_signed_night_whose_name_is_not_utf8_gives_every_output(folder, run, qapp):
    night = signed_study(folder / f"{NOT_UTF8}.edf", code="X", name="X")
    with open_review(night, "ab") as review:
        assert review.signed
    for command, endings in (("report", NIGHT_FORMATS), ("export", FORMATS)):
        for ending in endings:
            status, output, error = run(command, night, "-o", folder / f"{NOT_UTF8}_{command}{ending}")
            assert (status, error) == (0, "") and f"caf?_{command}" in output
    assert "caf?.edf" in (folder / f"{NOT_UTF8}_report.html").read_text("utf-8")
    assert json.loads((folder / f"{NOT_UTF8}_report.json").read_bytes())["ahi"] == 6
    assert "caf?.edf" in run("info", night)[1]
    assert [folder / study["file"] for study in json.loads(run("list", folder, "--json")[1])] == [night]
    assert run("deidentify", folder, "-o", folder.parent / "coded")[0] == 0


def test_the_window_opens_such_a_night_and_its_worklist(folder, qtbot, monkeypatch):
    night = small_study(folder / f"{NOT_UTF8}.edf")
    save_settings(Settings(scorer="ab", stage_on_opening=False, detect_after_staging=False))
    technician = Technician(qtbot, monkeypatch, night, {})
    technician.press("2")
    technician.open(folder)
    technician.leave()
    assert load_settings().recent_files[-1] == str(night)
    with open_review(night, "ab") as review:
        assert review.scoring().stages[0] == "N2"


def test_a_cohort_of_such_names_is_summarised_and_not_done_twice(folder, run):
    signed_study(folder / f"{NOT_UTF8}.edf")
    arguments = ("report", folder, "-o", folder.parent / "out", "--format", "json")
    assert run(*arguments)[::2] == (0, "")
    assert "caf?.edf" in (folder.parent / "out" / "summary.csv").read_text("utf-8")
    status, output, _ = run(*arguments)
    assert status == 0 and "Wrote" not in output


def test_joins_rounds_and_settings_find_such_files_again(folder, run):
    starts = [START, START + dt.timedelta(minutes=3)]
    parts = [
        write_edf(folder / f"{NOT_UTF8}{seed}.edf", noise_signals(seed=seed), start=start, patient={"code": "P1"})
        for seed, start in enumerate(starts)
    ]
    assert run("join", *parts)[::2] == (0, "")
    assert open_recording(folder / f"{NOT_UTF8}0.joined.json").duration_s == 360

    lab_folder(folder / "lab" / NOT_UTF8)
    drawn = draw_round(folder / "lab", "ref")
    do_round(drawn.path, "ref")
    assert run("reliability", drawn.path, "--as", "ref", "-o", folder / "round.json")[::2] == (0, "")

    save_settings(Settings(recent_files=(str(parts[0]),)))
    assert load_settings().recent_files == (str(parts[0]),)


def test_no_file_is_named_like_a_device_of_windows(tmp_path):
    assert all(map(is_device_name, ["con.review.json", "AUX", "Com1.round.json"])) and not is_device_name("conny.json")
    places = usual_places(open_recording(small_study(tmp_path / "night.edf")), "Con")
    drawn = draw_round(lab_folder(tmp_path / "lab"), "ref", name="aux")
    assert not any(is_device_name(path.name) for path in (*places.paths, drawn.path))
