"""Fit the correction that makes a lab's model, and trust it only as far as it helps people whom it has not seen."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from sleepviewer.core import SILENT, Floats, Monitor
from sleepviewer.models.optimisers.multiverse import multiverse
from sleepviewer.models.optimisers.search import Range, minimise
from sleepviewer.models.probabilities import log_probabilities, softmax
from sleepviewer.staging.lab_inputs import LabInputs
from sleepviewer.staging.lab_model import Correction
from sleepviewer.training.classifiers import TreeSettings, fit_linear, fit_trees, log_loss
from sleepviewer.training.folds import folds_by_person
from sleepviewer.training.lab.examples import INNER_FOLDS, LabExample, columns_of

_TREES = TreeSettings(rounds=50, leaves=6, learning_rate=0.15, least_leaf_epochs=20, column_share=0.15, penalty=5)
_PENALTY = 10.0
_SPACE = {
    "weight_penalty": Range(1, 300, log=True),
    "leaves": Range(3, 16, log=True, whole=True),
    "learning_rate": Range(0.04, 0.4, log=True),
    "least_leaf_epochs": Range(5, 100, log=True, whole=True),
}
_TRIALS = 12
_STRENGTHS = (0, 0.25, 0.5, 0.75, 1)
_MOST_EPOCHS = 40_000  # that one fit sees; from more, an even sample is taken


class FittedCorrection(NamedTuple):
    correction: Correction
    held_out: list[Floats]  # each night's probabilities, from a like correction that did not see its person


class _CorrectionSettings(NamedTuple):
    weight_penalty: float = _PENALTY
    trees: TreeSettings = _TREES


def fit_correction(examples: Sequence[LabExample], tune: bool = False, monitor: Monitor = SILENT) -> FittedCorrection:
    """Fit a correction. Its strengths and any tuning come from splits of these examples alone."""
    if len({example.person for example in examples}) < 2:
        # There is nobody to try it on.
        untried = replace(_fit(examples, _CorrectionSettings(), monitor), strengths=np.full(2, 0.5, np.float32))
        return FittedCorrection(untried, [])
    tuning_share = 0.9 if tune else 0
    settings = _tuned(examples, monitor.part(0, tuning_share)) if tune else _CorrectionSettings()
    rest = monitor.part(tuning_share, 1)
    _, strengths, held_out = _best_strengths(examples, settings, rest.part(0, 0.7))
    return FittedCorrection(replace(_fit(examples, settings, rest.part(0.7, 1)), strengths=strengths), held_out)


def _tuned(examples: Sequence[LabExample], monitor: Monitor) -> _CorrectionSettings:
    def settings(values: dict[str, float]) -> _CorrectionSettings:
        for_trees = {name: value for name, value in values.items() if name != "weight_penalty"}
        return _CorrectionSettings(values["weight_penalty"], structs.replace(_TREES, **for_trees))

    def cost(tried: _CorrectionSettings) -> float:
        return _best_strengths(examples, tried, Monitor(cancelled=monitor.cancelled))[0]

    best = minimise(lambda values: cost(settings(values)), _SPACE, multiverse, _TRIALS, monitor=monitor).best
    return settings(best.values) if best.cost < cost(_CorrectionSettings()) else _CorrectionSettings()


def _best_strengths(
    examples: Sequence[LabExample], settings: _CorrectionSettings, monitor: Monitor
) -> tuple[float, Floats, list[Floats]]:
    """Return the least log loss on held-out people, the strengths that give it, and each night's probabilities then.

    Strengths of zero are the default itself.
    """
    fitted_without: dict[int, Correction] = {}
    for fold, (training, held_out) in enumerate(folds_by_person(examples, INNER_FOLDS)):
        correction = _fit(training, settings, monitor.part(fold / INNER_FOLDS, (fold + 1) / INNER_FOLDS))
        fitted_without |= {each.person: correction for each in held_out}
    default = log_probabilities(np.concatenate([each.inputs.default for each in examples]))
    parts = np.concatenate([fitted_without[each.person].parts(each.inputs) for each in examples])
    stages = np.concatenate([each.stages for each in examples])
    choices = np.array(list(itertools.product(_STRENGTHS, repeat=2)), np.float32)
    losses = [log_loss(softmax(default + parts @ strengths), stages) for strengths in choices]
    best = choices[np.argmin(losses)]
    night_ends = np.cumsum([len(each.stages) for each in examples])
    return min(losses), best, np.split(softmax(default + parts @ best), night_ends[:-1])


def _fit(examples: Sequence[LabExample], settings: _CorrectionSettings, monitor: Monitor) -> Correction:
    layout = columns_of(examples)
    step = sum(int((example.stages >= 0).sum()) for example in examples) // _MOST_EPOCHS + 1
    rng = np.random.default_rng(0)
    tables = []
    for _, inputs, stages in examples:
        epochs = np.flatnonzero(stages >= 0)[::step]
        tables.append((layout.rows(_with_losses(inputs, rng))[epochs], inputs.default[epochs], stages[epochs]))
    rows, default, stages = (np.concatenate(column) for column in zip(*tables, strict=True))
    opinions = rows[:, : examples[0].inputs.opinions(layout.members).shape[1]]
    start = log_probabilities(default)
    weights = fit_linear(opinions, stages, settings.weight_penalty, start)
    trees = fit_trees(rows, stages, settings.trees, start + opinions @ weights, monitor)
    return Correction(layout, weights, trees, np.ones(2, np.float32))


def _with_losses(inputs: LabInputs, rng: np.random.Generator) -> LabInputs:
    """Blank a tenth of each region's epochs, so that the trees learn what to do when an electrode comes off."""
    blanked = {
        name: np.where(rng.random((len(rows), 1)) < 0.1, np.float32(np.nan), rows)
        for name, rows in inputs.regions.items()
    }
    return inputs._replace(regions=blanked)
