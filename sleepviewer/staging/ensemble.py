"""Combine the members' opinions into calibrated probabilities."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.models.gssc import Reading
from sleepviewer.models.probabilities import softmax
from sleepviewer.staging.pairings import Pairing

_GSSC_TEMPERATURE = 1.6  # it is overconfident


class Verdict(NamedTuple):
    """Each array has a row for each staged epoch, which is NaN where no EEG remained."""

    probabilities: Floats
    members: dict[str, Floats]
    embedding: Floats | None


def combine(pairings: Sequence[Pairing]) -> Verdict:
    members = {
        "CNN": _mean(pairings, lambda reading: softmax(reading.epoch_logits / _GSSC_TEMPERATURE)),
        "GRU": _mean(pairings, lambda reading: softmax(reading.night_logits / _GSSC_TEMPERATURE)),
    }
    return Verdict(members["GRU"], members, None)


def _mean(pairings: Sequence[Pairing], value: Callable[[Reading], Floats]) -> Floats:
    """Average over the pairings that each epoch has."""
    values = [value(pairing.reading) for pairing in pairings]
    weights = sum(pairing.weight * pairing.used[:, None].astype(np.float32) for pairing in pairings)
    total = np.zeros((len(pairings[0].used), values[0].shape[1]), np.float32)
    for pairing, rows in zip(pairings, values, strict=True):
        total[pairing.used] += pairing.weight * rows
    return total / np.where(weights, weights, np.nan)
