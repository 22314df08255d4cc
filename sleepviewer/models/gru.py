"""A layer of gated recurrent units that reads a sequence in both directions."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.graphs import Network

_STEPS_AT_ONCE = 512  # so that memory does not grow with the sequence


class GruCell(NamedTuple):
    """One direction's arrays, as torch lays them out."""

    input_weight: Floats
    state_weight: Floats
    input_bias: Floats
    state_bias: Floats


class BidirectionalGru:
    def __init__(self, forward: GruCell, backward: GruCell) -> None:
        self._forward, self._backward = _in_onnx_order(forward), _in_onnx_order(backward)
        self._unit_count = forward.state_weight.shape[1]

    def __call__(self, rows: Floats) -> Floats:
        """Return the forward and the backward state side by side, for each row."""
        states = np.empty((len(rows), 2, self._unit_count), np.float32)
        self._run(self._forward, rows, states[:, 0])
        self._run(self._backward, rows[::-1], states[::-1, 1])
        return states.reshape(len(rows), -1)

    def _run(self, arrays: Sequence[Floats], rows: Floats, states: Floats) -> None:
        state = np.zeros(self._unit_count, np.float32)
        for first in range(0, len(rows), _STEPS_AT_ONCE):
            part = slice(first, first + _STEPS_AT_ONCE)
            states[part] = _network(self._unit_count)(rows[part, None], *arrays, state[None, None])[:, 0, 0]
            state = states[part][-1]


def _in_onnx_order(cell: GruCell) -> list[Floats]:
    gates = (np.split(array, 3) for array in cell)
    input_weight, state_weight, *biases = (np.concatenate([keep, reset, new])[None] for reset, keep, new in gates)
    return [input_weight, state_weight, np.hstack(biases)]


@cache
def _network(unit_count: int) -> Network:
    return Network(f"gru{unit_count}")
