import numpy as np
import pytest

from sleepviewer.detection.eyes import tuning
from sleepviewer.detection.eyes.tuning import MarkedRows, blocks_of_time, tuned_settings
from sleepviewer.models.eye_ensemble import EnsembleSettings

IS_CLOSED = np.repeat([False, True], 30)
TIMID = EnsembleSettings(steps=4, ridge_c=1e-3)  # stays near even odds


@pytest.fixture(autouse=True)
def few_trials(monkeypatch):
    monkeypatch.setattr(tuning, "_TRIALS", 5)


def marked(signs):
    return MarkedRows(np.random.default_rng(0).normal(size=(60, 3)) + 4 * signs[:, None], IS_CLOSED)


def test_each_block_is_one_stretch_of_each_state():
    is_closed = np.array([0, 0, 0, 1, 1, 1, 0, 0, 0], bool)
    assert blocks_of_time(is_closed).tolist() == [0, 0, 1, 0, 1, 2, 1, 2, 2]


def test_better_settings_are_taken():
    assert tuned_settings(marked(IS_CLOSED), blocks_of_time(IS_CLOSED), TIMID).ridge_c > TIMID.ridge_c


def test_settings_that_fail_on_the_unseen_block_are_not():
    blocks = blocks_of_time(IS_CLOSED)
    assert tuned_settings(marked(IS_CLOSED ^ (blocks == 2)), blocks, TIMID) is None


def test_a_few_seconds_are_not_tuned_on():
    few = marked(IS_CLOSED).chosen(np.arange(60) > 20)
    assert tuned_settings(few, blocks_of_time(few.is_closed), TIMID) is None
