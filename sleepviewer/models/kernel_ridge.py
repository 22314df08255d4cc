"""Kernel ridge regression, with the radial and the wavelet kernel of EDLCOA-ESC."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sleepviewer.core import Floats

Kernel = Callable[[Floats], Floats]  # of distances
_ROWS_AT_ONCE = 2048


def radial_kernel(distances: Floats, a: float) -> Floats:
    return np.exp(-a * distances)


def wavelet_kernel(distances: Floats, frequency: float, f: float) -> Floats:
    """The paper's d and e appear only as their quotient, which is `frequency`."""
    return np.cos(frequency * distances) * np.exp(-distances * distances / f)


class KernelRidge(NamedTuple):
    kernel: Kernel
    centres: Floats
    weights: Floats

    def predict(self, rows: Floats) -> Floats:
        parts = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
        return np.concatenate([self.kernel(_distances(part, self.centres)) @ self.weights for part in parts])


def fit_kernel_ridge(kernel: Kernel, rows: Floats, targets: Floats, centres: Floats, c: float) -> KernelRidge:
    """With every row as a centre the weights are (I / c + K)⁻¹ targets; fewer give Nyström's approximation of it."""
    values, vectors = np.linalg.eigh(kernel(_distances(centres.astype(float), centres.astype(float))))
    # The wavelet kernel is not positive definite for every frequency.
    kept = values > 1e-5 * values[-1]
    basis = (vectors[:, kept] / np.sqrt(values[kept])).astype(rows.dtype)
    mapped = kernel(_distances(rows, centres)) @ basis
    weights = np.linalg.solve(mapped.T @ mapped + np.eye(basis.shape[1]) / c, mapped.T @ targets)
    return KernelRidge(kernel, centres, (basis @ weights).astype(rows.dtype))


def _distances(rows: Floats, centres: Floats) -> Floats:
    """Return root-mean-square differences, so that a kernel's width does not depend on the number of features."""
    squares = (rows * rows).sum(axis=1)[:, None] + (centres * centres).sum(axis=1) - 2 * rows @ centres.T
    return np.sqrt(np.maximum(squares, 0) / rows.shape[1])
