import json
import shutil

import pytest

from sleepviewer import open_review
from sleepviewer.core import Event, EventType, Lights, ReviewError, SleepviewerError
from sleepviewer.formats.recordings import open_recording
from sleepviewer.review import edits
from sleepviewer.review.manual import Edit
from sleepviewer.review.rounds.compared_sample import ComparedSample
from sleepviewer.review.rounds.drawing import draw_round
from sleepviewer.review.rounds.results import RoundVerdict, round_results, sign_round
from sleepviewer.review.rounds.sample_review import SampleReview
from sleepviewer.review.saved import saved_documents
from tests.rounds import do_round, do_sample, lab_folder, stage_all, write_night

ODD_NAME = "c|d^<b>"


@pytest.fixture
def lab(tmp_path):
    return lab_folder(tmp_path / "lab")


@pytest.fixture
def drawn(lab):
    return draw_round(lab, "ab", ["cd"], name="Q1", seed=1)


def test_the_draw_takes_only_fit_nights_and_its_seed_repeats_it(lab):
    write_night(lab / "short.edf", 5, epochs=199)
    write_night(lab / "home.edf", 6, labels=("Flow",))
    write_night(lab / "no_legs.edf", 7, labels=("EEG C4-M1",))
    write_night(lab / "early_lights_on.edf", 8, annotations=[(3000, None, "Lights on")])
    shutil.copy(lab / "a.edf", lab / "copy_of_a.edf")
    (lab / "damaged.edf").write_bytes(b"0" * 300)
    first = draw_round(lab, "ab", name="one").document
    assert draw_round(lab, "ab", name="two", seed=first.seed).document.samples == first.samples
    assert sorted(sample.path[-5:] for sample in first.samples) == ["a.edf", "b.edf", "c.edf"]
    assert {sample.epochs for sample in first.samples} == {range(2, 202)} and first.pass_mark_pct == 85
    with pytest.raises(SleepviewerError, match="already"):
        draw_round(lab, "ab", name="one")
    with pytest.raises(SleepviewerError, match=r"needs 3 different nights.*has 2"):
        draw_round(lab / "march", "ab")


def test_a_sample_is_apart_from_the_night_that_its_scorer_has_signed(drawn, run, tmp_path):
    night = drawn.path.parent / drawn.document.samples[0].path
    with open_review(night, "ab") as review:
        review.set_stage(5, "N3")
        review.sign()
    signed = review.store.path.read_bytes()
    with SampleReview(drawn.path, 1, "ab") as sample:
        sample.adopt_recording_marks()
        assert sample.blind and not any(sample.stages) and not sample.events
    do_round(drawn.path, "ab")
    do_round(drawn.path, "cd")
    assert review.store.path.read_bytes() == signed
    assert [each.scorer for each in saved_documents(open_recording(night))] == ["ab"]
    assert not saved_documents(open_recording(drawn.path.parent / drawn.document.samples[1].path))
    assert run("report", drawn.sample_path(drawn.document.samples[0], "ab"), "-o", tmp_path / "night.json")[0]
    assert "no review by 'cd'" in run("export", night, "--scorer", "cd", "-o", tmp_path / "night.csv")[2]


def test_only_the_sample_is_scored_and_it_is_finished_whole_and_for_good(drawn):
    with SampleReview(drawn.path, 1, "cd") as review:
        outside = Edit("Marked", added=frozenset({Event(5, 10, EventType.HYPOPNEA)}))
        for edit in (edits.decide(review, 1, edits.Stage.W), outside, edits.set_lights(review, Lights())):
            with pytest.raises(ReviewError, match="sample"):
                review.apply(edit)
        with pytest.raises(ReviewError, match="200 epochs left"):
            review.sign()
        stage_all(review)
        with pytest.raises(ReviewError, match="arousals, breathing, limbs"):
            review.sign()
    do_sample(drawn.path, 1, "cd")
    with SampleReview(drawn.path, 1, "cd") as review:
        for change in (lambda: review.set_stage(5, "W"), lambda: review.amend("I saw the answers")):
            with pytest.raises(ReviewError, match="sample"):
                change()


def test_results_worked_out_by_hand_and_withheld_until_one_has_finished(drawn):
    apnea, hypopnea, arousal = EventType.OBSTRUCTIVE_APNEA, EventType.HYPOPNEA, EventType.AROUSAL
    do_round(drawn.path, "ab", events=[(3, apnea), (4, apnea), (9, arousal)])
    do_round(drawn.path, "cd", wake=30, events=[(3, apnea), (4, hypopnea)])
    do_round(drawn.path, "ef", wake=31)
    do_sample(drawn.path, 1, "gh")
    do_sample(drawn.path, 2, "gh", finish=False)
    results = round_results(drawn.path, "ab")
    assert [each.verdict for each in results.scorers] == [
        RoundVerdict.PASS,
        RoundVerdict.BELOW,
        RoundVerdict.UNFINISHED,
    ]
    measures = results.scorers[0].measures
    agreement = {name: measure.figures["epoch_agreement"] for name, measure in measures.items()}
    assert agreement == dict.fromkeys(measures, 1) | {
        "stages": 0.85,
        **dict.fromkeys(("obstructive_apnea", "hypopnea", "arousal"), 0.995),
    }
    assert measures["obstructive_apnea"].figures["recall"] == 0.5 and measures["leg_movement"].figures["f1"] is None
    assert (1, 6, "breathing", "Obstructive apnea", "Hypopnea") in results.scorers[0].disagreements
    assert len(results.scorers[0].disagreements) == 3 * 32 and "cd meets the mark through" in results.notices[0]

    assert [each.compared for each in round_results(drawn.path, "gh").scorers] == [[1]] * 3
    assert not any(each.measures or each.disagreements for each in round_results(drawn.path, "new").scorers)
    with pytest.raises(ReviewError, match="once you"):
        ComparedSample(drawn.path, 2, "cd", viewer="gh")


def test_signing_closes_the_round_and_later_changes_are_no_pass(drawn):
    do_round(drawn.path, "ef")
    with pytest.raises(ReviewError, match="must finish"):
        sign_round(drawn.path, "ab", "")
    do_round(drawn.path, "ab")
    with pytest.raises(ReviewError, match="Only the reference"):
        sign_round(drawn.path, "ef", "None")
    with pytest.raises(ReviewError, match="corrective actions for cd"):
        sign_round(drawn.path, "ab", " ")
    sign_round(drawn.path, "AB", "cd repeats it")
    with pytest.raises(ReviewError, match="round is signed"):
        do_sample(drawn.path, 1, "cd")
    assert [each.verdict for each in round_results(drawn.path, "anybody").scorers] == [
        RoundVerdict.UNFINISHED,
        RoundVerdict.PASS,
    ]
    path = drawn.sample_path(drawn.document.samples[0], "ef")
    path.write_text(path.read_text().replace('"N2"', '"N3"', 1))
    assert round_results(drawn.path, "ab").scorers[1].verdict is RoundVerdict.UNFINISHED


def test_the_command_draws_signs_and_reports_with_names_as_text(lab, run, tmp_path):
    assert "seed 7" in run("reliability", lab, "--reference", "ab", "--name", "Q|1", "--seed", 7, "--pass-mark", 90)[1]
    path, out = lab / "Q_1.round.json", tmp_path / "out.json"
    (lab / "march").rename(lab / "moved")
    do_round(path, "ab")
    do_sample(path, 1, ODD_NAME, wake=21)
    assert f"{ODD_NAME}. Unfinished: sample 2, sample 3" in run("reliability", path, "--as", "ab", "-o", out)[1]
    assert json.loads(out.read_text())["scorers"][0]["disagreements"] is None
    assert not run("reliability", path, "--as", "ab", "--sign", "Read <i>N1</i>\nagain", "-o", out)[0]
    report = json.loads(out.read_text())
    scorer = report["scorers"][0]
    assert (scorer["scorer"], scorer["result"], len(scorer["disagreements"])) == (ODD_NAME, "unfinished", 21)
    assert not scorer["agreement"]["stages"]["meets_mark"] and report["corrective_actions"] == "Read <i>N1</i>\nagain"
    assert not run("reliability", path, "-o", tmp_path / "out.html")[0]
    page = (tmp_path / "out.html").read_text()
    assert "c|d^&lt;b&gt;" in page and "&lt;i&gt;N1" in page and "<i>" not in page
    assert "name of a round" in run("reliability", path, "-o", path)[2]
    path.write_text("{")
    assert "damaged" in run("reliability", path)[2]


def test_the_report_names_no_night_that_its_reader_has_yet_to_score(drawn, run, tmp_path):
    do_round(drawn.path, "ab")
    paths = [sample.path for sample in drawn.document.samples]
    for name in ("r.json", "r.html"):
        for viewer, is_named in (("ab", True), ("cd", False)):
            assert run("reliability", drawn.path, "--as", viewer, "-o", tmp_path / name)[0] == 0
            assert [path in (tmp_path / name).read_text("utf-8") for path in paths] == [is_named] * 3
