"""Boosted trees that LightGBM trained, evaluated in numpy: that saves a second a night (benchmarks/trees.py).

Leaves are numbered from left to right, one bit each. Every split that sends a row to the right rules out the leaves
on its left, and the row ends in the first leaf that is left over (QuickScorer, Lucchese and others, 2015). So all
trees and rows advance together, with no walk from node to node.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from sleepviewer.core import Flags, Floats, Integers
from sleepviewer.models.bundles import Arrays

MAX_LEAVES = 64
_CELLS_AT_ONCE = 2**17  # trees × rows; the working arrays then stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Forest:
    columns: Integers  # trees × splits
    thresholds: Floats  # trees × splits; a value above goes right
    missing_goes_right: Flags  # trees × splits
    left_leaves: Integers  # trees × splits, as bits
    leaf_values: Floats  # rounds × outputs × leaves

    @classmethod
    def from_booster(cls, booster: Any) -> Self:
        """Convert a `lightgbm.Booster` with numerical splits and at most `MAX_LEAVES` leaves a tree."""
        model = booster.dump_model()
        trees = model["tree_info"]
        leaf_count = max(2, *(tree["num_leaves"] for tree in trees))
        if leaf_count > MAX_LEAVES:
            raise ValueError(f"a tree has {leaf_count} leaves; train with num_leaves of at most {MAX_LEAVES}")
        shape = (len(trees), leaf_count - 1)
        columns, thresholds, missing = np.zeros(shape, np.int32), np.zeros(shape), np.zeros(shape, bool)
        left_leaves = np.zeros(shape, np.min_scalar_type(2**leaf_count - 1))
        values = np.zeros((len(trees), leaf_count), np.float32)
        for index, tree in enumerate(trees):
            leaves: list[float] = []
            for split, row in enumerate(_splits(tree["tree_structure"], leaves)):
                at = index, split
                columns[at], thresholds[at], missing[at], left_leaves[at] = row
            values[index, : len(leaves)] = leaves
        values_by_output = values.reshape(-1, model["num_tree_per_iteration"], leaf_count)
        return cls(columns, _rounded_down(thresholds), missing, left_leaves, values_by_output)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*(arrays[field.name] for field in fields(cls)))

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def scores(self, rows: Floats) -> Floats:
        """Return rows × outputs of LightGBM's raw scores, for inputs in single precision. NaN is a missing value."""
        by_column = np.ascontiguousarray(rows.T, np.float32)
        columns = self.columns
        missing = np.isnan(by_column)
        if missing.any():
            columns = columns + len(by_column) * self.missing_goes_right
            by_column = np.concatenate([np.where(missing, end, by_column) for end in (-np.inf, np.inf)])
        scores = np.empty((len(rows), self.leaf_values.shape[1]), np.float32)
        step = max(_CELLS_AT_ONCE // len(columns), 128)
        for first in range(0, len(rows), step):
            scores[first : first + step] = self._sum_leaves(by_column[:, first : first + step].copy(), columns).T
        return scores

    def _sum_leaves(self, by_column: Floats, columns: Integers) -> Floats:
        ruled_out = np.zeros((len(columns), by_column.shape[1]), self.left_leaves.dtype)
        for column, threshold, leaves in zip(columns.T, self.thresholds.T, self.left_leaves.T, strict=True):
            ruled_out |= (by_column[column] > threshold[:, None]) * leaves[:, None]
        leaf = np.bitwise_count(ruled_out & ~(ruled_out + 1))
        rounds, outputs, leaf_count = self.leaf_values.shape
        values = self.leaf_values.take(leaf + leaf_count * np.arange(len(columns))[:, None])
        return values.reshape(rounds, outputs, -1).sum(axis=0)


def _splits(node: dict[str, Any], leaves: list[float]) -> Iterator[tuple[int, float, bool, int]]:
    """Yield each split below a node, and append the values of its leaves from left to right."""
    if "leaf_value" in node:
        leaves.append(node["leaf_value"])
        return
    if node["decision_type"] != "<=" or node["missing_type"] == "Zero":
        raise ValueError("categorical features and zero_as_missing are not supported")
    first = len(leaves)
    yield from _splits(node["left_child"], leaves)
    # Where training saw no missing value, LightGBM reads one as zero.
    missing_goes_right = not node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] < 0
    yield node["split_feature"], node["threshold"], missing_goes_right, 2 ** len(leaves) - 2**first
    yield from _splits(node["right_child"], leaves)


def _rounded_down(thresholds: Floats) -> Floats:
    """Return single-precision thresholds that split single-precision inputs exactly as the doubles do."""
    largest = np.finfo(np.float32).max
    nearest = thresholds.clip(-largest, largest).astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, -largest), nearest)
