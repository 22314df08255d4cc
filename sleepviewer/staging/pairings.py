"""Run GSSC on pairings of EEG and EOG, encoding each channel at most once.

The best EEG and the best EOG are read throughout. More channels hardly ever change an epoch that those are sure of,
so the others give a second opinion on the doubtful epochs, and the best channel stands in for them elsewhere.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np

from sleepviewer.core import Flags, Floats, Integers
from sleepviewer.core.threads import Team
from sleepviewer.models.gssc import ENCODED_VALUES, EPOCHS_AT_ONCE, Gssc, Reading
from sleepviewer.models.gssc_encoder import Encoder
from sleepviewer.staging.traces import SignalPiece, StagingSignal, unbroken_stretches

# EEG alone is a safeguard against a misleading EOG, but sees less.
_WEIGHT_WITHOUT_EOG = 0.5
# A second opinion goes to the most doubtful share of the night, to at least so many epochs, and to all unsure ones.
_DOUBTFUL_SHARE, _LEAST_DOUBTFUL, _UNSURE = 0.25, 240, 0.6


class Pairing(NamedTuple):
    reading: Reading  # of the used epochs only
    used: Flags
    weight: float


class _Encoding:
    def __init__(
        self, trace: StagingSignal, encoder: Encoder, team: Team, best: "_Encoding | None", wanted: Flags
    ) -> None:
        self._best = best
        self.used = trace.used
        self._borrowed = trace.used & best.used & ~wanted if best else np.zeros_like(wanted)
        self._own = trace.used & ~self._borrowed
        self._places = np.cumsum(self._own) - 1  # of each epoch among the own ones
        self._values = np.empty((np.count_nonzero(self._own), ENCODED_VALUES), np.float32)
        spread_uv = trace.spread_uv()

        def encode(rows: slice, piece: SignalPiece) -> None:
            own = self._own[rows]
            self._values[self._places[rows][own]] = encoder(piece.filtered()[own] / spread_uv)

        self.tasks = [team.submit(encode, rows, piece) for rows, piece in trace.pieces if self._own[rows].any()]

    def values(self, rows: Integers) -> Floats:
        """Return the descriptions of some epochs; NaN where the channel is not used."""
        values = np.full((len(rows), ENCODED_VALUES), np.nan, np.float32)
        own, borrowed = self._own[rows], self._borrowed[rows]
        for task in self.tasks:
            task.result()
        values[own] = self._values[self._places[rows[own]]]
        if self._best:
            values[borrowed] = self._best.values(rows[borrowed])
        return values


class Pairings:
    """Starts the work in the order in which it is asked for, so the best channels must come first."""

    def __init__(self, gssc: Gssc, team: Team, epochs: Sequence[int]) -> None:
        self._stretches = unbroken_stretches(epochs)
        self._gssc, self._team = gssc, team
        self._encodings: dict[StagingSignal, _Encoding] = {}
        self._best: dict[Encoder, _Encoding] = {}
        self._doubtful = np.ones(len(epochs), bool)
        self.tasks: list[Future[Any]] = []  # all that was started
        self.results: list[Future[Pairing]] = []

    def encode(self, eeg: StagingSignal, eog: StagingSignal | None) -> tuple[_Encoding, _Encoding | None]:
        return self._encoding(eeg, self._gssc.encode_eeg), self._encoding(eog, self._gssc.encode_eog) if eog else None

    def start(self, eeg: StagingSignal, eog: StagingSignal | None) -> None:
        encoded_eeg, encoded_eog = self.encode(eeg, eog)

        def mixed(rows: Integers) -> Floats:
            return self._gssc.mix(encoded_eeg.values(rows), encoded_eog.values(rows) if encoded_eog else None)

        def read() -> Pairing:
            # One nap's sleep says nothing of how the next begins.
            readings = []
            for stretch in self._stretches:
                rows = stretch.start + np.flatnonzero(eeg.used[stretch])
                if len(rows):
                    parts = np.array_split(rows, len(rows) // EPOCHS_AT_ONCE + 1)
                    readings.append(self._gssc.read(np.vstack([mixed(part) for part in parts]), self._team.monitor))
            reading = Reading(*map(np.concatenate, zip(*readings, strict=True))) if readings[1:] else readings[0]
            return Pairing(reading, eeg.used, 1 if eog else _WEIGHT_WITHOUT_EOG)

        self.results.append(self._team.submit(read))
        self.tasks.append(self.results[-1])

    def focus(self, probabilities: Floats) -> None:
        """Keep the channels that are still to come to the epochs that these probabilities leave in doubt."""
        confidence = np.nan_to_num(probabilities.max(axis=1), nan=1)
        self._doubtful = confidence < _UNSURE
        self._doubtful[np.argsort(confidence)[: max(int(_DOUBTFUL_SHARE * len(confidence)), _LEAST_DOUBTFUL)]] = True

    def _encoding(self, trace: StagingSignal, encoder: Encoder) -> _Encoding:
        if trace not in self._encodings:
            encoding = _Encoding(trace, encoder, self._team, self._best.get(encoder), self._doubtful)
            self._encodings[trace] = encoding
            self._best.setdefault(encoder, encoding)
            self.tasks += encoding.tasks
        return self._encodings[trace]


def paired(
    eeg: Sequence[StagingSignal], eog: Sequence[StagingSignal]
) -> list[tuple[StagingSignal, StagingSignal | None]]:
    """Use every channel, in as few pairings as that takes. The best EEG comes first, alone."""
    if not eog:
        return [(trace, None) for trace in eeg]
    count = max(len(eeg), len(eog))
    return [(eeg[0], None), *((eeg[index % len(eeg)], eog[index % len(eog)]) for index in range(count))]
