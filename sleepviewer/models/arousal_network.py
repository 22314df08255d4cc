"""psgscoring's pretrained arousal network, `unet_v2`, run by our own code.

It is a U-Net of 21-tap convolutions. Run in the frequency domain, they give the same result for a third of the work.
"""

import hashlib
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sleepviewer.core import SILENT, Floats, ModelError, Monitor
from sleepviewer.core.threads import thread_team, wait_for
from sleepviewer.models.bundles import GRAPHS
from sleepviewer.models.probabilities import sigmoid

NAME = "unet_v2"
LAYERS_FILE = "arousal_layers.json"
RATE_HZ = 50
THRESHOLD = 0.3  # the working point that its makers chose
_SHA256 = "9a084f8814a517f5d0dc550261d70c88cf82289c6518e30eceae236060e219b3"
_POOLS = (2, 4, 4, 4)
_STRIDE = 128  # of all the pools together
_TAPS = 21
_BLOCK = 32
_WINDOW = _BLOCK + _TAPS - 1
_CONTEXT = 36 * _STRIDE  # a little more than the network sees on each side
_PIECE = 1024 * _STRIDE
_CACHED_VALUES = 2**18


class ArrayPlace(NamedTuple):
    offset: int  # in bytes, in the published file
    shape: tuple[int, ...]


def _transforms() -> tuple[Floats, Floats, Floats]:
    """Return the matrices for the signal, the kernel and the way back: a DFT with three real products a frequency."""
    turns = 2 * np.pi * np.outer(np.arange(_WINDOW // 2 + 1), np.arange(_WINDOW)) / _WINDOW
    cos, sin = np.cos(turns), np.sin(turns)
    ends, inner = [0, -1], slice(1, -1)
    signal = np.concatenate([cos[ends], cos[inner], sin[inner], (cos + sin)[inner]])
    kernel = np.concatenate([cos[ends], (cos + sin)[inner], (cos - sin)[inner], cos[inner]])
    back = np.concatenate([cos[ends] / 2, -sin[inner], -cos[inner], (cos + sin)[inner]]) * 2 / _WINDOW
    return signal.astype("f4"), kernel[:, :_TAPS].astype("f4"), back[:, :_BLOCK].T.astype("f4", order="C")


_FORWARD, _KERNEL, _BACK = _transforms()


class _Convolution(NamedTuple):
    weights: Floats  # products × inputs × outputs
    bias: Floats  # repeated for each sample of a block

    def __call__(self, *sources: Floats) -> Floats:
        """Convolve and rectify. The sources are samples × channels, and stand side by side."""
        products, inputs, outputs = self.weights.shape
        count = len(sources[0])
        blocks = -(-count // _BLOCK)
        padded = np.empty((blocks * _BLOCK + _TAPS - 1, inputs), np.float32)
        padded[: _TAPS // 2] = padded[_TAPS // 2 + count :] = 0
        np.concatenate(sources, axis=1, out=padded[_TAPS // 2 : _TAPS // 2 + count])
        windows = sliding_window_view(padded, _WINDOW, axis=0)[::_BLOCK].swapaxes(1, 2)
        result = np.empty((blocks, _BLOCK, outputs), np.float32)
        step = max(_CACHED_VALUES // (products * max(inputs, outputs)), inputs // 2)
        for first in range(0, blocks, step):
            part = result[first : first + step]
            mixed = (_FORWARD @ windows[first : first + step]).swapaxes(0, 1) @ self.weights
            np.matmul(_BACK, mixed.swapaxes(0, 1), out=part)
            part += self.bias
            np.maximum(part, 0, out=part)
        return result.reshape(-1, outputs)[:count]


class ArousalNetwork:
    def __init__(self) -> None:
        *hidden, (weights, self._bias) = _read_layers()
        self._weights = weights.ravel()
        self._layers = [
            _Convolution(np.tensordot(_KERNEL, kernel.T, 1), np.tile(bias, (_BLOCK, 1))) for kernel, bias in hidden
        ]

    def probabilities(self, signals: Floats, monitor: Monitor = SILENT) -> Floats:
        """Return the probability of arousal at each sample of standardised EEG, EOG and chin EMG, samples × 3."""
        padded = np.pad(signals.astype(np.float32, copy=False), ((0, -len(signals) % _STRIDE), (0, 0)))

        def piece(start: int) -> Floats:
            first = max(start - _CONTEXT, 0)
            return self._run(padded[first : start + _PIECE + _CONTEXT])[start - first :][:_PIECE]

        with thread_team() as team:
            pieces = [team.submit(piece, start) for start in range(0, len(padded), _PIECE)]
            wait_for(pieces, monitor, "Finding arousals")
        return np.concatenate([each.result() for each in pieces])[: len(signals)]

    def _run(self, signals: Floats) -> Floats:
        pairs = zip(self._layers[::2], self._layers[1::2], strict=True)
        first, second = next(pairs)
        levels = [second(first(signals))]
        for pool, (first, second) in zip(_POOLS, pairs, strict=False):
            levels.append(second(first(_pooled(levels[-1], pool))))
        features = levels.pop()
        for pool, (first, second) in zip(reversed(_POOLS), pairs, strict=True):
            features = second(first(levels.pop(), _stretched(features, pool)))
        return sigmoid(features @ self._weights + self._bias)


def _pooled(features: Floats, factor: int) -> Floats:
    while factor > 1:
        features, factor = np.maximum(features[::2], features[1::2]), factor // 2
    return features


def _stretched(features: Floats, factor: int) -> Floats:
    """Interpolate linearly between the centres of the samples."""
    shifts = (np.arange(factor, dtype=np.float32) + 0.5) / factor - 0.5
    shares = np.stack([np.maximum(-shifts, 0), 1 - np.abs(shifts), np.maximum(shifts, 0)], axis=1)
    neighbours = sliding_window_view(np.pad(features, ((1, 1), (0, 0)), "edge"), 3, axis=0).swapaxes(1, 2)
    return (shares @ neighbours).reshape(-1, features.shape[1])


def published_file() -> bytes:
    """Return the network's file, without importing psgscoring, which is slow to load."""
    package = find_spec("psgscoring")
    path = Path(package.origin).parent / "data" / f"arousal_{NAME}.onnx" if package and package.origin else None
    content = path.read_bytes() if path and path.is_file() else b""
    if hashlib.sha256(content).hexdigest() != _SHA256:
        raise ModelError(f"psgscoring's {NAME} network is missing or has changed; install psgscoring 0.37 again")
    return content


def _read_layers() -> list[list[Floats]]:
    """Return each convolution's kernel and bias. The checksum vouches for their places."""
    content = published_file()
    layers = msgspec.json.decode((GRAPHS / LAYERS_FILE).read_bytes(), type=list[list[ArrayPlace]])
    return [[np.ndarray(place.shape, "<f4", content, place.offset).copy() for place in layer] for layer in layers]
