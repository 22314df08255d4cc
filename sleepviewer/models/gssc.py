"""The Greifswald Sleep Stage Classifier (Hanna and Flöel, 2023).

A convolutional network describes each epoch of each channel. The descriptions of one EEG and one EOG are mixed, and
a recurrent network reads the mixtures of the whole night in both directions.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from sleepviewer.core import SILENT, Flags, Floats, Monitor
from sleepviewer.models.gru import BidirectionalGru, GruCell
from sleepviewer.models.gssc_encoder import Encoder
from sleepviewer.models.gssc_weights import Module, read_network

NAME = "GSSC 0.0.9"
SAMPLES_PER_EPOCH = 2560
BAND_HZ = (0.3, 30.0)
ENCODED_VALUES = 1280
EPOCHS_AT_ONCE = 256  # for the layers that take each epoch alone, so that their memory does not grow with the night
LEAK = 0.2
NORM_EPSILON = 1e-5
_MIXED_VALUES = 512
_RECURRENT_LAYERS = 5


class Reading(NamedTuple):
    """What the networks make of one pairing of channels. Each array has a row for each epoch."""

    epoch_logits: Floats  # from the epoch alone
    night_logits: Floats  # from the epoch in its night
    night_state: Floats  # what the night's logits are drawn from


def _activated(values: Floats, norm: Module) -> Floats:
    groups = values.reshape(len(values), norm.num_groups, -1)
    centred = groups - np.einsum("egc->eg", groups)[..., None] / groups.shape[-1]
    centred /= np.sqrt(np.einsum("egc,egc->eg", centred, centred) / groups.shape[-1] + NORM_EPSILON)[..., None]
    return _rectified(centred.reshape(values.shape) * norm.weights() + norm.weights("bias"))


def _rectified(values: Floats) -> Floats:
    return np.maximum(values, LEAK * values)


def _linear(values: Floats, layer: Module) -> Floats:
    return values @ layer.weights().reshape(-1, values.shape[1]).T + layer.weights("bias")


def _dense(values: Floats, network: Module) -> Floats:
    for norm, layer in zip(network.parts("Norm"), network.parts("Conv FC"), strict=True):
        values = _linear(_activated(values, norm), layer)
    return values


def _recurrent_layer(gru: Module, layer: int) -> BidirectionalGru:
    names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    cells = (GruCell(*(gru.weights(f"{name}_l{layer}{way}") for name in names)) for way in ("", "_reverse"))
    return BidirectionalGru(*cells)


class Gssc:
    """The networks. Several threads may use them at once."""

    def __init__(self) -> None:
        self._epoch = read_network("sig_net_v1.pt")
        self._night = read_network("gru_net_v1.pt")
        self._recurrent_layers = [_recurrent_layer(self._night["gru"], layer) for layer in range(_RECURRENT_LAYERS)]
        # An encoder takes epochs filtered to BAND_HZ and scaled to unit variance over the night.
        self.encode_eeg = Encoder(self._epoch["sig_net"], "eeg")

    @cached_property
    def encode_eog(self) -> Encoder:
        """It is loaded on use, since the first suggestions do without it."""
        return Encoder(self._epoch["sig_net"], "eog")

    def read(self, mixed: Floats, monitor: Monitor = SILENT) -> Reading:
        """Stage a night from what `mix` made of its epochs."""
        decision = self._epoch["dec_net"]["net"]
        parts = [slice(first, first + EPOCHS_AT_ONCE) for first in range(0, len(mixed), EPOCHS_AT_ONCE)]
        epoch_logits = [_linear(_rectified(_dense(mixed[part], decision)), decision["Conv Decoder"]) for part in parts]
        state = mixed
        for layer in self._recurrent_layers:
            monitor.step(0)
            state = layer(state)
        for part in parts:
            state[part] = _activated(state[part], self._night["norm"])
        return Reading(np.vstack(epoch_logits), _linear(state, self._night["fc"]), state)

    def mix(self, eeg: Floats, eog: Floats | None = None) -> Floats:
        """Join an encoded EEG and EOG. The EOG is NaN in the epochs that have to do without it."""
        mixers = self._epoch["mix_net"]
        paired: Flags = np.zeros(len(eeg), bool) if eog is None else ~np.isnan(eog[:, 0])
        mixed = np.empty((len(eeg), _MIXED_VALUES), np.float32)
        if not paired.all():
            mixed[~paired] = _dense(eeg[~paired], mixers["eeg"]["net"])
        if eog is not None and paired.any():
            mixed[paired] = _dense(np.hstack([eeg[paired], eog[paired]]), mixers["eeg eog"]["net"])
        return mixed


@cache
def load_gssc() -> Gssc:
    """Return GSSC's networks, with the weights from its installed package."""
    return Gssc()
