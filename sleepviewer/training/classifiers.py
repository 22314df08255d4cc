"""The two plain classifiers of stages that the shipped members and a lab's model are both made from."""

from collections.abc import Callable

import lightgbm
import numpy as np
from msgspec import Struct
from scipy.optimize import minimize

from sleepviewer.core import MODEL_STAGES, SILENT, Floats, Integers, Monitor
from sleepviewer.models.probabilities import log_probabilities, softmax
from sleepviewer.models.trees import Forest


class TreeSettings(Struct, frozen=True):
    rounds: int = 120
    leaves: int = 16
    learning_rate: float = 0.12
    least_leaf_epochs: int = 100
    column_share: float = 0.25
    penalty: float = 20


def fit_trees(
    rows: Floats, stages: Integers, settings: TreeSettings, start: Floats | None = None, monitor: Monitor = SILENT
) -> Forest:
    """Boost trees on the rows that have a stage. With `start` they learn what to add to those scores."""
    scored = stages >= 0
    parameters = {
        "objective": "multiclass",
        "num_class": len(MODEL_STAGES),
        "num_leaves": settings.leaves,
        "learning_rate": settings.learning_rate,
        "min_data_in_leaf": settings.least_leaf_epochs,
        "feature_fraction": settings.column_share,
        "lambda_l2": settings.penalty,
        "max_delta_step": 4,
        "max_bin": 63,
        "feature_pre_filter": False,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbose": -1,
    }
    table = lightgbm.Dataset(rows[scored], stages[scored], init_score=None if start is None else start[scored])

    def report(state: lightgbm.callback.CallbackEnv) -> None:
        monitor.step(state.iteration / settings.rounds, "Fitting trees")

    return Forest.from_booster(lightgbm.train(parameters, table, settings.rounds, callbacks=[report]))


def fit_linear(rows: Floats, stages: Integers, penalty: float, start: Floats | float = 0) -> Floats:
    """Return columns × stages of weights, drawn towards zero, for what `rows @ weights` should add to `start`."""
    first = np.zeros((rows.shape[1], len(MODEL_STAGES)))
    return _least_log_loss(lambda w: start + rows @ w.astype(rows.dtype), lambda e: rows.T @ e, stages, first, penalty)


def fit_blend(probabilities: Floats, stages: Integers) -> Floats:
    """Return a weight for the log probabilities of each member, from epochs × stages × members.

    Their sum is the inverse of a temperature, so the blend comes out calibrated.
    """
    scores = log_probabilities(probabilities)
    first = np.full(scores.shape[-1], 1 / scores.shape[-1])
    return _least_log_loss(lambda w: scores @ w, lambda errors: np.tensordot(errors, scores), stages, first, 0)


def log_loss(probabilities: Floats, stages: Integers) -> float:
    """Return the mean over the epochs that have a stage."""
    scored = stages >= 0
    return -float(log_probabilities(probabilities[scored, stages[scored]]).mean())


def _least_log_loss(
    scores: Callable[[Floats], Floats],
    gradient: Callable[[Floats], Floats],
    stages: Integers,
    first: Floats,
    penalty: float,
) -> Floats:
    scored = stages >= 0
    truth = stages[:, None] == np.arange(len(MODEL_STAGES))

    def loss(flat: Floats) -> tuple[float, Floats]:
        probabilities = softmax(scores(flat.reshape(first.shape)))
        total = -np.log(probabilities[truth] + 1e-30).sum(dtype=np.float64) + penalty / 2 * (flat @ flat)
        return total, gradient((probabilities - truth) * scored[:, None]).ravel() + penalty * flat

    found = minimize(loss, first.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 200})
    return found.x.reshape(first.shape).astype(np.float32)
