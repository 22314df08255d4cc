"""Steps that several of the networks share."""

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.bundles import Arrays


def min_max_scaled(inputs: Floats, low: Floats, high: Floats) -> Floats:
    """Map each column from `low` and `high` to -1 and 1. A column that never varied becomes 0."""
    half_span = np.where(high > low, (high - low) / 2, np.inf)
    return ((inputs - (high + low) / 2) / half_span).clip(-1, 1).astype(np.float32)


def linear(inputs: Floats, layer: Arrays) -> Floats:
    """Apply the arrays of a `torch.nn.Linear` along the last axis."""
    # As one matrix, since a stack of small products is slower.
    rows = inputs.reshape(-1, inputs.shape[-1]) @ layer["weight"].T + layer["bias"]
    return rows.reshape(*inputs.shape[:-1], -1)
