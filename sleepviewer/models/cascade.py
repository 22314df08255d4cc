"""The network of CMVODL-SSC in numpy: min-max scaling, then a cascade of LSTMs with peephole connections.

Each level reads a window of epochs in both directions and gives stage scores. Besides the inputs, a level sees the
hidden state and the probabilities of the level before it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.bundles import Arrays, part
from sleepviewer.models.layers import linear, min_max_scaled
from sleepviewer.models.probabilities import sigmoid, softmax

WINDOW_EPOCHS = 64
_WINDOWS_AT_ONCE = 48


class LstmSteps(NamedTuple):
    """All that an LSTM computed, as steps × directions × (gates ×) units × windows."""

    gates: Floats  # input, forget, candidate, output
    cells: Floats  # has one more step: the zeros before the first
    hidden: Floats  # likewise


def peephole_lstm(drive: Floats, recurrent: Floats, peepholes: Floats) -> LstmSteps:
    """Run equations 2 to 4 of the paper.

    `drive` is the weighted input with its bias, as steps × directions × (gates · units) × windows. `recurrent` is
    directions × (gates · units) × units, and `peepholes` is directions × 3 × units × 1: input, forget and output.
    """
    (steps, directions, _, windows), units = drive.shape, recurrent.shape[-1]
    gates = drive.reshape(steps, directions, 4, units, windows).copy()
    cells, hidden = np.zeros((2, steps + 1, directions, units, windows), drive.dtype)
    peepholes = peepholes.repeat(windows, axis=-1)
    for step, gate in enumerate(gates):
        gate += (recurrent @ hidden[step]).reshape(gate.shape)
        gate[:, :2] = sigmoid(gate[:, :2] + peepholes[:, :2] * cells[step][:, None])
        gate[:, 2] = np.tanh(gate[:, 2])
        cells[step + 1] = cell = gate[:, 1] * cells[step] + gate[:, 0] * gate[:, 2]
        gate[:, 3] = sigmoid(gate[:, 3] + peepholes[:, 2] * cell)
        hidden[step + 1] = gate[:, 3] * np.tanh(cell)
    return LstmSteps(gates, cells, hidden)


def in_reading_order(values: Floats) -> Floats:
    """Turn steps × windows × (directions · n) into steps × directions × n × windows, the second direction reversed."""
    forward, backward = np.split(values.swapaxes(1, 2), 2, axis=1)
    return np.ascontiguousarray(np.stack([forward, backward[::-1]], axis=1))


def in_time_order(values: Floats) -> Floats:
    """Undo `in_reading_order`."""
    return np.concatenate([values[:, 0], values[::-1, 1]], axis=1).swapaxes(1, 2).copy()


def scaled_inputs(inputs: Floats, low: Floats, high: Floats) -> Floats:
    """Scale each column from -1 to 1. A missing value, as of a lost channel, lies in the middle."""
    return np.nan_to_num(min_max_scaled(inputs, low, high), copy=False)


@dataclass(frozen=True, eq=False)
class Cascade:
    weights: Arrays

    @property
    def hidden_size(self) -> int:
        return int(self.weights["0.head.weight"].shape[1])

    def run(self, inputs: Floats) -> tuple[Floats, Floats]:
        """Return the probabilities and the last level's hidden state for a night's inputs, an epoch to a row."""
        scaled = scaled_inputs(inputs, self.weights["low"], self.weights["high"])
        length = min(WINDOW_EPOCHS, len(inputs))
        starts = np.unique([*range(0, len(inputs) - length, WINDOW_EPOCHS // 2), len(inputs) - length])
        batches = np.array_split(np.arange(length)[:, None] + starts, len(starts) // _WINDOWS_AT_ONCE + 1, axis=1)
        outputs = np.hstack([np.concatenate(self.run_windows(scaled[epochs]), axis=-1) for epochs in batches])
        # Windows overlap, and each counts most in its middle, where it has context on both sides.
        taper = np.hanning(length + 2)[1:-1, None]
        sums, shares = np.zeros((len(inputs), outputs.shape[-1])), np.zeros((len(inputs), 1))
        for window, start in enumerate(starts):
            sums[start : start + length] += taper * outputs[:, window]
            shares[start : start + length] += taper
        probabilities, hidden = np.split((sums / shares).astype(np.float32), [-self.hidden_size], axis=1)
        return probabilities, hidden

    def run_windows(self, scaled: Floats) -> tuple[Floats, Floats]:
        """As `run`, for scaled inputs of steps × windows × columns."""
        front = seen = np.maximum(linear(scaled, part("front", self.weights)), 0)
        for level in range(sum(name.endswith(".recurrent") for name in self.weights)):
            weights = part(str(level), self.weights)
            drive = in_reading_order(linear(seen, part("drive", weights)))
            hidden = in_time_order(peephole_lstm(drive, weights["recurrent"], weights["peepholes"]).hidden[1:])
            probabilities = softmax(linear(hidden, part("head", weights)))
            seen = np.concatenate([front, hidden, probabilities], axis=-1)
        return probabilities, hidden
