"""GSSC's convolutional network, which describes one epoch of one channel by 1,280 values."""

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.graphs import Network
from sleepviewer.models.gssc_weights import Module

_EPOCHS_AT_ONCE = 8  # more would not stay in the processor's cache


def encoder_weights(network: Module) -> dict[str, Floats]:
    """Return the weights as the graph takes them: the quick convolutions are those of images, so kernels get 4 axes."""
    weights = network.all_weights()
    for name, array in weights.items():
        if name.endswith(".weight"):
            weights[name] = array[:, :, None] if array.ndim == 3 else array[:, None, None, None]
    return weights


class Encoder:
    def __init__(self, networks: Module, kind: str) -> None:
        self._network = Network(f"gssc_{kind}", encoder_weights(networks[kind]["net"]))

    def __call__(self, epochs: Floats) -> Floats:
        """Return a row of 1,280 values for each row of 2,560 samples."""
        firsts = range(0, len(epochs), _EPOCHS_AT_ONCE)
        return np.vstack([self._network(epochs[first : first + _EPOCHS_AT_ONCE, None, None]) for first in firsts])
