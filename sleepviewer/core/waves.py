"""The waves and signs that the stages are scored by, as they were measured. They know nothing of any stage."""

from enum import StrEnum

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from sleepviewer.core.arrays import Flags, Floats
from sleepviewer.core.rules import Rules
from sleepviewer.core.stages import EPOCH_S

LOW_CHIN_TONE = 1.4  # in times the level of atonia


class WaveKind(StrEnum):
    SPINDLE = "spindle"
    K_COMPLEX = "K-complex"
    SLOW_WAVE = "slow wave"
    RAPID_EYE_MOVEMENT = "rapid eye movement"
    SLOW_EYE_MOVEMENT = "slow eye movement"
    ALPHA = "alpha"
    LOW_CHIN_TONE = "low chin tone"

    @property
    def measure(self) -> str:
        """What is measured to find it. "Low chin tone: not measured" would read as a finding."""
        return "chin tone" if self is WaveKind.LOW_CHIN_TONE else self.value


class WaveTrack(Struct, frozen=True, eq=False):
    """All waves of one kind."""

    channel: str
    spans_s: Floats  # rows of start and stop, in time order and without overlap
    measured: Flags  # by epoch: elsewhere the channel was lost, so that no wave there means nothing
    is_stand_in: bool = False  # the manual names another site for this wave
    backups: dict[str, Flags] = {}  # for each other channel, the epochs in which it took the place of `channel`

    def channel_at(self, epoch: int) -> str:
        """Return the label of the channel that an epoch was measured on."""
        return next((label for label, epochs in self.backups.items() if epochs[epoch]), self.channel)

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
    slow_wave_uv: float = 75  # the least height of a slow wave, as the rules had it then

    def follow(self, rules: Rules) -> bool:
        """Tell whether they were measured as these rules ask."""
        return self.slow_wave_uv == rules.slow_wave_uv

    def covers(self, epoch_count: int) -> bool:
        """Tell whether the arrays are whole and in order, for a recording of so many epochs."""
        flags = [rows for track in self.tracks.values() for rows in (track.measured, *track.backups.values())]
        tone = np.zeros(epoch_count) if self.chin_tone is None else self.chin_tone
        return (
            all(rows.shape == (epoch_count,) and rows.dtype == bool for rows in flags)
            and all(_are_in_order(track.spans_s) for track in self.tracks.values())
            and tone.shape == (epoch_count,)
            and tone.dtype.kind == "f"
        )

    def lengthened(self, added: int) -> "Waves":
        """Return the waves of a recording that has grown by so many epochs, in which nothing was measured."""
        tracks = {
            kind: replace(
                track,
                measured=np.pad(track.measured, (0, added)),
                backups={label: np.pad(epochs, (0, added)) for label, epochs in track.backups.items()},
            )
            for kind, track in self.tracks.items()
        }
        tone = None if self.chin_tone is None else np.pad(self.chin_tone, (0, added), constant_values=np.nan)
        return replace(self, tracks=tracks, chin_tone=tone)


def _are_in_order(spans_s: Floats) -> bool:
    if spans_s.shape[1:] != (2,) or spans_s.dtype.kind != "f":
        return False
    return bool(np.isfinite(spans_s).all() and (np.diff(spans_s.ravel(), prepend=0) >= 0).all())
