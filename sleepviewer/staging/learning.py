"""Learn from a technician's decisions within one night.

A small network turns the evidence of the decisions into a change of each undecided epoch's probabilities. It was
trained on simulated reviews of scored nights, so it knows how far a correction carries.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from sleepviewer.core import Floats, Prediction, Stage
from sleepviewer.core.files import RESOURCES
from sleepviewer.models.bundles import Arrays, BundleKind, read_bundle
from sleepviewer.models.probabilities import log_probabilities, softmax
from sleepviewer.staging.evidence import Night

SHIPPED_LEARNER = RESOURCES / "models" / "learning"
LEARNER_KIND = BundleKind("learning from decisions", 1)
_DISAGREEMENT_WEIGHT = 0.2
# A look amid doubtful epochs settles them too. These are the weights of their doubt, by distance.
_REACH_EPOCHS = 12
_NEIGHBOUR_WEIGHTS = 0.25 * np.exp(-np.abs(np.arange(-_REACH_EPOCHS, _REACH_EPOCHS + 1)) / 3)


class Outlook(NamedTuple):
    probabilities: Floats  # epochs × MODEL_STAGES; the prediction's own where an epoch is decided or has none
    priority: Floats  # higher is more worth a look; NaN where the prediction has no probabilities


class Learner:
    def __init__(self, prediction: Prediction, weights: Arrays | None = None) -> None:
        self._weights = weights or _shipped_weights()
        self._prior = prediction.probabilities
        self._night = Night(prediction)
        opinions = np.nan_to_num([*prediction.members.values()] or [self._prior])
        self._disagreement = opinions.std(axis=0).sum(axis=1)

    def adapt(self, decisions: Mapping[int, Stage]) -> Outlook:
        """The same decisions always give the same outlook, in whatever order they were made. U teaches nothing."""
        probabilities = self._prior.copy()
        for epochs, context, decided in self._night.evidence(decisions):
            change = score_change(self._weights, context, decided)
            probabilities[epochs] = softmax(log_probabilities(self._prior[epochs]) + change)
        doubt = 1 - probabilities.max(axis=1)
        unsettled = np.nan_to_num(doubt)
        unsettled[list(decisions)] = 0
        nearby = np.convolve(unsettled, _NEIGHBOUR_WEIGHTS)[_REACH_EPOCHS:-_REACH_EPOCHS]
        return Outlook(probabilities, doubt * (1 + nearby + _DISAGREEMENT_WEIGHT * self._disagreement))


def score_change(weights: Mapping[str, Any], context: Any, decided: Any) -> Any:
    """Run the network, on numpy's arrays or torch's. It answers zero where the decisions say nothing."""
    from_context = context @ weights["context"] + weights["first_bias"]

    def scores(first: Any) -> Any:
        return (first.clip(0) @ weights["second"] + weights["second_bias"]).clip(0) @ weights["scores"]

    return scores(from_context + decided @ weights["decided"]) - scores(from_context)


@cache
def _shipped_weights() -> Arrays:
    return read_bundle(SHIPPED_LEARNER, LEARNER_KIND, dict)[1]
