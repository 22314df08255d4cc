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
        ([(73, 78)], False, "spindle at 12 s, but an arousal at 13 s"),
        ([(80, 85)], True, "spindle at 12 s, no arousal until 20 s"),
        ([(80, 85)], False, "spindle at 12 s"),
        ([(70, 75)], True, "spindle at 12 s, but in an arousal"),
    ],
)
def test_n2_rests_on_a_spindle_and_no_arousal_is_claimed_unless_sought(arousals_s, were_sought, text):
    assert rules_of(spindles([(72, 73)]), arousals_s=arousals_s, were_sought=were_sought).reasons(2, Stage.N2) == text


def test_n2_goes_on_from_an_earlier_spindle():
    assert rules_of(spindles([(20, 21)])).reasons(2, Stage.N2) == "spindle 40 s before, no arousal since"


def test_an_arousal_in_the_second_half_leaves_the_epoch_n2():
    rules = rules_of(spindles([(40, 41)]), arousals_s=[(86, 92)])
    assert (rules.conflict_text(2, Stage.N2), rules.reasons(2, Stage.N1)) == ("", "no spindle or K-complex")
    assert rules.conflict_text(3, Stage.N2)


def test_the_arousal_that_makes_a_conflict_is_the_one_named():
    rules = rules_of(spindles([(40, 41)]), arousals_s=[(50, 55), (86, 92)])
    assert rules.conflict_text(2, Stage.N2)
    assert rules.reasons(2, Stage.N2) == "spindle 20 s before, but an arousal 10 s before"
    assert rules.reasons(2, Stage.N1) == "arousal 10 s before, no spindle or K-complex since"


def test_a_spindle_after_the_arousal_speaks_against_n1():
    rules = rules_of(spindles([(62, 63)]), arousals_s=[(40, 45)])
    assert rules.reasons(2, Stage.N1) == "arousal 20 s before, but a spindle at 2 s"


def test_a_spindle_in_the_second_half_does_not_make_its_epoch_n2():
    assert rules_of(spindles([(89, 90)])).reasons(2, Stage.N2) == "spindle at 29 s, but only in the second half"
    assert rules_of(spindles([(20, 21), (89, 90)])).reasons(2, Stage.N2) == "spindle 40 s before, no arousal since"


def test_n3_that_rests_on_slow_waves_in_an_arousal_says_so():
    rules = rules_of(Waves({WaveKind.SLOW_WAVE: track_of([(0, 8), (30, 45)], 10)}), arousals_s=[(4, 9), (30, 35)])
    assert rules.reasons(0, Stage.N3) == "slow waves for 8.0 s, but 4.0 s of them in an arousal"
    assert rules.reasons(1, Stage.N3) == "slow waves for 15.0 s"


def test_nothing_is_said_of_the_time_before_the_recording():
    texts = [rules_of(spindles([])).reasons(epoch, Stage.N2) for epoch in (0, 6)]
    assert texts == ["no spindle or K-complex yet", "no spindle or K-complex for 3 min"]


def test_alpha_under_half_an_epoch_is_little_and_a_stand_in_is_named():
    alpha = replace(track_of([(0, 4)], 10), channel="Fpz-Cz", is_stand_in=True)
    rules = rules_of(Waves({WaveKind.ALPHA: alpha}))
    assert [rules.reasons(epoch, Stage.W) for epoch in (0, 1)] == ["alpha for only 4 s on Fpz-Cz", "no alpha on Fpz-Cz"]


def test_eye_movements_speak_for_wake_unless_the_chin_is_low_and_r_goes_on_from_them():
    eyes = {WaveKind.RAPID_EYE_MOVEMENT: track_of([(20, 21)], 10)}
    assert rules_of(Waves(eyes)).reasons(0, Stage.W) == "1 rapid eye movement"
    atonic = rules_of(Waves(eyes, np.ones(10)))
    assert atonic.reasons(0, Stage.W) == ""
    assert atonic.reasons(2, Stage.R) == "rapid eye movement 40 s before, low chin tone"
    assert atonic.reasons(9, Stage.R) == "low chin tone, but no rapid eye movement"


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
