from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleepviewer.models.dense import Descent, random_layers
from sleepviewer.models.eye_ensemble import Ensemble, EnsembleSettings, fit_ensemble
from sleepviewer.models.hidden_markov import Chain
from sleepviewer.models.kernel_ridge import fit_kernel_ridge, radial_kernel, wavelet_kernel
from sleepviewer.models.sparse_autoencoder import Sparsity, autoencoder_gradients, sparse_encoders

ROWS = np.random.default_rng(0).uniform(-1, 1, (400, 3))


def test_the_autoencoder_descends_the_papers_cost():
    encoder, decoder = (
        type(layer)(*map(np.float64, layer)) for layer in random_layers(3, (5, 3), np.random.default_rng(0))
    )
    rho, beta, decay = 0.1, 0.7, 0.01

    def cost():
        hidden = encoder.activations(ROWS)
        mean = hidden.mean(axis=0)
        divergence = rho * np.log(rho / mean) + (1 - rho) * np.log((1 - rho) / (1 - mean))
        weights = (encoder.weights**2).sum() + (decoder.weights**2).sum()
        return (
            ((decoder.scores(hidden) - ROWS) ** 2).sum() / (2 * len(ROWS))
            + decay / 2 * weights
            + beta * divergence.sum()
        )

    slopes = autoencoder_gradients(encoder, decoder, Sparsity(rho, beta), decay, ROWS)
    for array, slope in zip([*encoder, *decoder], slopes, strict=True):
        before = cost()
        array.flat[1] += 1e-6
        assert (cost() - before) / 1e-6 == pytest.approx(slope.flat[1], abs=1e-4)


def test_the_penalty_makes_units_sparse():
    (encoder,) = sparse_encoders(ROWS, [8], Sparsity(0.05, 3), Descent(300, 0.05), np.random.default_rng(0))
    assert encoder.activations(ROWS).mean() == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize("kernel", [partial(radial_kernel, a=2), partial(wavelet_kernel, frequency=1, f=0.5)])
def test_with_every_row_as_a_centre_kernel_ridge_is_exact(kernel):
    rows, targets = ROWS[:30], ROWS[30:60, 0]
    matrix = kernel(np.sqrt(((rows[:, None] - rows) ** 2).mean(axis=2)))
    expected = matrix @ np.linalg.solve(np.eye(30) / 5 + matrix, targets)
    np.testing.assert_allclose(fit_kernel_ridge(kernel, rows, targets, rows, 5).predict(rows), expected, atol=1e-3)


def test_the_ensemble_learns_a_bent_border_at_any_scale_and_survives_saving():
    rows, labels = ROWS * [1e-4, 1, 1e4] + 7, ROWS[:, 0] * ROWS[:, 2] > 0
    settings = EnsembleSettings(ridge_c=10, decay=1e-5)
    ensemble = fit_ensemble(rows[:300], labels[:300], settings)
    probabilities = ensemble.probabilities(rows[300:])
    assert np.mean((probabilities > 0.5) == labels[300:]) > 0.88
    assert Ensemble.from_arrays(ensemble.arrays(), settings).probabilities(rows[300:]) == pytest.approx(probabilities)


@given(st.lists(st.floats(-5, 5), min_size=1, max_size=6), st.floats(0.01, 0.5), st.floats(0.01, 0.5))
def test_markov_smoothing_sums_over_every_path(evidence, enter, leave):
    paths = np.array(list(product((0, 1), repeat=len(evidence))))
    steps = np.array([[1 - enter, enter], [leave, 1 - leave]])[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    weights = np.array([leave, enter])[paths[:, 0]] * steps * np.exp(paths @ evidence)
    expected = np.log((weights @ paths) / (weights @ (1 - paths)))
    np.testing.assert_allclose(Chain(enter, leave).smoothed(np.array(evidence)), expected, atol=1e-8)


def test_markov_smoothing_leaves_the_unknown_unknown():
    chain = Chain.counted([np.repeat([False, True, False], 20)])
    assert chain == pytest.approx((2 / 41, 2 / 22))
    smoothed = chain.smoothed(np.array([3, np.nan, -1, 3]))
    assert np.isnan(smoothed[1])
    assert smoothed[2] > 0
