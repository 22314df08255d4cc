"""A layer of gated recurrent units that reads a sequence in both directions."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.graphs import Network


class GruCell(NamedTuple):
    """One direction's arrays, as torch lays them out."""

    input_weight: Floats
    state_weight: Floats
    input_bias: Floats
    state_bias: Floats


class BidirectionalGru:
    def __init__(self, forward: GruCell, backward: GruCell) -> None:
        input_weight, state_weight, *biases = map(_in_onnx_order, zip(forward, backward, strict=True))
        self._arrays = input_weight, state_weight, np.hstack(biases)
        self._network = _network(state_weight.shape[-1])

    def __call__(self, rows: Floats) -> Floats:
        """Return the forward and the backward state side by side, for each row."""
        return self._network(rows[:, None], *self._arrays).reshape(len(rows), -1)


def _in_onnx_order(directions: Sequence[Floats]) -> Floats:
    gates = [np.split(array, 3) for array in directions]
    joined = np.concatenate([gate for reset, keep, new in gates for gate in (keep, reset, new)])
    return joined.reshape(2, *directions[0].shape)


@cache
def _network(unit_count: int) -> Network:
    return Network(f"gru{unit_count}")
