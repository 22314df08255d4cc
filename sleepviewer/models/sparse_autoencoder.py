"""The stacked sparse autoencoder, which both the eye-state ensemble and the apnea trainer use."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.dense import Descent, Layer, descend


class Sparsity(NamedTuple):
    activation: float = 0.2  # rho: the mean activation that each unit should have
    weight: float = 0.1  # beta


def sparse_encoders(
    rows: Floats, widths: Sequence[int], sparsity: Sparsity, descent: Descent, rng: np.random.Generator
) -> list[Layer]:
    """Train one layer after another to reproduce its input, and return the encoders."""
    encoders = []
    for width in widths:
        pair = [Layer.at_random(rows.shape[1], width, rng), Layer.at_random(width, rows.shape[1], rng)]
        descend(pair, partial(autoencoder_gradients, *pair, sparsity, descent.decay), [rows], descent, rng)
        encoders.append(pair[0])
        rows = pair[0].activations(rows)
    return encoders


def autoencoder_gradients(
    encoder: Layer, decoder: Layer, sparsity: Sparsity, decay: float, rows: Floats
) -> list[Layer]:
    """Return the slopes of half the squared error, plus weight decay, plus each unit's KL penalty."""
    hidden = encoder.activations(rows)
    errors = decoder.scores(hidden) - rows
    mean = hidden.mean(axis=0).clip(1e-4, 1 - 1e-4)
    penalty = sparsity.weight * ((1 - sparsity.activation) / (1 - mean) - sparsity.activation / mean)
    hidden_errors = (errors @ decoder.weights.T + penalty) * hidden * (1 - hidden)
    return [encoder.gradient(rows, hidden_errors, decay), decoder.gradient(hidden, errors, decay)]
