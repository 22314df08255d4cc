"""The waves and signs that the stages are scored by, as they were measured. They know nothing of any stage."""

from enum import StrEnum

import numpy as np
from msgspec import Struct

from sleepviewer.core.arrays import Flags, Floats
from sleepviewer.core.stages import EPOCH_S


class WaveKind(StrEnum):
    SPINDLE = "spindle"
    K_COMPLEX = "K-complex"
    SLOW_WAVE = "slow wave"
    RAPID_EYE_MOVEMENT = "rapid eye movement"
    SLOW_EYE_MOVEMENT = "slow eye movement"
    ALPHA = "alpha"
    LOW_CHIN_TONE = "low chin tone"


class WaveTrack(Struct, frozen=True, eq=False):
    """All waves of one kind."""

    channel: str
    spans_s: Floats  # rows of start and stop, in time order and without overlap
    measured: Flags  # by epoch: elsewhere the channel was lost, so that no wave there means nothing
    is_stand_in: bool = False  # the manual names another site for this wave

    def within(self, start_s: float, stop_s: float) -> Floats:
        """Return the spans that touch a stretch of time."""
        first = np.searchsorted(self.spans_s[:, 1], start_s, "right")
        return self.spans_s[first : np.searchsorted(self.spans_s[:, 0], stop_s)]

    def counts(self) -> Floats:
        """Return how many begin in each epoch; NaN where nothing was measured."""
        counts, _ = np.histogram(self.spans_s[:, 0], self._epoch_edges_s())
        return np.where(self.measured, counts, np.nan)

    def seconds(self) -> Floats:
        """Return how much of each epoch they fill; NaN where nothing was measured."""
        if not len(self.spans_s):
            return np.where(self.measured, 0.0, np.nan)
        lengths_s = np.diff(self.spans_s.astype(np.float64))
        totals_s = np.cumsum(np.hstack([np.zeros_like(lengths_s), lengths_s]))
        so_far_s = np.interp(self._epoch_edges_s(), self.spans_s.ravel(), totals_s)
        return np.where(self.measured, np.diff(so_far_s), np.nan)

    def _epoch_edges_s(self) -> Floats:
        return np.arange(len(self.measured) + 1, dtype=np.float64) * EPOCH_S


class Waves(Struct, frozen=True, eq=False):
    tracks: dict[WaveKind, WaveTrack] = {}  # a kind is missing where the recording has no channel for it
    chin_tone: Floats | None = None  # by epoch, in times the level of atonia; NaN where the chin is lost
