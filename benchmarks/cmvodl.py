"""CMVODL-SSC on the Sleep-EDF features: the search for its hyperparameters, and the paper's per-class table.

python benchmarks/cmvodl.py DIR --search
python benchmarks/cmvodl.py DIR
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))  # model_training is not installed with the package

from model_training.members import fit_rough_weights, fit_varied_cascade
from model_training.sleep_edf import SleepEdfNight, read_nights, split_by_person
from sleepviewer.core import MODEL_STAGES, Floats, Integers
from sleepviewer.indices import concordance
from sleepviewer.models.cascade import Cascade
from sleepviewer.models.optimisers.multiverse import multiverse
from sleepviewer.models.optimisers.search import minimise
from sleepviewer.staging.spectral_inputs import profiles, spectral_inputs
from sleepviewer.training.cascade import SEARCHED_SETTINGS, CascadeSettings
from sleepviewer.training.classifiers import log_loss
from sleepviewer.training.optimisers.random_search import random_search

TUNING_FOLD, TEST_FOLD = 1, 0


def staged(cascade: Cascade, rough: Floats, nights: Sequence[SleepEdfNight]) -> tuple[Floats, Integers]:
    probabilities = [cascade.run(spectral_inputs(profiles(night.features), rough, True))[0] for night in nights]
    return np.concatenate(probabilities), np.concatenate([night.stages for night in nights])


def print_search(nights: Sequence[SleepEdfNight], trials: int) -> None:
    """Each trial is a short training on a fifth of the nights, so that a search takes minutes."""
    training, validation = split_by_person(nights, TUNING_FOLD)
    training, validation = training[::5], validation[::2]
    rough = fit_rough_weights(training)

    def cost(values: dict[str, float]) -> float:
        cascade = fit_varied_cascade(training, rough, CascadeSettings(**values, passes=8))
        return log_loss(*staged(cascade, rough, validation))

    for optimiser in (multiverse, random_search):
        search = minimise(cost, SEARCHED_SETTINGS, optimiser, trials)
        print(optimiser.__name__, "log losses:", *(f"{trial.cost:.3f}" for trial in search.trials))
        print("  best:", *(f"{name}={value:.3g}" for name, value in search.best.values.items()), flush=True)


def split_by_epoch(
    nights: Sequence[SleepEdfNight], training_share: float
) -> tuple[list[SleepEdfNight], list[SleepEdfNight]]:
    """Split as the paper does. Both halves hold every night; each has the other's stages hidden."""
    rng = np.random.default_rng(0)
    training, test = [], []
    for night in nights:
        chosen = rng.random(len(night.stages)) < training_share
        training.append(night._replace(stages=np.where(chosen, night.stages, -1)))
        test.append(night._replace(stages=np.where(chosen, -1, night.stages)))
    return training, test


def print_table(title: str, matrix: Integers) -> None:
    precision, recall = concordance.predictive_value(matrix), concordance.positive_agreement(matrix)
    specificity = concordance.negative_agreement(matrix)
    share, called = matrix.sum(axis=1) / matrix.sum(), matrix.sum(axis=0) / matrix.sum()
    accuracy = recall * share + specificity * (1 - share)
    mcc = share * (recall - called) / np.sqrt(share * (1 - share) * called * (1 - called))
    rows = 100 * np.column_stack([accuracy, precision, recall, specificity, concordance.f1_scores(matrix), mcc])
    print(f"\n{title}: accuracy {concordance.overall_agreement(matrix):.1%}, kappa {concordance.kappa(matrix):.3f}\n")
    print("| Stage | Accuracy | Precision | Recall | Specificity | F-score | MCC |\n|---|---|---|---|---|---|---|")
    for name, row in zip([*MODEL_STAGES, "Mean"], [*rows, rows.mean(axis=0)], strict=True):
        print(f"| {name} |", " | ".join(f"{value:.1f}" for value in row), "|", flush=True)


def print_tables(nights: Sequence[SleepEdfNight], passes: int) -> None:
    splits = {
        "70/30 by epoch": split_by_epoch(nights, 0.7),
        "80/20 by epoch": split_by_epoch(nights, 0.8),
        "75/25 by person": split_by_person(nights, TEST_FOLD),
    }
    for title, (training, test) in splits.items():
        rough = fit_rough_weights(training)
        cascade = fit_varied_cascade(training, rough, CascadeSettings(passes=passes))
        for name, part in (("training", training), ("test", test)):
            probabilities, stages = staged(cascade, rough, part)
            print_table(f"{title}, {name} set", concordance.confusion_matrix(stages, probabilities.argmax(axis=1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("--search", action="store_true", help="compare the multi-verse optimiser with random search")
    parser.add_argument("--trials", type=int, default=16)
    parser.add_argument("--passes", type=int, default=10)
    arguments = parser.parse_args()
    if arguments.search:
        print_search(read_nights(arguments.features), arguments.trials)
    else:
        print_tables(read_nights(arguments.features), arguments.passes)


if __name__ == "__main__":
    main()
