"""The stacked sparse autoencoder, which both the eye-state ensemble and the apnea trainer use."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.dense import Descent, Layer, descend, random_layers


class Sparsity(NamedTuple):
    activation: float = 0.2  # rho: the mean activation that each unit should have
    weight: float = 0.1  # beta


def sparse_encoders(
    rows: Floats, widths: Sequence[int], sparsity: Sparsity, descent: Descent, rng: np.random.Generator
) -> list[Layer]:
    """Train one layer after another to reproduce its input, and return the encoders."""
    encoders = []
    for width in widths:
        encoder, decoder = random_layers(rows.shape[1], (width, rows.shape[1]), rng)
        gradients = partial(autoencoder_gradients, encoder, decoder, sparsity, descent.decay)
        descend([*encoder, *decoder], gradients, [rows], descent, rng)
        encoders.append(encoder)
        rows = encoder.activations(rows)
    return encoders


def autoencoder_gradients(
    encoder: Layer, decoder: Layer, sparsity: Sparsity, decay: float, rows: Floats
) -> list[Floats]:
    """Return the slopes of half the squared error, plus weight decay, plus each unit's KL penalty."""
    hidden = encoder.activations(rows)
    errors = decoder.scores(hidden) - rows
    mean = hidden.mean(axis=0).clip(1e-4, 1 - 1e-4)
    penalty = sparsity.weight * ((1 - sparsity.activation) / (1 - mean) - sparsity.activation / mean)
    hidden_errors = (errors @ decoder.weights.T + penalty) * hidden * (1 - hidden)
    return [*encoder.gradient(rows, hidden_errors, decay), *decoder.gradient(hidden, errors, decay)]
