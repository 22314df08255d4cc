"""Smoothing over time with a hidden Markov chain of two states."""

import math
from typing import NamedTuple

import numpy as np

from sleepviewer.core import Flags, Floats


class Chain(NamedTuple):
    enter: float  # the chance, at each step, of going from the first state to the second
    leave: float

    @classmethod
    def counted(cls, sequences: list[Flags]) -> "Chain":
        counts = 1 + sum(np.bincount(2 * states[:-1] + states[1:], minlength=4) for states in sequences)
        stay_out, enter, leave, stay_in = np.asarray(counts).tolist()
        return cls(enter / (stay_out + enter), leave / (leave + stay_in))

    @property
    def prior_logit(self) -> float:
        return math.log(self.enter / self.leave)

    def smoothed(self, evidence: Floats) -> Floats:
        """Return each step's log odds of the second state, from log likelihood ratios that are NaN where unknown."""
        ratios = np.exp(np.nan_to_num(evidence).astype(float).clip(-30, 30))
        # A chain of two states looks the same backwards, so one pass serves both directions.
        both = self._forecasts(ratios) * self._forecasts(ratios[::-1])[::-1]
        return np.where(np.isnan(evidence), np.nan, np.log(both * ratios) - self.prior_logit)

    def _forecasts(self, ratios: Floats) -> Floats:
        """Return each step's odds, given only the steps before it."""
        enter, leave = self
        odds, forecasts = enter / leave, []
        for ratio in ratios.tolist():
            forecasts.append(odds)
            odds *= ratio
            odds = (enter + odds * (1 - leave)) / (1 - enter + odds * leave)
        return np.array(forecasts)
