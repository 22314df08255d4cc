import lightgbm
import numpy as np
import pytest

from sleepviewer.models.trees import Forest


def table(missing):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(1500, 6)).astype(np.float32)
    labels = (rows[:, 0] > 0).astype(int) + (rows[:, 1] * rows[:, 2] + rng.normal(size=len(rows)) > 0.3)
    rows[rng.random(rows.shape) < missing] = np.nan
    return rows, labels


def trained(rows, labels, **parameters):
    parameters = {"verbose": -1, "num_threads": 1, "min_data_in_leaf": 3} | parameters
    return lightgbm.train(parameters, lightgbm.Dataset(rows, labels), 8)


@pytest.mark.parametrize("missing_in_training", [0, 0.2])
@pytest.mark.parametrize("leaves", [2, 8, 16, 31, 64])
@pytest.mark.parametrize("objective", [{"objective": "multiclass", "num_class": 3}, {"objective": "regression"}])
def test_scores_equal_lightgbms(objective, leaves, missing_in_training):
    booster = trained(*table(missing_in_training), num_leaves=leaves, **objective)
    forest = Forest.from_arrays(Forest.from_booster(booster).arrays())
    for rows in (table(0)[0], table(0.1)[0]):
        expected = booster.predict(rows, raw_score=True, num_threads=1).reshape(len(rows), -1)
        np.testing.assert_allclose(forest.scores(rows), expected, atol=1e-5)


def test_a_model_without_splits_gives_its_constant():
    rows, _ = table(0)
    forest = Forest.from_booster(trained(rows, np.full(len(rows), 3.0)))
    np.testing.assert_allclose(forest.scores(rows[:2]), 3)
    assert forest.scores(rows[:0]).shape == (0, 1)


def test_refuses_trees_that_it_cannot_evaluate():
    with pytest.raises(ValueError, match="at most 64"):
        Forest.from_booster(trained(*table(0), num_leaves=100))
