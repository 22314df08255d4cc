"""Learn from a technician's decisions within one night.

A small network turns the evidence of the decisions into a change of each undecided epoch's probabilities. It was
trained on simulated reviews of scored nights, so it knows how far a correction carries.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from sleepviewer.core import Flags, Floats, Integers, Prediction, Stage
from sleepviewer.core.files import RESOURCES
from sleepviewer.indices.concordance import NO_STAGE, confusion_matrix
from sleepviewer.models.bundles import Arrays, BundleKind, read_bundle
from sleepviewer.models.probabilities import log_probabilities, softmax
from sleepviewer.staging.evidence import Distances, decided_stages
from sleepviewer.staging.look_worth import look_worth
from sleepviewer.staging.remaining_errors import CONFIDENT
from sleepviewer.staging.stage_rules import StageRules

SHIPPED_LEARNER = RESOURCES / "models" / "learning"
LEARNER_KIND = BundleKind("learning from decisions", 2)
_BESIDE_EPOCHS = 2
_NEAR_EPOCHS = 6
_LEAST_AGREEING = 2
_NARROW_LEAD = 1.05


class AdaptedPrediction(NamedTuple):
    probabilities: Floats  # epochs × MODEL_STAGES; the prediction's own where an epoch is decided or has none
    priority: Floats  # higher is more worth a look; NaN where the prediction has no probabilities


class Learner:
    def __init__(self, prediction: Prediction, weights: Arrays | None = None) -> None:
        self._weights = weights or _shipped_weights()
        self._first = prediction.probabilities
        rules = StageRules(prediction)
        self._prior, self._ruled_out = rules.weighed(prediction.probabilities), rules.ruled_out
        self._distances = Distances(self._prior, prediction.embedding)

    def adapt(self, decisions: Mapping[int, Stage]) -> AdaptedPrediction:
        """The same decisions always give the same result, in whatever order they were made. U teaches nothing."""
        probabilities, stages = self._first.copy(), decided_stages(decisions, len(self._first))
        for epochs, context, decided in self._distances.evidence(stages):
            change = score_change(self._weights, context, decided)
            probabilities[epochs] = softmax(log_probabilities(self._prior[epochs]) + change)
        learned = probabilities.copy()
        self._hold(probabilities, stages)
        is_waiting = ~np.isnan(self._first[:, 0])
        is_waiting[list(decisions)] = False
        return AdaptedPrediction(
            probabilities, look_worth(learned, probabilities.argmax(axis=1), is_waiting, stages, self._distances)
        )

    def _hold(self, probabilities: Floats, decided: Integers) -> None:
        """Keep the first answer where a rule forbids the new one, or where it might rest on one wrong key.

        An epoch that is held keeps a narrow lead, so it comes early in the queue, where one look settles the matter.
        """
        first, learned = self._first.argmax(axis=1), probabilities.argmax(axis=1)
        turned = np.flatnonzero(learned != first)
        is_allowed = ~self._ruled_out[turned, learned[turned]] & self._is_borne_out(turned, learned[turned], decided)
        held = turned[~is_allowed]
        probabilities[held, first[held]] = _NARROW_LEAD * probabilities[held, learned[held]]
        probabilities[held] /= probabilities[held].sum(axis=1, keepdims=True)

    def _is_borne_out(self, epochs: Integers, stages: Integers, decided: Integers) -> Flags:
        """Tell whether enough decisions speak for turning each epoch to its new stage.

        One decision turns only the epochs beside it. Two of a stage turn any doubtful epoch, and confident ones near
        them. Other confident epochs need two corrections of their very kind.
        """
        first = self._first.argmax(axis=1)
        teachers = np.flatnonzero((decided >= 0) & ~np.isnan(self._first[:, 0]))
        counts = confusion_matrix(first[teachers], decided[teachers])
        offsets = np.arange(-_NEAR_EPOCHS, _NEAR_EPOCHS + 1)
        around = np.pad(decided, _NEAR_EPOCHS, constant_values=NO_STAGE)[epochs[:, None] + _NEAR_EPOCHS + offsets]
        agrees = around == stages[:, None]
        is_beside = agrees[:, np.abs(offsets) <= _BESIDE_EPOCHS].any(axis=1)
        is_within_reach = agrees.any(axis=1) | (self._first[epochs].max(axis=1) < CONFIDENT)
        is_seconded = counts.sum(axis=0)[stages] >= _LEAST_AGREEING
        return is_beside | (is_seconded & is_within_reach) | (counts[first[epochs], stages] >= _LEAST_AGREEING)


def score_change(weights: Mapping[str, Any], context: Any, decided: Any) -> Any:
    """Run the network, on numpy's arrays or torch's. It answers zero where the decisions say nothing."""
    from_context = context @ weights["context"] + weights["first_bias"]

    def scores(first: Any) -> Any:
        return (first.clip(0) @ weights["second"] + weights["second_bias"]).clip(0) @ weights["scores"]

    return scores(from_context + decided @ weights["decided"]) - scores(from_context)


@cache
def _shipped_weights() -> Arrays:
    return read_bundle(SHIPPED_LEARNER, LEARNER_KIND, dict)[1]
