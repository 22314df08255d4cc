"""What every optimiser shares: the space, the budget and the record of trials."""

import math
from collections.abc import Callable, Generator, Mapping
from typing import NamedTuple, NoReturn

import numpy as np

from sleepviewer.core import SILENT, Floats, Monitor

# An optimiser gets the number of dimensions, the budget and a source of chance. It then yields points in the cube
# from -1 to 1 for as long as it is asked, and is sent the cost of each.
Proposals = Generator[Floats, float, NoReturn]
Optimiser = Callable[[int, int, np.random.Generator], Proposals]


class Range(NamedTuple):
    low: float
    high: float
    log: bool = False
    whole: bool = False

    def at(self, position: float) -> float:
        """Return the value at a position from -1 to 1."""
        share = (position + 1) / 2
        value = self.low * (self.high / self.low) ** share if self.log else self.low + (self.high - self.low) * share
        return round(value) if self.whole else value


class Trial(NamedTuple):
    values: dict[str, float]
    cost: float


class TrialHistory(NamedTuple):
    trials: list[Trial]  # in the order in which they ran

    @property
    def best(self) -> Trial:
        return min(self.trials, key=lambda trial: trial.cost)


def minimise(
    cost: Callable[[dict[str, float]], float],
    space: Mapping[str, Range],
    optimiser: Optimiser,
    budget: int,
    seed: int = 0,
    monitor: Monitor = SILENT,
) -> TrialHistory:
    """Call `cost` exactly `budget` times. A cost of NaN, as from training that diverged, counts as the worst."""
    if budget < 1 or not space:
        raise ValueError(f"a search needs a budget and a space; got {budget} trials of {len(space)} parameters")
    proposals = optimiser(len(space), budget, np.random.default_rng(seed))
    trials: list[Trial] = []
    for done in range(budget):
        monitor.step(done / budget, f"Trial {done + 1} of {budget}")
        point = proposals.send(trials[-1].cost) if trials else next(proposals)
        values = {name: span.at(float(at)) for (name, span), at in zip(space.items(), point, strict=True)}
        result = float(cost(values))
        trials.append(Trial(values, math.inf if math.isnan(result) else result))
    return TrialHistory(trials)


def first_population(dimensions: int, budget: int, rng: np.random.Generator) -> Floats:
    """Return an even number of random points, few enough that even a small budget lasts several generations."""
    return rng.uniform(-1, 1, (2 * min(max(round(math.sqrt(budget) / 2), 2), 20), dimensions))


def costs_of(points: Floats) -> Generator[Floats, float, Floats]:
    """Propose each point, and return their costs."""
    costs = np.empty(len(points))
    for index, point in enumerate(points):
        costs[index] = yield point
    return costs
