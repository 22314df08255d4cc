"""Between scores and probabilities, along the last axis."""

import numpy as np

from sleepviewer.core import Floats

_LEAST = 1e-5


def softmax(scores: Floats) -> Floats:
    """Return probabilities that add up to one along the last axis."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def log_probabilities(probabilities: Floats) -> Floats:
    """Return scores whose softmax is the probabilities. They are finite, so that no one opinion is a veto."""
    return np.log(np.maximum(probabilities, _LEAST))


def sigmoid(scores: Floats) -> Floats:
    """Return the probability of the second of two classes from its log odds, without overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * scores)


def mixed(probabilities: Floats, others: Floats, share: float) -> Floats:
    """Add two opinions' log probabilities, where the `others` have a share of the vote from 0 to 1."""
    return softmax((1 - share) * log_probabilities(probabilities) + share * log_probabilities(others))
