import numpy as np
import pytest

from model_training.members import SpectralRecipe, fit_members
from model_training.sleep_edf import SleepEdfNight
from sleepviewer.models.probabilities import softmax
from sleepviewer.staging.features import EPOCH_SAMPLES, epoch_features
from sleepviewer.training.cascade import CascadeSettings
from sleepviewer.training.classifiers import TreeSettings, fit_blend, fit_linear


def drawn(scores, rng):
    return (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def test_the_blend_cools_an_overconfident_member_and_ignores_a_useless_one():
    rng = np.random.default_rng(0)
    scores, useless = rng.normal(size=(2, 5000, 5))
    members = np.stack([softmax(2 * scores), softmax(useless)], axis=-1)
    assert fit_blend(members, drawn(scores, rng)) == pytest.approx([0.5, 0], abs=0.04)


def test_linear_weights_are_recovered_and_unscored_epochs_ignored():
    rng = np.random.default_rng(0)
    rows, weights = rng.normal(size=(8000, 2)), np.array([[1, -1, 0, 0, 0], [0, 0, 2, -1, -1.0]])
    stages = drawn(rows @ weights, rng)
    stages[::3] = -1
    np.testing.assert_allclose(fit_linear(rows, stages, penalty=0.1), weights, atol=0.15)


def test_each_person_is_held_out_of_exactly_one_fold():
    rng = np.random.default_rng(0)
    features = epoch_features(rng.normal(size=(30, EPOCH_SAMPLES)))
    nights = [
        SleepEdfNight(f"SC40{person}{night}", features, rng.integers(-1, 5, 30))
        for person in range(4)
        for night in "12"
    ]
    trees = TreeSettings(rounds=1)
    members, folds = fit_members(nights, SpectralRecipe(CascadeSettings(units=2, passes=1), trees, trees))
    assert [set(members.people) - set(fold.people) for fold in folds] == [{f"SC40{person}"} for person in range(4)]
    assert np.isfinite(members.opinions([features]).probabilities).all()
