import numpy as np
import pytest
from msgspec.structs import replace

from sleepviewer.core import MODEL_STAGES, Stage
from sleepviewer.core.waves import WaveKind, Waves
from sleepviewer.staging.learning import Learner
from sleepviewer.staging.stage_rules import Arousals, StageRules
from tests.predictions import prediction_of, slow_waves_of, torn_between, track_of

N2, N3, R = 2, 3, 4


def rules_of(waves, stages=("N2",) * 10, arousals_s=(), were_sought=True):
    prediction = replace(prediction_of(stages), waves=waves)
    return StageRules(prediction, Arousals(np.reshape(arousals_s, (-1, 2)), were_sought))


def spindles(spans_s, lost=()):
    return Waves({WaveKind.SPINDLE: track_of(spans_s, 10, lost), WaveKind.K_COMPLEX: track_of([], 10, lost)})


@pytest.mark.parametrize(
    ("arousals_s", "were_sought", "text"),
    [
        ([], True, "spindle at 12 s, no arousal since"),
        ([], False, "spindle at 12 s"),
        ([(50, 55)], True, "spindle at 12 s, no arousal since"),
        ([(80, 85)], False, "spindle at 12 s, but an arousal at 20 s"),
        ([(70, 75)], True, "spindle at 12 s, but in an arousal"),
    ],
)
def test_n2_rests_on_a_spindle_and_no_arousal_is_claimed_unless_sought(arousals_s, were_sought, text):
    assert rules_of(spindles([(72, 73)]), arousals_s=arousals_s, were_sought=were_sought).reasons(2, Stage.N2) == text


def test_n2_goes_on_from_an_earlier_spindle():
    assert rules_of(spindles([(20, 21)])).reasons(2, Stage.N2) == "spindle 40 s before, no arousal since"


@pytest.mark.parametrize("stage", MODEL_STAGES)
def test_nothing_is_said_of_a_missing_or_lost_channel(stage):
    lost = Waves({kind: track_of([], 10, lost=[2]) for kind in WaveKind}, np.full(10, np.nan))
    for waves in (None, Waves(), lost):
        assert (rules_of(waves).reasons(2, stage), rules_of(waves).conflict_text(2, stage)) == ("", "")


def test_the_signs_of_wake_n1_and_r():
    tracks = {
        WaveKind.ALPHA: track_of([(0, 20)], 10),
        WaveKind.SLOW_EYE_MOVEMENT: track_of([(35, 38)], 10),
        WaveKind.RAPID_EYE_MOVEMENT: track_of([(61, 62), (65, 66)], 10),
    }
    rules = rules_of(Waves(tracks, np.array([4, 2, 1, 5, *[1] * 6])))
    assert rules.reasons(0, Stage.W) == "alpha for 20 s, high chin tone"
    assert rules.reasons(1, Stage.N1) == "1 slow eye movement, alpha falls to 0 s"
    assert rules.reasons(2, Stage.R) == "2 rapid eye movements, low chin tone"
    assert [epoch for epoch in range(10) if rules.conflict_text(epoch, Stage.R)] == [0, 3]


@pytest.mark.parametrize(("is_stand_in", "too_few"), [(False, [0, 1]), (True, [0])])
def test_slow_waves_conflict_only_beyond_a_margin(is_stand_in, too_few):
    rules = rules_of(slow_waves_of([1, 2, 5, 7, 9.1], is_stand_in=is_stand_in), ["N2"] * 5)
    assert [epoch for epoch in range(5) if rules.conflict_text(epoch, Stage.N3)] == too_few
    assert [rules.conflict_text(epoch, Stage.N2) for epoch in (3, 4)] == [
        "",
        "N2 with 9.1 s of slow waves; 6 s make N3",
    ]
    assert not rules.conflict_text(4, Stage.W)


@pytest.mark.parametrize(("in_n2_s", "in_n3_s"), [(0, 2), (12, 25)])
def test_low_waves_or_a_wrong_calibration_raise_no_flood_of_conflicts(in_n2_s, in_n3_s):
    rules = rules_of(slow_waves_of([in_n2_s] * 20 + [in_n3_s] * 20), ["N2"] * 20 + ["N3"] * 20)
    assert not rules.conflicts[:20, N2].any() and not rules.conflicts[20:, N3].any()


@pytest.mark.parametrize(("spindles_s", "lost", "conflicts"), [([], (), [3]), ([(100, 101)], (), []), ([], [3], [])])
def test_n2_after_an_arousal_needs_a_new_spindle(spindles_s, lost, conflicts):
    rules = rules_of(spindles([(60, 61), *spindles_s], lost), arousals_s=[(80, 88)])
    assert [epoch for epoch in range(10) if rules.conflict_text(epoch, Stage.N2)] == conflicts


def test_learning_turns_no_epoch_against_clear_slow_waves():
    prediction, keys = torn_between("N3", "N2", 30), dict.fromkeys((8, 9, 10, 11), Stage.N2)
    assert set(Learner(prediction).adapt(keys).probabilities[12:15].argmax(axis=1)) == {N2}
    measured = replace(prediction, waves=slow_waves_of([9.1] * 30))
    assert set(Learner(measured).adapt(keys).probabilities[12:].argmax(axis=1)) == {N3}


def test_the_chin_raises_doubt_about_r_and_changes_no_first_answer():
    tone = np.where(np.arange(40) == 25, 5.0, 1.0)
    adapted = Learner(replace(prediction_of(["R"] * 40), waves=Waves({}, tone))).adapt({})
    assert adapted.priority.argmax() == 25
    assert set(adapted.probabilities.argmax(axis=1)) == {R}
