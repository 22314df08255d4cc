"""Rebuild the shipped staging members from a folder of Sleep-EDF feature files.

python -m model_training.members DIR -o resources/models/staging [--folds FOLDER]
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from model_training.sleep_edf import FOLD_COUNT, SleepEdfNight, read_nights, split_by_person, variations
from sleepviewer.core import MODEL_STAGES, SILENT, Floats, Integers, Monitor
from sleepviewer.models.cascade import Cascade
from sleepviewer.models.probabilities import softmax
from sleepviewer.models.trees import Forest
from sleepviewer.staging.spectral_inputs import night_inputs, rough_inputs
from sleepviewer.staging.spectral_models import SPECTRAL_MODEL_NAMES, SpectralModels
from sleepviewer.training.cascade import CascadeSettings, TrainingStretch, fit_cascade
from sleepviewer.training.classifiers import TreeSettings, fit_blend, fit_linear, fit_trees


class SpectralRecipe(NamedTuple):
    cascade: CascadeSettings = CascadeSettings()
    epoch_trees: TreeSettings = TreeSettings(rounds=80, learning_rate=0.18)
    night_trees: TreeSettings = TreeSettings(rounds=100, column_share=0.15, least_leaf_epochs=300)


class _SpectralExample(NamedTuple):
    fold: int  # the one that holds this person out
    fpz_cz: bool
    inputs: Floats
    stages: Integers


def fit_members(
    nights: Sequence[SleepEdfNight], recipe: SpectralRecipe, monitor: Monitor = SILENT
) -> tuple[SpectralModels, list[SpectralModels]]:
    """Return the members for use, and for each fold those that were trained without its people.

    The members for use have trees fitted to everyone, and the cascades of all folds.
    """
    rough = fit_rough_weights(nights)
    examples = _examples(nights, rough)
    *by_epoch, epoch_trees = _cross_fitted(examples, recipe.epoch_trees, monitor.part(0, 0.1))
    # The second model must learn from the first one's mistakes on strangers, as it will meet them in use.
    in_context = [
        each._replace(inputs=night_inputs(each.inputs, softmax(by_epoch[each.fold].scores(each.inputs))))
        for each in examples
    ]
    *by_night, night_trees = _cross_fitted(in_context, recipe.night_trees, monitor.part(0.1, 0.2))
    folds = []
    for fold in range(FOLD_COUNT):
        training, _ = split_by_person(nights, fold)
        share = monitor.part(0.2, 1).part(fold / FOLD_COUNT, (fold + 1) / FOLD_COUNT)
        cascade = fit_varied_cascade(training, rough, recipe.cascade, fold, share)
        folds.append(SpectralModels(rough, by_epoch[fold], by_night[fold], (cascade,), np.empty(0), _people(training)))
    blend = np.stack([_blend(folds, [each for each in examples if each.fpz_cz == site]) for site in (False, True)])
    cascades = tuple(members.cascades[0] for members in folds)
    for_use = SpectralModels(rough, epoch_trees, night_trees, cascades, blend, _people(nights))
    return for_use, [replace(members, blend=blend) for members in folds]


def fit_rough_weights(nights: Sequence[SleepEdfNight]) -> Floats:
    """Fit the linear model that finds a night's N2."""
    varied = list(variations(nights, np.random.default_rng(0), fpz_cz_share=0.2))
    rows = np.concatenate([rough_inputs(each.profile)[: len(each.stages) : 5] for each in varied])
    mean, spread = rows.mean(axis=0), rows.std(axis=0)
    mean[-1], spread[-1] = 0, 1  # the constant column
    weights = fit_linear((rows - mean) / spread, np.concatenate([each.stages[::5] for each in varied]), penalty=30)
    weights /= spread[:, None]
    weights[-1] -= mean @ weights
    return weights


def fit_varied_cascade(
    nights: Sequence[SleepEdfNight], rough: Floats, settings: CascadeSettings, seed: int = 0, monitor: Monitor = SILENT
) -> Cascade:
    """Fit a cascade to new variations of the nights in every pass."""

    def draw(rng: np.random.Generator) -> list[TrainingStretch]:
        varied = (each.stretch(rough) for each in variations(nights, rng))
        return [
            TrainingStretch(inputs, stages, np.zeros((len(stages), len(MODEL_STAGES)))) for inputs, stages in varied
        ]

    return fit_cascade(draw, settings, seed, monitor)


def _examples(nights: Sequence[SleepEdfNight], rough: Floats) -> list[_SpectralExample]:
    """Return every night twice: as Fpz-Cz, and as another site."""
    rng = np.random.default_rng(1)
    return [
        _SpectralExample(fold, fpz_cz, *variation.stretch(rough))
        for fold in range(FOLD_COUNT)
        for fpz_cz in (False, True)
        for variation in variations(split_by_person(nights, fold)[1], rng, fpz_cz_share=fpz_cz)
    ]


def _cross_fitted(examples: Sequence[_SpectralExample], settings: TreeSettings, monitor: Monitor) -> list[Forest]:
    """Return trees fitted without each fold, and last those fitted to all."""
    forests = []
    for fold in range(FOLD_COUNT + 1):
        # Neighbouring epochs say much the same, so each of a night's two versions gives every other one.
        kept = [(each, slice(int(each.fpz_cz), None, 2)) for each in examples if each.fold != fold]
        rows = np.concatenate([each.inputs[epochs] for each, epochs in kept])
        stages = np.concatenate([each.stages[epochs] for each, epochs in kept])
        share = monitor.part(fold / (FOLD_COUNT + 1), (fold + 1) / (FOLD_COUNT + 1))
        forests.append(fit_trees(rows, stages, settings, monitor=share))
    return forests


def _blend(folds: Sequence[SpectralModels], examples: Sequence[_SpectralExample]) -> Floats:
    opinions = [np.stack(folds[each.fold].run(each.inputs)[: len(SPECTRAL_MODEL_NAMES)], axis=-1) for each in examples]
    return fit_blend(np.concatenate(opinions), np.concatenate([each.stages for each in examples]))


def _people(nights: Sequence[SleepEdfNight]) -> tuple[str, ...]:
    return tuple(sorted({night.person for night in nights}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--folds", type=Path, help="also keep each fold's members here, for benchmarks/sleep_edf.py")
    arguments = parser.parse_args()
    monitor = Monitor(lambda done, step: print(f"\r{done:4.0%} {step:24}", end="", flush=True))
    members, folds = fit_members(read_nights(arguments.features), SpectralRecipe(), monitor)
    members.write(arguments.output)
    for fold, held_out in enumerate(folds if arguments.folds else ()):
        held_out.write(arguments.folds / str(fold))
    print(f"\nWrote {arguments.output}")


if __name__ == "__main__":
    main()
