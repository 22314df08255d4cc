import math

import numpy as np
import pytest

from benchmarks.optimisers import FUNCTIONS, least_found
from sleepviewer.core import Cancelled, Monitor
from sleepviewer.models.optimisers.chimp import chimp
from sleepviewer.models.optimisers.multiverse import multiverse
from sleepviewer.models.optimisers.search import Range, minimise
from sleepviewer.training.optimisers.random_search import random_search

SPACE = {"rate": Range(1e-4, 1e-1, log=True), "units": Range(8, 64, whole=True)}
every_optimiser = pytest.mark.parametrize("optimiser", [random_search, multiverse, chimp])


def cost(values):
    return abs(math.log10(values["rate"]) + 2) + abs(values["units"] - 20) / 20


@every_optimiser
@pytest.mark.parametrize("budget", [1, 5, 37])
def test_spends_exactly_the_budget_inside_the_space(optimiser, budget):
    trials = minimise(cost, SPACE, optimiser, budget).trials
    assert len(trials) == budget
    assert all(1e-4 <= values["rate"] <= 0.1000001 and values["units"] in range(8, 65) for values, _ in trials)


@every_optimiser
def test_the_seed_decides_the_search(optimiser):
    first, again, other = (minimise(cost, SPACE, optimiser, 20, seed) for seed in (1, 1, 2))
    assert first == again != other


@every_optimiser
def test_a_diverged_trial_never_wins(optimiser):
    search = minimise(lambda values: math.nan if values["rate"] > 3e-3 else cost(values), SPACE, optimiser, 30)
    assert search.best.values["rate"] <= 3e-3


@pytest.mark.parametrize("optimiser", [multiverse, chimp])
@pytest.mark.parametrize("function", FUNCTIONS)
def test_beats_random_search_at_equal_budget(optimiser, function):
    def median(optimiser):
        return np.median([least_found(function, optimiser, 400, seed) for seed in range(7)])

    assert median(optimiser) < median(random_search)


def test_can_be_cancelled():
    with pytest.raises(Cancelled):
        minimise(cost, SPACE, multiverse, 10, monitor=Monitor(cancelled=lambda: True))


def test_refuses_an_empty_budget():
    with pytest.raises(ValueError, match="0 trials"):
        minimise(cost, SPACE, chimp, 0)
