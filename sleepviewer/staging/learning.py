"""Learn from a technician's decisions within one night."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sleepviewer.core import MODEL_STAGES, Floats, Prediction, Stage
from sleepviewer.models.probabilities import log_probabilities, softmax


class Outlook(NamedTuple):
    probabilities: Floats  # epochs × MODEL_STAGES; NaN where the prediction has none
    priority: Floats  # higher is more worth a look; NaN where the prediction has no probabilities


class Learner:
    def __init__(self, prediction: Prediction) -> None:
        self._prior = prediction.probabilities

    def adapt(self, decisions: Mapping[int, Stage]) -> Outlook:
        residuals = np.zeros(self._prior.shape)
        for epoch, stage in decisions.items():
            if stage in MODEL_STAGES:
                residuals[epoch] = np.nan_to_num(np.eye(5)[MODEL_STAGES.index(stage)] - self._prior[epoch])
        kernel = np.exp(-np.abs(np.arange(-20, 21)) / 4)
        shift = np.column_stack([np.convolve(column, kernel)[20:-20] for column in residuals.T])
        probabilities = softmax(log_probabilities(self._prior) + shift)
        return Outlook(probabilities, 1 - probabilities.max(axis=1))
