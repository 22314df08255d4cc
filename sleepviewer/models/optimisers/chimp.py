"""The chimp optimiser of EDLCOA-ESC, equations 11 to 18.

The four leaders are the best points so far. The paper does not name its chaotic map, so it is the logistic map. Nor
does it give the curves of f, so f is 2.5 × (1 − progress^p), with p of 1/4, 1/3, 1/2 and 1 for the four leaders.
"""

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.optimisers.search import Proposals, costs_of, first_population

_FIRST_REACH = 2.5
# The attacker, the barrier, the chaser and the driver each narrow their reach along a curve of their own.
_CURVES = np.array([1 / 4, 1 / 3, 1 / 2, 1])


def chimp(dimensions: int, budget: int, rng: np.random.Generator) -> Proposals:
    """Every chimp moves to the mean of four guesses at the prey, made from the four best points so far."""
    chimps = first_population(dimensions, budget, rng)
    leaders = chimps[:0]
    leader_costs: Floats = np.empty(0)
    shape = (len(_CURVES), *chimps.shape)
    chaos = rng.uniform(0.05, 0.95, shape)
    spent = 0
    while True:
        costs = np.concatenate([leader_costs, (yield from costs_of(chimps))])
        best = costs.argsort(kind="stable")[: len(_CURVES)]
        leaders, leader_costs = np.concatenate([leaders, chimps])[best], costs[best]
        spent += len(chimps)
        f = _FIRST_REACH * (1 - (spent / budget) ** _CURVES)[:, None, None]
        a, c = f * (2 * rng.random(shape) - 1), 2 * rng.random(shape)
        chaos = 4 * chaos * (1 - chaos)  # the logistic map
        prey = leaders[:, None]
        chimps = (prey - a * np.abs(c * prey - chaos * chimps)).mean(axis=0).clip(-1, 1)
