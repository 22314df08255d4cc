import datetime as dt
import json

import edfio
import numpy as np
import pytest

from sleepviewer import open_review
from sleepviewer.core import Start, Status
from sleepviewer.formats.scorings.writing import write_scoring
from tests.indices.nights import night, stages


def folder(path, files):
    path.mkdir()
    for name, text in files.items():
        (path / name).write_text("\n".join(stages(text)))
    return path


@pytest.fixture
def agree(run, tmp_path):
    def agree(*scorers, **others):
        options = [*(("--scorer", each) for each in scorers), *((f"--{name}", each) for name, each in others.items())]
        status, _, error = run("agree", *(word for option in options for word in option), "-o", tmp_path / "out.json")
        return error if status else json.loads((tmp_path / "out.json").read_text())

    return agree


def test_point_values_of_the_healthy_nights(agree, shared):
    scorers = sorted((shared / "five-scorers/dodh").iterdir())
    found = agree(*scorers[:3], auto=scorers[3], clinical=scorers[4])
    for comparison, figures in json.loads((shared / "five-scorers/expected-dodh.json").read_text()).items():
        for name, expected in figures.items():
            figure = found[comparison][name]
            assert figure["value"] == pytest.approx(expected["value"], abs=1e-6), (comparison, name)
            assert figure["low"] <= figure["median"] <= figure["high"]
    assert found["difference"]["opa"]["significant"] is True
    assert sum(share["value"] for share in found["majority"].values()) == pytest.approx(1)


def test_two_scorers_and_one_night_with_an_unmatched_file(agree, tmp_path):
    first = folder(tmp_path / "ab", {"Night1_ab.txt": "W W N2 N2", "night2.txt": "W"})
    found = agree(first, folder(tmp_path / "cd", {"night1-Hypnogram.txt": "W N2 N2 N2"}))
    assert set(found) == {"between_scorers", "majority", "study"}
    assert found["between_scorers"]["kappa"] == {"value": 0.5, "median": None, "low": None, "high": None}
    assert found["between_scorers"]["icc_tst_min"]["value"] is None
    assert found["study"]["unmatched"] == [str(first / "night2.txt")]
    assert "ab/night2.txt" in found["study"]["notices"][0]


def test_a_scorers_initials_do_not_keep_files_apart_but_a_nights_number_does(agree, tmp_path):
    def pair(first, second):
        return [
            folder(tmp_path / tag.upper()[::-1], {f"s1_{tag}.txt": "W", f"s2_{tag}.txt": "R"})
            for tag in (first, second)
        ]

    assert agree(*pair("ab", "Ann_Lee"))["study"]["nights"] == ["s1", "s2"]
    assert "no night has a file of the same name" in agree(*pair("night1", "night2"))


def test_scorings_are_aligned_by_their_starts_and_suggestions_are_not_a_scorers(agree, tmp_path):
    def scored(name, text, time, status=Status.SCORED):
        (tmp_path / name).mkdir()
        write_scoring(night(text, status=status, start=Start(dt.date(2025, 3, 1), time)), tmp_path / name / "n.edf")
        return tmp_path / name

    early, late = scored("a", "W W N1 N2 R", dt.time(23)), scored("b", "N1 N2 R", dt.time(23, 1))
    found = agree(early, late)
    assert found["between_scorers"]["opa"]["value"] == 1
    assert found["study"]["epochs"]["between_scorers"] == {"used": 3, "left_out": 2}
    automatic = scored("c", "W W N1 N2 N2", dt.time(23), Status.SUGGESTED)
    assert agree(early, auto=automatic)["auto_vs_scorers"]["opa"]["value"] == 0.8
    assert "--auto" in agree(early, automatic)


def test_one_folder_with_the_reviews_of_two_scorers(agree, tmp_path):
    (tmp_path / "lab").mkdir()
    eeg = edfio.EdfSignal(np.sin(np.arange(12_000.0)), 100, label="C4-M1", physical_dimension="uV")
    edfio.Edf([eeg]).write(tmp_path / "lab/night.edf")
    for scorer, text in (("ab", "W W N2 N2"), ("cd", "W N2 N2 N2")):
        review = open_review(tmp_path / "lab/night.edf", scorer=scorer)
        for epoch, stage in enumerate(stages(text)):
            review.set_stage(epoch, stage)
        review.close()
    found = agree(tmp_path / "lab")
    assert (found["study"]["scorers"], found["between_scorers"]["opa"]["value"]) == (["ab", "cd"], 0.75)


def test_the_study_tells_who_was_blind_and_who_was_not_independent(agree, tmp_path):
    scorings = {"ab": night("W N2", blind=True), "cd": night("W N2", status=Status.ACCEPTED, earlier_scorers=("ab",))}
    for name, scoring in scorings.items():
        (tmp_path / name).mkdir()
        write_scoring(scoring, tmp_path / name / "n.edf")
    study = agree(tmp_path / "ab", tmp_path / "cd")["study"]
    assert study["blind_nights"] == [1, 0]
    assert [notice.rpartition(" ")[2] for notice in study["notices"]] == ["1.", "2."]
    assert "not independent" in study["notices"][0]


def test_bad_folders_are_named(agree, tmp_path):
    good = folder(tmp_path / "good", {"n.txt": "W N2"})
    assert "not a folder" in agree(good, tmp_path / "absent")
    assert "holds no scorings" in agree(good, folder(tmp_path / "empty", {}))
    assert "named twice" in agree(good, good)
    assert "stage one night differently" in agree(good, folder(tmp_path / "two", {"n.txt": "W", "n.eannot": "R"}))


@pytest.mark.parametrize("night_count", [1, 3])
@pytest.mark.parametrize("others", [(), ("--auto",), ("--clinical",), ("--scorer", "--auto", "--clinical")])
def test_the_pages_of_every_kind_of_study(run, tmp_path, night_count, others):
    arguments = []
    for place, option in enumerate(("--scorer", "--scorer", *others)):
        files = {f"n&{each}.txt": f"W*{place + 1} N2*{9 + each} R*3" for each in range(night_count)}
        arguments += [option, folder(tmp_path / f"r{place}", files)]
    assert run("agree", *arguments, "-o", tmp_path / "out.html")[0] == 0
    page = (tmp_path / "out.html").read_text()
    assert "Confusion: between scorers" in page and "n&amp;0" in page
    assert ("Bland-Altman" in page) == (night_count > 1)


def test_a_scoring_without_lights_takes_those_of_another(agree, tmp_path):
    texts = {f"n{wake}": f"W*{wake} N2*9 W*2" for wake in (4, 6, 9)}
    (tmp_path / "lit").mkdir()
    for name, text in texts.items():
        write_scoring(night(text, lights=(90, 330)), tmp_path / "lit" / f"{name}.edf")
    found = agree(
        tmp_path / "lit", auto=folder(tmp_path / "auto", {f"{name}.txt": text for name, text in texts.items()})
    )
    assert found["auto_vs_scorers"]["icc_sl_min"]["value"] == pytest.approx(1)
    assert "without lights marks" in found["study"]["notices"][0]
