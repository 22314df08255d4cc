"""Search some epochs of a recording for each kind of wave, reading each channel once."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from sleepviewer.core import Derivation, Flags, Floats, Integers, Recording, Rules
from sleepviewer.core.waves import WaveTrack
from sleepviewer.detection.waves.pieces import RATE_HZ, Piece
from sleepviewer.detection.waves.sites import is_frontal, wave_sites
from sleepviewer.detection.waves.slow_waves import slow_waves
from sleepviewer.detection.waves.tracks import TrackBuilder

_EyeFinder = Callable[[Sequence[Piece], Piece | None], Integers]


class WaveSearch:
    def __init__(self, recording: Recording, epochs: range) -> None:
        self._recording, self._epochs = recording, epochs
        self._sites = wave_sites(recording.channels)
        self._pieces: dict[tuple[Derivation, range, float], Piece] = {}

    def in_eeg(self, builder: TrackBuilder, gains: dict[Derivation, float], find: Callable[[Piece], Integers]) -> None:
        """Search the EEGs in turn, each multiplied by its gain."""

        def search(derivation: Derivation, epochs: range) -> tuple[Floats, Flags]:
            eeg = self._piece(derivation, epochs, gains[derivation])
            return eeg.start_s + find(eeg) / RATE_HZ, eeg.usable

        for derivation in gains:
            builder.search(self._epochs, derivation, partial(search, derivation))

    def in_frontal_eeg(self, builder: TrackBuilder, find: Callable[[Piece, Sequence[Piece]], Integers]) -> None:
        """Search the frontal EEG, with the EOGs beside it."""
        # Even an EOG that is lost does no harm here: it is neither out of phase nor large.
        self.in_eeg(builder, dict.fromkeys(self._sites.frontal, 1), lambda eeg: find(eeg, self._eogs(eeg.epochs)))

    def in_eogs(self, builder: TrackBuilder, find: _EyeFinder) -> None:
        """Search both EOGs, and either alone where the other is lost."""

        def search(eyes: Sequence[Derivation], epochs: range) -> tuple[Floats, Flags]:
            eogs = [self._piece(eye, epochs) for eye in eyes]
            eeg = self._piece(self._sites.frontal[0], epochs) if self._sites.frontal else None
            usable = np.logical_and.reduce([eog.usable for eog in eogs])
            if len(eogs) == 1:
                usable &= eeg.usable if eeg else False
            return eogs[0].start_s + find(eogs, eeg) / RATE_HZ, usable

        both = self._sites.eyes
        if len(both) == 2:
            builder.search(self._epochs, both[0], partial(search, both))
        for eye in both:
            builder.search(self._epochs, eye, partial(search, [eye]))

    def _eogs(self, epochs: range) -> list[Piece]:
        eogs = [self._piece(eye, epochs) for eye in self._sites.eyes]
        return [eog for eog in eogs if eog.usable.any()]

    def _piece(self, derivation: Derivation, epochs: range, gain: float = 1) -> Piece:
        key = (derivation, epochs, gain)
        if key not in self._pieces:
            self._pieces[key] = Piece(self._recording, *key)
        return self._pieces[key]


def slow_waves_of_epoch(recording: Recording, epoch: int, rules: Rules) -> WaveTrack | None:
    """Measure one epoch as `find_waves` does the night. None where no EEG is in µV, or the epoch is not whole."""
    if not wave_sites(recording.channels).frontal or not 0 <= epoch < recording.epoch_count:
        return None
    builder = TrackBuilder(recording.epoch_count)
    search = WaveSearch(recording, range(epoch, epoch + 1))
    search.in_frontal_eeg(builder, partial(slow_waves, least_uv=rules.slow_wave_uv))
    return builder.track(is_frontal)
