"""A review that holds waves, when it is opened again, its recording grows, or another scorer borrows from it."""

import numpy as np
import pytest
from msgspec.structs import replace

from sleepviewer import open_review
from sleepviewer.core import Stage
from sleepviewer.core.waves import WaveKind
from sleepviewer.review.rule_conflicts import stage_conflicts
from sleepviewer.staging.stage_rules import Conflict
from tests.predictions import slow_waves_of, torn_between
from tests.recordings import growing_edf

SLOW_WAVES_S = [1, 12, 1, 0, 1, 2]


@pytest.fixture
def night(tmp_path):
    path = growing_edf(tmp_path / "night.edf", 1, 6)
    waves = replace(slow_waves_of(SLOW_WAVES_S), chin_tone=np.linspace(1, 2, 6))
    with open_review(path, "ab") as review:
        review.set_prediction(replace(torn_between(Stage.N2, Stage.N1, 6), waves=waves))
    return path


def test_opening_again_gives_the_same_suggestions_and_queue(night):
    with open_review(night, "ab") as review:
        review.set_stage(5, "N1")
        review.set_stage(3, "N1")
        epoch, stages, probabilities = review.next_doubtful(), review.stages, review.suggestions.probabilities
    with open_review(night, "ab") as review:
        assert (review.next_doubtful(), review.stages) == (epoch, stages)
        assert np.array_equal(review.suggestions.probabilities, probabilities)


def test_the_waves_stay_when_the_recording_grows_and_say_nothing_of_its_new_epochs(night):
    growing_edf(night, 1, 9)
    with open_review(night, "ab") as review:
        review.set_stage(8, "N3")
    with open_review(night, "ab") as review:
        seconds = review.waves.tracks[WaveKind.SLOW_WAVE].seconds()
        assert seconds == pytest.approx([*SLOW_WAVES_S, np.nan, np.nan, np.nan], nan_ok=True)
        assert stage_conflicts(review) == {1: Conflict.TOO_MANY_SLOW_WAVES}
        assert review.next_doubtful() in (6, 7)


def test_another_scorer_borrows_the_waves_with_the_stages(night):
    with open_review(night, "ab") as first, open_review(night, "cd") as second:
        second.borrow(first.document())
        assert stage_conflicts(second) == {1: Conflict.TOO_MANY_SLOW_WAVES}
