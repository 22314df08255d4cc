"""The convolutional and recurrent apnea network: a night here takes a small part of torch's import time.

model_training/apnea/networks.py builds the same network in torch, and exports the arrays that are read here.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sleepviewer.core import Floats
from sleepviewer.models.bundles import Arrays, part
from sleepviewer.models.gru import BidirectionalGru, GruCell
from sleepviewer.models.layers import linear


class ConvolutionShape(NamedTuple):
    width: int  # of its output
    kernel: int
    stride: int = 1
    dilation: int = 1

    @property
    def span(self) -> int:
        return self.dilation * (self.kernel - 1) + 1

    @property
    def padding(self) -> int:
        return (self.span - self.stride + 1) // 2


# Those with a stride of one are added to their input. Together they leave ten steps a minute.
CONVOLUTIONS = (
    ConvolutionShape(16, 12, 4),
    ConvolutionShape(24, 7, 3),
    ConvolutionShape(24, 5),
    ConvolutionShape(24, 5, dilation=2),
)
POOLED_STEPS = 5  # in each minute


def apnea_logits(arrays: Arrays, waves: Floats, features: Floats) -> Floats:
    """Return each minute's log odds of apnea, from waves × samples and minutes × features."""
    steps = waves.T
    for index, shape in enumerate(CONVOLUTIONS):
        padded = np.pad(steps, ((shape.padding, shape.padding), (0, 0)))
        patches = sliding_window_view(padded, shape.span, axis=0)[:: shape.stride, :, :: shape.dilation]
        found = np.maximum(linear(patches.reshape(len(patches), -1), part(f"convolution{index}", arrays)), 0)
        steps = found + steps if shape.stride == 1 else found
    pooled = steps.reshape(len(features), POOLED_STEPS, -1, steps.shape[1]).mean(axis=2).reshape(len(features), -1)
    minutes = np.maximum(linear(pooled, part("waves", arrays)) + linear(features, part("features", arrays)), 0)
    gru = BidirectionalGru(_cell(part("forward", arrays)), _cell(part("backward", arrays)))
    return linear(np.hstack([gru(minutes), minutes]), part("output", arrays))[:, 0]


def _cell(arrays: Arrays) -> GruCell:
    return GruCell(arrays["input.weight"], arrays["state.weight"], arrays["input.bias"], arrays["state.bias"])
