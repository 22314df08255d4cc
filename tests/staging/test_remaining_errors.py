import numpy as np
import pytest

from sleepviewer.core import Prediction, Stage
from sleepviewer.staging.remaining_errors import remaining_errors, spot_check

PROBABILITIES = np.repeat([[0.04, 0, 0.96, 0, 0], [0, 0, 0.6, 0.4, 0], [np.nan] * 5], [900, 100, 20], axis=0)
PREDICTION = Prediction("test", PROBABILITIES, np.isnan(PROBABILITIES[:, 0]), {})


def estimate(decisions, checks=(), suggestions=PREDICTION.stages):
    return remaining_errors(PREDICTION, PROBABILITIES, suggestions, decisions, checks)


def test_it_adds_up_the_doubt_of_the_undecided_epochs():
    before, after = estimate({}), estimate(dict.fromkeys(range(900, 1000), Stage.N2))
    assert (before.undecided, after.undecided) == (1000, 900)
    assert (before.expected, after.expected) == pytest.approx((76, 36), rel=0.15)
    assert after.low < after.expected < after.high


def test_a_suggestion_that_is_not_the_likeliest_counts_with_its_own_doubt():
    assert estimate({}, suggestions=[Stage.W] * 1020).expected > 900


def test_nothing_remains_of_a_decided_night():
    assert estimate(dict.fromkeys(range(1020), Stage.W)) == (0, 0, 0, 0)


def test_a_spot_check_is_a_repeatable_draw_of_confident_undecided_epochs():
    drawn = spot_check(PREDICTION, range(500))
    assert drawn == spot_check(PREDICTION, range(500))
    assert len(set(drawn)) == 20
    assert set(drawn) <= set(range(500, 900))
    assert spot_check(PREDICTION, range(898)) == [898, 899]


def test_a_spot_check_corrects_the_estimate():
    checks = spot_check(PREDICTION, ())
    passed = dict.fromkeys(checks, Stage.N2)
    failed = passed | dict.fromkeys(checks[:10], Stage.W)
    assert estimate({}, checks) == estimate({})
    assert estimate(passed, checks).high < estimate(passed).high
    assert estimate(failed, checks).low > estimate(failed).high
