"""The chimp optimiser's part in EDLCOA-ESC: it chooses the settings of an ensemble that is refitted to marks."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from sleepviewer.core import SILENT, Flags, Floats, Integers, Monitor
from sleepviewer.models.eye_ensemble import EnsembleSettings, fit_ensemble
from sleepviewer.models.optimisers.chimp import chimp
from sleepviewer.models.optimisers.search import Range, minimise

SEARCHED_SETTINGS = {
    "width": Range(8, 64, log=True, whole=True),
    "sparsity": Range(0.02, 0.5, log=True),
    "sparsity_weight": Range(0.01, 3, log=True),
    "decay": Range(1e-5, 0.03, log=True),
    "rate": Range(1e-3, 0.05, log=True),
    "ridge_c": Range(0.003, 30, log=True),
    "radial_a": Range(0.2, 5, log=True),
    "wavelet_frequency": Range(0.1, 3),
    "wavelet_f": Range(0.2, 8, log=True),
}
GROUP_COUNT = 3  # two to tune on, and one to check the result
_TRIALS = 16
_QUICK = {"steps": 120, "centres": 100}  # so that a search takes under a second
_LEAST_GROUP_WINDOWS, _MOST_GROUP_WINDOWS = 4, 300  # of each state
_LEAST_STANDARD_ERRORS = 2  # by which the tuned settings must win


class MarkedRows(NamedTuple):
    """A row of features for each marked window."""

    rows: Floats
    is_closed: Flags

    def chosen(self, flags: Flags) -> "MarkedRows":
        return MarkedRows(self.rows[flags], self.is_closed[flags])

    def balanced(self, most: int) -> "MarkedRows":
        """Take as many of each state, up to `most`, since how long each was marked says nothing about the rest."""
        states = [np.flatnonzero(flags) for flags in (~self.is_closed, self.is_closed)]
        count = min(max(map(len, states)), most)
        at = np.concatenate([windows[np.arange(count) * len(windows) // count] for windows in states])
        return MarkedRows(self.rows[at], self.is_closed[at])


def blocks_of_time(is_closed: Flags) -> Integers:
    """Cut each state's windows, which are in time order, into consecutive groups: neighbours are too alike to part."""
    groups = np.empty(len(is_closed), int)
    for flags in (~is_closed, is_closed):
        groups[flags] = np.arange(flags.sum()) * GROUP_COUNT // flags.sum()
    return groups


def tuned_settings(
    marked: MarkedRows, groups: Integers, usual: EnsembleSettings, monitor: Monitor = SILENT
) -> EnsembleSettings | None:
    """Tune on groups 0 and 1, each judged by a fit to the other. None unless that beats the `usual` in group 2."""
    counts = np.bincount(2 * groups + marked.is_closed, minlength=2 * GROUP_COUNT)
    if counts.min() < _LEAST_GROUP_WINDOWS:
        return None
    one, other, unseen = (marked.chosen(groups == group).balanced(_MOST_GROUP_WINDOWS) for group in range(GROUP_COUNT))

    def cost(values: dict[str, float]) -> float:
        settings = replace(usual, **_QUICK, **values)
        return float(_squared_errors(one, other, settings).mean() + _squared_errors(other, one, settings).mean())

    tuned = replace(usual, **_QUICK, **minimise(cost, SEARCHED_SETTINGS, chimp, _TRIALS, monitor=monitor).best.values)
    both = marked.chosen(groups < 2).balanced(2 * _MOST_GROUP_WINDOWS)
    gains = _squared_errors(both, unseen, usual) - _squared_errors(both, unseen, tuned)
    return tuned if gains.mean() > _LEAST_STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)) else None


def _squared_errors(fitted: MarkedRows, judged: MarkedRows, settings: EnsembleSettings) -> Floats:
    return (fit_ensemble(*fitted, settings).probabilities(judged.rows) - judged.is_closed) ** 2
