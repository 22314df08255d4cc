"""Compare the optimisers with random search at equal budgets, on standard functions.

python benchmarks/optimisers.py

The median of the least value found, in five dimensions over 30 seeds. The optimum, 0, is moved off the centre.

| Function | Trials | Random search | Multi-verse | Chimp |
|---|---|---|---|---|
| Sphere | 20 | 15.1 | 13.3 | 10.9 |
| Sphere | 100 | 6.85 | 0.385 | 0.526 |
| Sphere | 1000 | 2.68 | 0.00216 | 0.000927 |
| Rosenbrock | 20 | 394 | 541 | 377 |
| Rosenbrock | 100 | 129 | 20.6 | 34.7 |
| Rosenbrock | 1000 | 32.9 | 2.75 | 2.14 |
| Rastrigin | 20 | 56.6 | 46.2 | 44.8 |
| Rastrigin | 100 | 40.3 | 21.3 | 22 |
| Rastrigin | 1000 | 27 | 5.73 | 7.64 |
| Ackley | 20 | 19.2 | 18.6 | 18.3 |
| Ackley | 100 | 17.4 | 8.54 | 10.6 |
| Ackley | 1000 | 13.9 | 1.26 | 0.397 |
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))  # model_training is not installed with the package

from sleepviewer.core import Floats
from sleepviewer.models.optimisers.chimp import chimp
from sleepviewer.models.optimisers.multiverse import multiverse
from sleepviewer.models.optimisers.search import Optimiser, Range, minimise
from sleepviewer.training.optimisers.random_search import random_search

DIMENSIONS = 5
OPTIMISERS = {"Random search": random_search, "Multi-verse": multiverse, "Chimp": chimp}


def sphere(x: Floats) -> float:
    return float(x @ x)


def rosenbrock(x: Floats) -> float:
    return float(np.sum(100 * (x[1:] + 1 - (x[:-1] + 1) ** 2) ** 2 + x[:-1] ** 2))


def rastrigin(x: Floats) -> float:
    return float(np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x)))


def ackley(x: Floats) -> float:
    return float(20 + np.e - 20 * np.exp(-0.2 * np.sqrt(np.mean(x**2))) - np.exp(np.mean(np.cos(2 * np.pi * x))))


# Each has its least value, 0, at the origin. The number is half the width of its usual domain.
FUNCTIONS = {sphere: 5.12, rosenbrock: 2.048, rastrigin: 5.12, ackley: 32.768}


def least_found(function: Callable[[Floats], float], optimiser: Optimiser, budget: int, seed: int) -> float:
    """Search a domain that is shifted at random, since an optimiser that drifts to the centre would win for free."""
    reach = FUNCTIONS[function]
    shifts = np.random.default_rng([seed, 1]).uniform(-0.6, 0.6, DIMENSIONS) * reach
    space = {f"x{index}": Range(shift - reach, shift + reach) for index, shift in enumerate(shifts)}
    return minimise(lambda values: function(np.array([*values.values()])), space, optimiser, budget, seed).best.cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    seeds = range(parser.parse_args().seeds)
    print(f"Median of the least value found, in {DIMENSIONS} dimensions over {len(seeds)} seeds\n")
    print("| Function | Trials |", " | ".join(OPTIMISERS), "|\n|---|---|---|---|---|")
    for function in FUNCTIONS:
        for budget in (20, 100, 1000):
            found = [[least_found(function, each, budget, seed) for seed in seeds] for each in OPTIMISERS.values()]
            medians = " | ".join(f"{median:.3g}" for median in np.median(found, axis=1))
            print(f"| {function.__name__.title()} | {budget} | {medians} |")


if __name__ == "__main__":
    main()
