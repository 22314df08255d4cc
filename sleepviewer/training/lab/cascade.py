"""CMVODL-SSC for a lab: the multi-verse optimiser chooses the settings of an LSTM cascade, which is then fitted."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from msgspec import structs

from sleepviewer.core import Floats, Monitor
from sleepviewer.models.cascade import WINDOW_EPOCHS
from sleepviewer.models.optimisers.multiverse import multiverse
from sleepviewer.models.optimisers.search import Range, minimise
from sleepviewer.models.probabilities import log_probabilities, mixed
from sleepviewer.staging.lab_inputs import LabInputs
from sleepviewer.staging.lab_model import CascadeVote, CorrectionColumns
from sleepviewer.training.cascade import SEARCHED_SETTINGS, CascadeSettings, TrainingStretch, fit_cascade
from sleepviewer.training.classifiers import log_loss
from sleepviewer.training.folds import folds_by_person
from sleepviewer.training.lab.examples import INNER_FOLDS, LabExample, columns_of

_TRIALS = 10
_SHARES = (0.15, 0.3, 0.5, 0.75, 1)
# A pass is a draw of fixed size, so that a trial takes as long for 500 nights as for 50.
_STRETCHES_A_PASS, _STRETCH_EPOCHS = 16, 4 * WINDOW_EPOCHS
_FEWEST_PASSES, _MOST_PASSES = 5, 120
_MOST_TIMES_SEEN = 20  # each decided epoch
_LOSS_CHANCE = 0.1  # that a region is hidden, so that the cascade learns what to do when an electrode comes off


def tuned_cascade(
    examples: Sequence[LabExample], corrected: Sequence[Floats], monitor: Monitor
) -> tuple[CascadeVote, CascadeSettings]:
    """Return a cascade with its share of the vote, and the settings that were found.

    `corrected` holds each night's probabilities from a correction that did not see its person.
    """
    folds = folds_by_person(examples, INNER_FOLDS)
    quiet = Monitor(cancelled=monitor.cancelled)

    def cost(values: dict[str, float]) -> float:
        training, held_out = folds[0]
        vote = _fit(training, structs.replace(CascadeSettings(), **values), quiet)
        probabilities = np.concatenate([vote.own_probabilities(each.inputs) for each in held_out])
        return log_loss(probabilities, np.concatenate([each.stages for each in held_out]))

    best = minimise(cost, _space(examples), multiverse, _TRIALS, monitor=monitor.part(0, 0.7)).best
    settings = structs.replace(CascadeSettings(), **best.values)
    share = _best_share(examples, corrected, settings, monitor.part(0.7, 0.9))
    return _fit(examples, settings, monitor.part(0.9, 1))._replace(share=share), settings


def _space(examples: Sequence[LabExample]) -> dict[str, Range]:
    """A few nights are soon learnt by heart, so how long to train is searched as well."""
    decided_count = sum(int((example.stages >= 0).sum()) for example in examples)
    most = np.clip(
        _MOST_TIMES_SEEN * decided_count / (_STRETCHES_A_PASS * _STRETCH_EPOCHS), _FEWEST_PASSES, _MOST_PASSES
    )
    return SEARCHED_SETTINGS | {"passes": Range(_FEWEST_PASSES, float(most), log=True, whole=True)}


def _best_share(
    examples: Sequence[LabExample], corrected: Sequence[Floats], settings: CascadeSettings, monitor: Monitor
) -> float:
    """Return the share of the vote with the least log loss on held-out people."""
    tried = []
    folds = folds_by_person(examples, INNER_FOLDS)
    for fold, (training, held_out) in enumerate(folds):
        vote = _fit(training, settings, monitor.part(fold / len(folds), (fold + 1) / len(folds)))
        people = {each.person for each in held_out}
        for example, probabilities in zip(examples, corrected, strict=True):
            if example.person in people:
                tried.append((probabilities, vote.own_probabilities(example.inputs), example.stages))
    others, own, stages = (np.concatenate(column) for column in zip(*tried, strict=True))
    return min(_SHARES, key=lambda share: log_loss(mixed(others, own, share), stages))


def _fit(examples: Sequence[LabExample], settings: CascadeSettings, monitor: Monitor) -> CascadeVote:
    layout = columns_of(examples)
    network = fit_cascade(partial(_draw, examples, layout), settings, monitor=monitor)
    return CascadeVote(layout, network, share=1)


def _draw(examples: Sequence[LabExample], layout: CorrectionColumns, rng: np.random.Generator) -> list[TrainingStretch]:
    """Draw stretches around decided epochs, since a night may be only partly reviewed."""
    counts = np.array([(example.stages >= 0).sum() for example in examples])
    stretches = []
    for night in rng.choice(len(examples), _STRETCHES_A_PASS, p=counts / counts.sum()):
        _, inputs, stages = examples[night]
        middle = rng.choice(np.flatnonzero(stages >= 0))
        first = max(min(middle - _STRETCH_EPOCHS // 2, len(stages) - _STRETCH_EPOCHS), 0)
        epochs = slice(first, first + _STRETCH_EPOCHS)
        excerpt = _excerpt(inputs, epochs, rng)
        stretches.append(TrainingStretch(layout.rows(excerpt), stages[epochs], log_probabilities(excerpt.default)))
    return stretches


def _excerpt(inputs: LabInputs, epochs: slice, rng: np.random.Generator) -> LabInputs:
    regions = {name: rows[epochs] for name, rows in inputs.regions.items()}
    for name, rows in regions.items():
        if rng.random() < _LOSS_CHANCE:
            regions[name] = np.full_like(rows, np.nan)
    return LabInputs(inputs.default[epochs], {name: rows[epochs] for name, rows in inputs.members.items()}, regions)
