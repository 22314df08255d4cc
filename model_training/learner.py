"""Rebuild the network that learns from decisions, by simulating reviews of Sleep-EDF nights.

python -m model_training.learner DIR --folds FOLDER -o resources/models/learning

FOLDER is what `python -m model_training.members --folds` wrote.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from numpy.lib.stride_tricks import sliding_window_view

from model_training.simulated_scorer import TUNING_FOLDS, Case, staged_case, unseen_nights
from model_training.sleep_edf import HALF_HOUR_EPOCHS, SleepEdfNight, read_nights
from sleepviewer.core import MODEL_STAGES, Floats, Integers
from sleepviewer.models.bundles import Arrays, write_bundle
from sleepviewer.models.probabilities import log_probabilities, softmax
from sleepviewer.staging.evidence import Distances, decided_stages
from sleepviewer.staging.learning import LEARNER_KIND, Learner, score_change
from sleepviewer.staging.spectral_models import SpectralModels

_ROUNDS = 2  # the first follows the order of confidence, and the next the queue of the network that it trained
_EXCERPTS = 2
_QUEUE_STEPS = 22
_EXAMPLES_PER_STATE = 50
_LEANING_SD = 0.4  # of the log probabilities
_WIDTHS = (48, 32)
_UPDATES, _BATCH, _WEIGHT_DECAY = 6000, 512, 0.7


class LearnerExamples(NamedTuple):
    context: Floats
    decided: Floats
    scores: Floats
    stages: Integers


def training_cases(unseen: Iterable[tuple[SpectralModels, SleepEdfNight]], rng: np.random.Generator) -> list[Case]:
    """Return each night as Fpz-Cz and as another site, and short excerpts of it."""
    cases = []
    for members, night in unseen:
        cases += [staged_case(members, night, fpz_cz=site) for site in (True, False)]
        for length in rng.integers(HALF_HOUR_EPOCHS // 2, 3 * HALF_HOUR_EPOCHS, _EXCERPTS):
            first = rng.integers(max(len(night.stages) - length, 1))
            cases.append(staged_case(members, night, slice(first, first + length), fpz_cz=False))
    return cases


def fit_learner(cases: Sequence[Case], rng: np.random.Generator) -> Arrays:
    """Return the network's weights, fitted to simulated reviews of the cases."""
    examples: list[LearnerExamples] = []
    weights: Arrays = {}
    for _ in range(_ROUNDS):
        for case in cases:
            examples += _review(_varied(case, rng), weights, rng)
        weights = _fit(LearnerExamples(*map(np.concatenate, zip(*examples, strict=True))), rng)
    return weights


def _varied(case: Case, rng: np.random.Generator) -> Case:
    """Stand in for other stagers: more or less sure of themselves, leaning to some stages, or with no embedding."""
    leaning = rng.normal(0, _LEANING_SD * rng.integers(2), len(MODEL_STAGES))
    scores = log_probabilities(case.prediction.probabilities) * rng.uniform(0.8, 1.25) + leaning
    probabilities = softmax(scores).astype(np.float32)
    embedding = case.prediction.embedding if rng.random() > 0.08 else None
    return case._replace(prediction=replace(case.prediction, probabilities=probabilities, embedding=embedding))


def _review(case: Case, weights: Arrays, rng: np.random.Generator) -> Iterator[LearnerExamples]:
    """Yield examples from a review by the queue, and from ones that page through the night or jump about."""
    count, distances = len(case.stages), Distances(case.prediction.probabilities, case.prediction.embedding)
    learner = Learner(case.prediction, weights) if weights else None
    doubt = 1 - case.prediction.probabilities.max(axis=1)
    priority = doubt
    for _ in range(3):
        paged = rng.integers(1, count)
        yield _examples(case, distances, np.arange(paged), doubt + 5 * (np.arange(count) < paged + 8), rng)
    yield _examples(case, distances, rng.permutation(count)[: int(count * rng.random() ** 2 * 0.8)], doubt, rng)
    decided = np.empty(0, np.intp)
    for step in range(_QUEUE_STEPS):
        decided = np.append(decided, _peaks(priority, decided)[: 1 + count * (step + 2) // 1000])
        priority = learner.adapt(case.decisions(decided)).priority if learner else doubt
        yield _examples(case, distances, decided, priority, rng)


def _peaks(priority: Floats, decided: Integers) -> Integers:
    """Rank the epochs that top their surroundings. Several at once are then much like one after another."""
    priority = np.nan_to_num(priority, nan=-1)
    priority[decided] = -1
    peaks = np.flatnonzero((priority >= 0) & (priority == sliding_window_view(np.pad(priority, 3), 7).max(axis=1)))
    return peaks[np.argsort(-priority[peaks])]


def _examples(
    case: Case, distances: Distances, decided: Integers, doubt: Floats, rng: np.random.Generator
) -> LearnerExamples:
    """Draw undecided epochs, mostly doubtful ones."""
    parts = distances.evidence(decided_stages(case.decisions(decided), len(case.stages)))
    epochs, context, evidence = map(np.concatenate, zip(*parts, strict=True))
    turns = rng.exponential(size=len(epochs)) / (doubt[epochs] + 0.1)
    drawn = np.argsort(turns)[: min(_EXAMPLES_PER_STATE, len(epochs) // 8 + 1)]
    drawn = drawn[case.stages[epochs[drawn]] >= 0]
    scores = log_probabilities(case.prediction.probabilities[epochs[drawn]]).astype(np.float32)
    return LearnerExamples(context[drawn], evidence[drawn], scores, case.stages[epochs[drawn]])


def _fit(examples: LearnerExamples, rng: np.random.Generator) -> Arrays:
    context, decided, scores, stages = map(torch.from_numpy, examples)
    first, second = _WIDTHS
    shapes = {
        "context": (context.shape[1], first),
        "decided": (decided.shape[1], first),
        "first_bias": (first,),
        "second": (first, second),
        "second_bias": (second,),
        "scores": (second, len(MODEL_STAGES)),
    }
    weights = {
        name: torch.tensor(rng.normal(0, shape[0] ** -0.5, shape), dtype=torch.float32, requires_grad=True)
        for name, shape in shapes.items()
    }
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.008, total_steps=_UPDATES)
    for _ in range(_UPDATES):
        rows = torch.from_numpy(rng.integers(len(stages), size=_BATCH))
        changed = scores[rows] + score_change(weights, context[rows], decided[rows])
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(changed, stages[rows]).backward()
        optimiser.step()
        schedule.step()
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("features", type=Path)
    parser.add_argument("--folds", type=Path, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    unseen = list(unseen_nights(read_nights(arguments.features), arguments.folds, TUNING_FOLDS))
    weights = fit_learner(training_cases(unseen, rng), rng)
    write_bundle(arguments.output, LEARNER_KIND, {"people": sorted({night.person for _, night in unseen})}, weights)
    print(f"Wrote {arguments.output}")


if __name__ == "__main__":
    main()
