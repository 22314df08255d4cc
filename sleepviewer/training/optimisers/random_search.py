"""Random search: the baseline that any optimiser has to beat."""

import numpy as np

from sleepviewer.models.optimisers.search import Proposals


def random_search(dimensions: int, budget: int, rng: np.random.Generator) -> Proposals:
    """Propose points evenly at random, whatever they cost."""
    while True:
        yield rng.uniform(-1, 1, dimensions)
