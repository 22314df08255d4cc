"""The competitive multi-verse optimiser of CMVODL-SSC.

The paper's equation 5 is garbled, and is read so. With the chance WEP, a coordinate of the loser moves by a random step
of up to TDR, towards the winner and towards the mean; otherwise it takes the winner's value. The step has a random
sign, and one coordinate always moves. WEP and TDR are not defined, so WEP rises from 0.2 to 1 and TDR is
1 − progress^(1/6).
"""

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.optimisers.search import Proposals, costs_of, first_population

_FIRST_WORMHOLE_CHANCE = 0.2
_EXPLOITATION = 6


def multiverse(dimensions: int, budget: int, rng: np.random.Generator) -> Proposals:
    """Universes meet in random pairs. The winner goes on unchanged, and the loser learns from it."""
    universes = first_population(dimensions, budget, rng)
    costs = yield from costs_of(universes)
    spent = len(universes)
    while True:
        one, other = rng.permutation(len(universes)).reshape(2, -1)
        won = costs[one] <= costs[other]
        winners, losers = np.where(won, one, other), np.where(won, other, one)
        universes[losers] = _learn(universes[losers], universes[winners], universes.mean(axis=0), spent / budget, rng)
        costs[losers] = yield from costs_of(universes[losers])
        spent += len(losers)


def _learn(losers: Floats, winners: Floats, mean: Floats, progress: float, rng: np.random.Generator) -> Floats:
    wormhole_chance = _FIRST_WORMHOLE_CHANCE + (1 - _FIRST_WORMHOLE_CHANCE) * progress  # WEP
    distance = 2 * (1 - progress ** (1 / _EXPLOITATION))  # TDR, times the width of the cube
    r1, r2, r3, chance = rng.random((4, *losers.shape))
    travelled = losers + (2 * r1 - 1) * distance + r2 * (winners - losers) + r3 * (mean - losers)
    # One coordinate always travels, or a trial could be spent on a copy of the winner.
    wormhole = (chance < wormhole_chance) | (chance == chance.min(axis=1, keepdims=True))
    return np.where(wormhole, travelled, winners).clip(-1, 1)
