"""Intervals from resampling whole nights."""

import math

import numpy as np
from msgspec import Struct

from sleepviewer.core import Floats

RESAMPLES = 10_000
SEED = 0


class Interval(Struct, frozen=True):
    """A figure, with the median and the central 95% of its resamples. What is not defined is None."""

    value: float | None
    median: float | None
    low: float | None
    high: float | None

    @property
    def excludes_zero(self) -> bool | None:
        return None if self.low is None or self.high is None else self.low > 0 or self.high < 0


def night_weights(night_count: int, resamples: int = RESAMPLES) -> Floats:
    """Return how many times each sample holds each night. The first sample is the study itself.

    One night cannot be resampled.
    """
    study = np.ones((1, night_count))
    if night_count < 2:
        return study
    drawn = np.random.default_rng(SEED).multinomial(night_count, study[0] / night_count, resamples)
    return np.concatenate([study, drawn])


def interval(samples: Floats) -> Interval:
    """Sum up a figure's value in each row of `night_weights`. Resamples in which it is undefined are left out."""
    value, drawn = float(samples[0]), samples[1:][np.isfinite(samples[1:])]
    if math.isnan(value):
        return Interval(None, None, None, None)
    # Rounding noise around an exact zero must not pass for a significant difference.
    median, low, high = np.percentile(drawn, (50, 2.5, 97.5)).round(12).tolist() if len(drawn) else (None,) * 3
    return Interval(value, median, low, high)
