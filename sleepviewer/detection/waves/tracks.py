"""Gather one kind of wave over a night, from the best channel that works in each epoch."""

from collections.abc import Callable

import numpy as np

from sleepviewer.core import EPOCH_S, Derivation, Flags, Floats
from sleepviewer.core.waves import WaveTrack
from sleepviewer.detection.waves.pieces import RATE_HZ, touches
from sleepviewer.dsp.runs import joined, runs

_REREAD_EPOCHS = 4  # between two losses: fewer are quicker to read than to skip

# It returns the spans that it finds in some epochs, in seconds of the night, and in which of them it could look.
Search = Callable[[range], tuple[Floats, Flags]]


class TrackBuilder:
    def __init__(self, epoch_count: int) -> None:
        self._epoch_count = epoch_count
        self._spans_s: list[Floats] = [np.empty((0, 2))]
        self._epochs_of: dict[Derivation, Flags] = {}
        self._measured = np.zeros(epoch_count, bool)

    @property
    def has_channel(self) -> bool:
        return bool(self._epochs_of)

    def search(self, epochs: range, derivation: Derivation, search: Search) -> None:
        """Look in those of the epochs that no better channel has served."""
        served = self._epochs_of.setdefault(derivation, np.zeros(self._epoch_count, bool))
        lacking = runs(~self._measured[epochs.start : epochs.stop]) + epochs.start
        for first, stop in joined(lacking, _REREAD_EPOCHS).tolist():
            spans_s, usable = search(range(first, stop))
            is_new = np.zeros(self._epoch_count, bool)
            is_new[first:stop] = usable & ~self._measured[first:stop]
            self._spans_s.append(self._own(spans_s, is_new))
            served |= is_new
            self._measured |= is_new

    def spans_s(self) -> Floats:
        """Return what has been found so far, in order."""
        spans_s = np.concatenate(self._spans_s)
        spans_s = spans_s[np.argsort(spans_s[:, 0], kind="stable")]
        # A wave on the border of two pieces or channels is found twice.
        spans_s[:, 1] = np.maximum.accumulate(spans_s[:, 1])
        return joined(spans_s, -1 / RATE_HZ / 2)

    def track(self, is_at_site: Callable[[Derivation], bool] = lambda derivation: True) -> WaveTrack:
        """Return the track, under the name of the channel that served the most epochs."""
        main, *others = sorted(self._epochs_of, key=lambda one: -int(self._epochs_of[one].sum()))
        backups = {one.label: self._epochs_of[one] for one in others if self._epochs_of[one].any()}
        return WaveTrack(main.label, self.spans_s(), self._measured, not is_at_site(main), backups)

    def _own(self, spans_s: Floats, is_new: Flags) -> Floats:
        """Keep the spans that touch the newly served epochs, within the night."""
        spans_s = spans_s.clip(0, self._epoch_count * EPOCH_S)
        served_s = runs(is_new) * EPOCH_S
        return spans_s[touches(spans_s, served_s)]
