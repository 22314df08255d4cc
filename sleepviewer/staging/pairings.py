"""Run GSSC on pairings of EEG and EOG, encoding each channel once."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np

from sleepviewer.core import Flags, Floats
from sleepviewer.models.gssc import ENCODED_VALUES, Gssc, Reading
from sleepviewer.models.gssc_encoder import Encoder
from sleepviewer.staging.traces import Trace
from sleepviewer.staging.workers import Workers

_EPOCHS_AT_ONCE = 64
# EEG alone is a safeguard against a misleading EOG, but sees less.
_WEIGHT_WITHOUT_EOG = 0.5


class Pairing(NamedTuple):
    reading: Reading  # of the used epochs only
    used: Flags
    weight: float


class _Encoding:
    def __init__(self, trace: Trace, encoder: Encoder, team: Workers) -> None:
        self._values = np.full((len(trace.used), ENCODED_VALUES), np.nan, np.float32)
        used = np.flatnonzero(trace.used)
        spread_uv = trace.spread_uv()

        def encode(rows: Any) -> None:
            self._values[rows] = encoder(trace.filtered[rows] / spread_uv)

        self.tasks = [team.submit(encode, rows) for rows in np.array_split(used, -(-len(used) // _EPOCHS_AT_ONCE))]

    def values(self, rows: Flags) -> Floats:
        for task in self.tasks:
            task.result()
        return self._values[rows]


class Pairings:
    """Starts the work in the order in which it is asked for. `tasks` holds all that was started."""

    def __init__(self, gssc: Gssc, team: Workers) -> None:
        self._gssc, self._team = gssc, team
        self._encodings: dict[Trace, _Encoding] = {}
        self.tasks: list[Future[Any]] = []
        self.results: list[Future[Pairing]] = []

    def start(self, eeg: Trace, eog: Trace | None) -> None:
        encoded_eeg = self._encoding(eeg, self._gssc.encode_eeg)
        encoded_eog = self._encoding(eog, self._gssc.encode_eog) if eog else None

        def read() -> Pairing:
            eog_values = encoded_eog.values(eeg.used) if encoded_eog else None
            reading = self._gssc.read(encoded_eeg.values(eeg.used), eog_values, self._team.monitor)
            return Pairing(reading, eeg.used, 1 if eog else _WEIGHT_WITHOUT_EOG)

        self.results.append(self._team.submit(read))
        self.tasks.append(self.results[-1])

    def _encoding(self, trace: Trace, encoder: Encoder) -> _Encoding:
        if trace not in self._encodings:
            self._encodings[trace] = _Encoding(trace, encoder, self._team)
            self.tasks += self._encodings[trace].tasks
        return self._encodings[trace]


def paired(eeg: Sequence[Trace], eog: Sequence[Trace]) -> list[tuple[Trace, Trace | None]]:
    """Use every channel, in as few pairings as that takes. The first EEG also stands alone."""
    if not eog:
        return [(trace, None) for trace in eeg]
    count = max(len(eeg), len(eog))
    return [(eeg[0], None), *((eeg[index % len(eeg)], eog[index % len(eog)]) for index in range(count))]
