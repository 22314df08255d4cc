import datetime as dt
import json

import numpy as np
import pytest

from sleepviewer.agreement.events import EventCounts, count_agreement, event_figures
from sleepviewer.core import Event, EventType, Pass, Start, Status
from sleepviewer.formats.scorings.writing import write_scoring
from tests.indices.nights import every, night

APNEA, AROUSAL, LEG = EventType.OBSTRUCTIVE_APNEA, EventType.AROUSAL, EventType.LIMB_MOVEMENT
HOUR = "N2*120"


def shelf(path, scorings, ending=".edf"):
    path.mkdir(exist_ok=True)
    for number, scoring in enumerate(scorings):
        write_scoring(scoring, path / f"n{number}{ending}")
    return path


def apneas(count, **fields):
    return every(60, count, 5, 15, APNEA, **fields)


@pytest.fixture
def agree(run, tmp_path):
    def agree(*arguments):
        status, _, error = run("agree", *arguments, "-o", tmp_path / "out.json")
        assert not status, error
        return json.loads((tmp_path / "out.json").read_text())

    return agree


def test_counts_and_figures_worked_out_by_hand():
    reference = [Event(5, 10, APNEA), Event(50, 20, APNEA), Event(125, 25, APNEA), Event(400, 10, APNEA)]
    other = [Event(8, 10, APNEA), Event(48, 11, APNEA), Event(215, 10, APNEA), Event(245, 10, APNEA)]
    counts = count_agreement(reference, other, range(10))
    assert counts == EventCounts(4, 2, 2, 2, paired=2, missed=1, extra=2)
    assert event_figures(np.array(counts)) == pytest.approx([0.6, 1 / 6, 0.5, 0.5, 2 / 3, 4 / 7])


def test_indices_are_the_reports_and_their_iccs_are_pingouins(agree, run, tmp_path):
    pingouin, pandas = pytest.importorskip("pingouin"), pytest.importorskip("pandas")

    def scored(count, status):
        events = [
            *apneas(count, status=status),
            *every(60, count // 2 + 1, 22, 4, AROUSAL, status=status),
            *every(60, 50 - count, 40, 2, LEG, status=status),
        ]
        return night("W*4 N2*100 R*16", *events, status=status)

    people = shelf(tmp_path / "ab", [scored(count, Status.SCORED) for count in (5, 12, 30, 41)])
    detector = shelf(tmp_path / "auto", [scored(count, Status.SUGGESTED) for count in (9, 10, 36, 44)])
    found = agree("--scorer", people, "--auto", detector)["auto_vs_scorers"]
    rows = []
    for path in (*sorted(people.iterdir()), *sorted(detector.iterdir())):
        assert not run("report", path, "-o", tmp_path / "night.json")[0]
        rows.append({"night": path.name, "rater": path.parent.name} | json.loads((tmp_path / "night.json").read_text()))
    for index in ("ahi", "ari", "plmi"):
        table = pandas.DataFrame(rows)[["night", "rater", index]]
        expected = pingouin.intraclass_corr(table, "night", "rater", index).set_index("Type")["ICC"]
        assert found[f"icc_{index}"]["value"] == pytest.approx(expected.get("ICC2", expected.get("ICC(A,1)")), abs=1e-3)
        differences = table[index].to_numpy()[4:] - table[index].to_numpy()[:4]
        high = differences.mean() + 1.96 * differences.std(ddof=1)
        assert found["bland_altman"][index]["high"] == pytest.approx(high, abs=0.02)
    assert not run("agree", "--scorer", people, "--auto", detector, "-o", tmp_path / "out.html")[0]
    assert "automatic minus scorer" in (tmp_path / "out.html").read_text()


def test_a_pass_that_was_not_scored_is_left_out_but_none_found_counts(agree, tmp_path):
    arousals = every(60, 10, 22, 4, AROUSAL)
    first = shelf(tmp_path / "ab", [night(HOUR, *apneas(10), *arousals)] * 3)
    none_found = night(HOUR, *apneas(10), completed=frozenset({Pass.AROUSALS}))
    unchecked = night(HOUR, *apneas(10), *every(60, 10, 22, 4, AROUSAL, status=Status.SUGGESTED))
    found = agree(
        "--scorer", first, "--scorer", shelf(tmp_path / "cd", [none_found, night(HOUR, *apneas(5)), unchecked])
    )
    events, notices = found["between_scorers"]["events"], " ".join(found["study"]["notices"])
    assert (events["breathing"]["nights"], events["arousal"]["nights"]) == (3, 1)
    assert events["arousal"]["epoch_agreement"]["value"] == pytest.approx(110 / 120)
    assert events["arousal"]["f1"]["value"] == 0 and "leg_movement" not in events
    assert events["breathing"]["precision"]["value"] == pytest.approx((1 + 25 / 30) / 2)
    assert found["between_scorers"]["icc_ari"]["value"] is None
    assert 'Arousals of cd: left out in "n1" (arousals were not scored)' in notices
    assert 'Arousals of cd: left out in "n2" (suggestions are unchecked)' in notices


def test_events_in_a_file_of_their_own_and_a_detector_without_stages(agree, tmp_path):
    people = shelf(tmp_path / "ab", [night("", *apneas(count)) for count in (10, 20)], ".events.csv")
    for number in range(2):
        (people / f"n{number}.txt").write_text("N2\n" * 120)
    suggested = [night("", *apneas(count, status=Status.SUGGESTED)) for count in (12, 28)]
    found = agree("--scorer", people, "--auto", shelf(tmp_path / "auto", suggested, ".events.csv"))["auto_vs_scorers"]
    assert found["events"]["obstructive_apnea"]["precision"]["value"] == 0.75
    assert found["bland_altman"]["ahi"]["bias"] == 5
    assert found["icc_ahi"]["value"] == pytest.approx(160 / 194)  # mean squares: nights 169, raters 25, error 9


def test_events_are_aligned_by_the_clock_and_a_persons_are_not_the_detectors(agree, tmp_path):
    def started(minute, *events):
        return night(HOUR, *events, start=Start(dt.date(2025, 3, 1), dt.time(23, minute)))

    early = shelf(tmp_path / "ab", [started(0, Event(100, 15, APNEA))])
    late = shelf(tmp_path / "cd", [started(1, Event(40, 15, APNEA))])
    touched = shelf(tmp_path / "auto", [started(0, Event(100, 15, APNEA, status=Status.ACCEPTED))])
    found = agree("--scorer", early, "--scorer", late, "--auto", touched)
    assert found["between_scorers"]["events"]["breathing"]["f1"]["value"] == 1
    assert "events" not in found["auto_vs_scorers"]
    assert any("a person's events too" in notice for notice in found["study"]["notices"])


def test_home_tests_have_events_to_compare_and_no_stages(agree, run, tmp_path):
    def tests_with(*counts):
        return [night("", *apneas(count), lights=(0, 3600)) for count in counts]

    folders = [
        "--scorer",
        shelf(tmp_path / "ab", tests_with(10, 20)),
        "--scorer",
        shelf(tmp_path / "cd", tests_with(12, 28)),
    ]
    found = agree(*folders)["between_scorers"]
    assert "kappa" not in found and found["bland_altman"]["ahi"]["bias"] == 5
    assert found["events"]["breathing"]["epoch_agreement"]["value"] == pytest.approx(230 / 240)
    assert not run("agree", *folders, "-o", tmp_path / "out.html")[0]


def test_the_types_of_events_in_a_split_night_are_compared_but_it_has_no_ahi(agree, tmp_path):
    split = [night("N2*480", *every(300, 40, 5, 15, APNEA), treatment_start_s=7200)]
    found = agree("--scorer", shelf(tmp_path / "ab", split), "--scorer", shelf(tmp_path / "cd", split))
    assert found["between_scorers"]["events"]["obstructive_apnea"]["counts"]["paired"] == 40
    assert found["between_scorers"]["icc_ahi"]["nights"] == 0
