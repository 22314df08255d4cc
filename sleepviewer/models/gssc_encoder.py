"""GSSC's convolutional network, which describes one epoch of one channel by 1,280 values.

Nearly all the time of staging is spent here. Every convolution is three samples wide, so Winograd's method gets five
outputs from seven products in place of fifteen. To make each step of it one matrix product, a signal is held as
phases × tiles × epochs × channels, where sample n is phase n % 5 of tile n // 5.
"""

import math

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.gssc_weights import Module

LEAK = 0.2
NORM_EPSILON = 1e-5

_PHASES = 5
_POINTS = np.array([0, 0.5, -0.5, 1, -1, 2, -2])
_SAMPLES_TO_POINTS = np.linalg.inv(np.vander(_POINTS, 7, increasing=True)).T.astype(np.float32, order="C")
_KERNEL_TO_POINTS = np.vander(_POINTS, 3, increasing=True).astype(np.float32)
_POINTS_TO_SAMPLES = np.vander(_POINTS, _PHASES, increasing=True).T.astype(np.float32, order="C")
_MEAN_OF_THREE = sum(np.eye(_PHASES, 7, shift, dtype=np.float32) for shift in range(3)) / np.float32(3)

_CACHED_VALUES = 170_000  # arrays of this size stay in the processor's cache
_ROW_VALUES = 2048  # numpy is slow on rows much shorter than this


class _Scratch:
    """Arrays that are used again by each layer: fresh memory would cost more than the arithmetic on it."""

    def __init__(self) -> None:
        self._memory: dict[str, Floats] = {}

    def __call__(self, name: str, *shape: int) -> Floats:
        size = math.prod(shape)
        if name not in self._memory or self._memory[name].size < size:
            self._memory[name] = np.empty(size, np.float32)
        return self._memory[name][:size].reshape(shape)


def _fill_margins(padded: Floats) -> Floats:
    """Give each tile, which lies in phases 1 to 5, the sample before it and the one after it."""
    padded[0, 0] = padded[-1, -1] = 0
    padded[0, 1:] = padded[-2, :-1]
    padded[-1, :-1] = padded[1, 1:]
    return padded


def _padded(signal: Floats, scratch: _Scratch) -> Floats:
    padded = scratch("padded", 7, *signal.shape[1:])
    padded[1:-1] = signal
    return _fill_margins(padded)


def _mix_phases(matrix: Floats, signal: Floats, out: Floats) -> Floats:
    np.matmul(matrix, signal.reshape(len(signal), -1), out=out.reshape(len(out), -1))
    return out


def _every_other_sample(signal: Floats) -> Floats:
    return np.concatenate([signal[0::2, 0::2], signal[1::2, 1::2]])


def _mix_channels(signal: Floats, layer: Module) -> Floats:
    weight = layer.weights().reshape(-1, signal.shape[-1])
    mixed = signal.reshape(-1, signal.shape[-1]) @ weight.T
    mixed += layer.weights("bias")
    return mixed.reshape(*signal.shape[:-1], -1)


class _Layer:
    """Group normalisation, a leaky rectifier and a convolution."""

    def __init__(self, norm: Module, convolution: Module) -> None:
        self._gain = norm.weights().reshape(norm.num_groups, -1)
        self._bias = norm.weights("bias").reshape(norm.num_groups, -1)
        kernel = convolution.weights()
        # points × inputs × outputs; the transposed view costs a matrix product nothing
        self._kernel = (_KERNEL_TO_POINTS @ kernel.reshape(-1, 3).T).reshape(7, *kernel.shape[:2]).swapaxes(1, 2)
        self.halves = convolution.stride[0] == 2

    def __call__(self, signal: Floats, scratch: _Scratch) -> Floats:
        """The result lasts until the next layer has read it."""
        _, tiles, epochs, inputs = signal.shape
        outputs = self._kernel.shape[-1]
        padded = scratch("padded", 7, tiles, epochs, inputs)
        self._activate(signal, padded[1:-1], scratch)
        points = _mix_phases(_SAMPLES_TO_POINTS, _fill_margins(padded), scratch("points", 7, tiles * epochs, inputs))
        products = np.matmul(points, self._kernel, out=scratch("padded", 7, tiles * epochs, outputs))
        result = _mix_phases(_POINTS_TO_SAMPLES, products, scratch("points", _PHASES, tiles, epochs, outputs))
        return _every_other_sample(result) if self.halves else result

    def _activate(self, signal: Floats, out: Floats, scratch: _Scratch) -> None:
        _, tiles, epochs, channels = signal.shape
        tiles_in_row = min(tiles, 1 << (_ROW_VALUES // (epochs * channels)).bit_length())
        rows = signal.reshape(-1, tiles_in_row * epochs * channels)
        moments = np.empty((2, rows.shape[1]), np.float32)
        np.matmul(np.ones(len(rows), np.float32), rows, out=moments[0])
        np.einsum("ij,ij->j", rows, rows, out=moments[1])
        by_channel = moments.reshape(2, tiles_in_row, epochs, *self._gain.shape).sum(axis=1)
        mean, square = by_channel @ np.full((self._gain.shape[1], 1), epochs * len(self._gain) / signal.size, "f")
        scale, shift = np.empty((2, tiles_in_row, *by_channel.shape[1:]), np.float32)
        scale[:] = self._gain / np.sqrt(np.abs(square - mean * mean) + NORM_EPSILON)
        shift[:] = self._bias - mean * scale[0]
        normal = np.multiply(rows, scale.ravel(), out=out.reshape(rows.shape))
        normal += shift.ravel()
        np.maximum(normal, np.multiply(normal, LEAK, out=scratch("points", *rows.shape)), out=normal)


class _Block:
    """Two layers, and in all blocks but one a shortcut around them."""

    def __init__(self, block: Module) -> None:
        self._first, self._second = map(_Layer, block["net"].parts("Norm"), block["net"].parts("Conv"))
        self._has_shortcut = "shortcut" in block
        self._widening = block["shortcut"].parts("Conv") if self._has_shortcut else []
        self.halves = self._first.halves
        self.channels = len(block["net"]["Norm 1"].weights())

    def __call__(self, signal: Floats, scratch: _Scratch) -> Floats:
        shortcut = signal
        if self.halves:
            pooled = _mix_phases(_MEAN_OF_THREE, _padded(signal, scratch), scratch("points", *signal.shape))
            shortcut = _every_other_sample(pooled)
        for layer in self._widening:
            shortcut = _mix_channels(shortcut, layer)
        result = self._second(self._first(signal, scratch), scratch)
        if not self._has_shortcut:
            return result.copy()
        shortcut += result
        return shortcut


class Encoder:
    def __init__(self, network: Module) -> None:
        self._entry = network["Conv 0"]
        # The blocks of one level work on signals of one length.
        self._levels: list[list[_Block]] = [[]]
        for block in map(_Block, network.parts("Res")):
            self._levels[-1].append(block)
            if block.halves:
                self._levels.append([])
        self._levels = [level for level in self._levels if level]

    def __call__(self, epochs: Floats) -> Floats:
        """Return a row of 1,280 values for each row of 2,560 samples. It is fastest on 64 rows or more."""
        signal = np.ascontiguousarray(epochs.reshape(len(epochs), -1, _PHASES, 1).transpose(2, 1, 0, 3), np.float32)
        with np.errstate():
            np.setbufsize(256)  # keeps numpy from copying rows into longer ones
            encoded = self._through(len(self._levels), signal, _Scratch())
        return encoded.transpose(2, 3, 1, 0).reshape(len(epochs), -1)

    def _through(self, level_count: int, samples: Floats, scratch: _Scratch) -> Floats:
        """Run the first levels. Early ones hold more values for an epoch, and so take fewer epochs at a time."""
        if level_count == 0:
            padded = _padded(samples, scratch)
            return _mix_channels(np.concatenate([padded[:-2], padded[1:-1], padded[2:]], axis=-1), self._entry)
        level = self._levels[level_count - 1]
        if (samples.size >> (level_count - 1)) * level[0].channels > _CACHED_VALUES:
            halves = np.array_split(samples, 2, axis=2)
            return np.concatenate([self._through(level_count, half, scratch) for half in halves], axis=2)
        signal = self._through(level_count - 1, samples, scratch)
        for block in level:
            signal = block(signal, scratch)
        return signal
