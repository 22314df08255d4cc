"""What the decisions so far say about each undecided epoch.

Decisions reach an epoch by several kinds of closeness: in time, in the signal, and in what the model made of it. Each
kind gives the stages that were decided close by, and how far those lay from the model's probabilities. Some kinds
average the decisions. Others regress on them as a Gaussian process does, so that like decisions do not count twice.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sleepviewer.core import MODEL_STAGES, Floats, Integers, Stage
from sleepviewer.indices.concordance import NO_STAGE, stage_codes

_ONE_HOT = np.eye(len(MODEL_STAGES), dtype=np.float32)
# Time runs faster where the model's opinion changes, so a decision says less across a change of stage. Each pair is
# the epochs, and the amount of change, that make one unit of distance.
_TIME_SCALES = ((1.6, 0.55), (6, 2), (25, 5))
_NEAREST_SCALE = (20, 1.4)
_NOISE = 0.7  # the variance of one decision, beside a closeness of at most 1
_MOST_REGRESSED = 192  # decisions; the work of a regression grows with their cube
_EPOCHS_AT_ONCE = 256
_REACH_EPOCHS = 1200  # ten hours; keeps the work in proportion to the length of a recording of days


class Evidence(NamedTuple):
    epochs: Integers
    context: Floats  # the model's opinion of the epoch and its neighbours
    decided: Floats  # all zero while nothing is decided


def decided_stages(decisions: Mapping[int, Stage], epoch_count: int) -> Integers:
    """Return the `stage_codes` of all epochs. One decided as U counts as undecided."""
    stages = np.full(epoch_count, NO_STAGE)
    stages[list(decisions)] = stage_codes(decisions.values())
    return stages


class _Closeness(NamedTuple):
    """Each is a table of epochs × other epochs, from 0 to 1."""

    averaged: list[Floats]
    overall: Floats
    in_signal: Floats


class Distances:
    """How far the epochs of a prediction lie from each other."""

    def __init__(self, probabilities: Floats, embedding: Floats | None) -> None:
        self._staged = ~np.isnan(probabilities[:, 0])
        self._prior = np.nan_to_num(probabilities).astype(np.float32)
        roots = np.sqrt(self._prior)
        padded = np.pad(roots, ((1, 1), (0, 0)), "edge")
        self._context = np.hstack([roots, padded[:-2], padded[2:]])
        self._change = np.cumsum(((roots - padded[:-2]) ** 2).sum(axis=1))
        signal = self._signal(embedding)
        self._places = (
            1.6 * roots,
            np.hstack([1.1 * signal, 0.6 * self._context]),
            np.hstack([2.4 * signal, 0.4 * self._context]),
        )

    def evidence(self, stages: Integers) -> Iterator[Evidence]:
        """Yield the undecided epochs, part by part, given the `decided_stages`."""
        decided = np.flatnonzero(self._staged & (stages >= 0))
        chosen = _ONE_HOT[stages[decided]]
        decision_rows = np.column_stack([chosen, chosen - self._prior[decided], np.ones(len(decided), np.float32)])
        waiting = np.flatnonzero(self._staged & (stages < 0))
        regressed = _thinned(len(decided))
        among = self._closeness(decided[regressed], decided[regressed])
        overall, in_signal = np.zeros((2, len(decided), decision_rows.shape[1] - 1), np.float32)
        overall[regressed] = _solved(among.overall, decision_rows[regressed, :-1])
        in_signal[regressed] = _solved(among.in_signal, decision_rows[regressed, :-1])
        for first in range(0, len(waiting), _EPOCHS_AT_ONCE):
            epochs = waiting[first : first + _EPOCHS_AT_ONCE]
            near = slice(*np.searchsorted(decided, [epochs[0] - _REACH_EPOCHS, epochs[-1] + _REACH_EPOCHS]))
            closeness = self._closeness(epochs, decided[near])
            sums = [weights @ decision_rows[near] for weights in closeness.averaged]
            means = [each[:, :-1] / (each[:, -1:] + 1) for each in sums]
            fits = [closeness.overall @ overall[near], closeness.in_signal @ in_signal[near]]
            nearest = self._nearest(epochs, decided, decision_rows)
            yield Evidence(epochs, self._context[epochs], np.hstack([*means, *fits, *nearest]))

    def reach(self, looks: Integers, epochs: Integers, stages: Integers) -> Floats:
        """Return looks × epochs: the share of a look's surprise that would carry over, beyond what is decided."""
        decided = np.flatnonzero(self._staged & (stages >= 0))
        decided = decided[_thinned(len(decided))]
        closeness = self._closeness(np.concatenate([decided, looks]), np.concatenate([decided, epochs])).overall
        count = len(decided)
        explained = _solved(closeness[:count, :count], closeness[count:, :count].T).T
        unexplained = 1 - (explained * closeness[count:, :count]).sum(axis=1, keepdims=True)
        return (closeness[count:, count:] - explained @ closeness[:count, count:]) / (unexplained + _NOISE)

    def _signal(self, embedding: Floats | None) -> Floats:
        if embedding is None or not self._staged.any():
            return np.zeros((len(self._prior), 0), np.float32)
        values = np.nan_to_num(embedding).astype(np.float32)
        return values / (np.sqrt(values[self._staged].var(axis=0).sum()) + 1e-6)

    def _time(self, epochs: Integers, scale: tuple[float, float]) -> Floats:
        return (epochs / scale[0] + self._change[epochs] / scale[1]).astype(np.float32)

    def _closeness(self, epochs: Integers, others: Integers) -> _Closeness:
        minute, minutes, quarter_hour = (
            _faded(np.abs(self._time(epochs, scale)[:, None] - self._time(others, scale))) for scale in _TIME_SCALES
        )
        opinion, broadly, narrowly = (_alike(places[epochs], places[others]) for places in self._places)
        return _Closeness(
            [minute, minutes, quarter_hour, opinion, opinion * np.sqrt(quarter_hour)],
            overall=0.25 * (minute + minutes) + 0.15 * (quarter_hour + narrowly) + 0.2 * broadly,
            in_signal=0.5 * (broadly + narrowly),
        )

    def _nearest(self, epochs: Integers, decided: Integers, decision_rows: Floats) -> Iterator[Floats]:
        """Yield what was decided last before each epoch, and first after it."""
        after = np.searchsorted(decided, epochs)
        # The extra row stands for no decision, at either end.
        decision_rows, decided = np.pad(decision_rows, ((0, 1), (0, 0))), np.append(decided, 0)
        for nearest in (after - 1, after):
            distance = np.abs(self._time(epochs, _NEAREST_SCALE) - self._time(decided[nearest], _NEAREST_SCALE))
            yield decision_rows[nearest] * _faded(distance)[:, None]
            yield decision_rows[nearest] / np.maximum(np.abs(epochs - decided[nearest]), 1).astype(np.float32)[:, None]


def _thinned(count: int) -> Integers:
    return np.linspace(0, count - 1, min(count, _MOST_REGRESSED)).round().astype(np.intp)


def _solved(closeness: Floats, rows: Floats) -> Floats:
    return np.linalg.solve(closeness + _NOISE * np.eye(len(closeness), dtype=np.float32), rows)


def _alike(here: Floats, there: Floats) -> Floats:
    return _faded((here**2).sum(axis=1)[:, None] + (there**2).sum(axis=1) - 2 * here @ there.T)


def _faded(distances: Floats) -> Floats:
    # Far below this, arithmetic on the tiny results would be slow.
    return np.exp(-np.minimum(distances, 30))
