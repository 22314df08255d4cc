"""The signals that detectors read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sleepviewer.core import Derivation, EventType, Floats, Kind, Recording, Scoring
from sleepviewer.core.derivations import standard_derivations
from sleepviewer.core.recording import sample_at


@dataclass(frozen=True, eq=False)
class Sources:
    recording: Recording
    scoring: Scoring

    @cached_property
    def _derivations(self) -> tuple[Derivation, ...]:
        return standard_derivations(self.recording.channels)

    def of_kind(self, *kinds: Kind) -> list[Derivation]:
        return [derivation for kind in kinds for derivation in self._derivations if derivation.kind is kind]

    def read(self, derivation: Derivation) -> Floats:
        """Return the whole night, with NaN where a person has marked it, or every channel, as bad signal."""
        samples = self.recording.read_derivation(derivation)
        labels = {"", derivation.label, *(self.recording.channels[channel].label for channel, _ in derivation.terms)}
        for event in self.scoring.events:
            if event.type is EventType.BAD_SIGNAL and event.status.by_person and event.channel in labels:
                first, stop = (max(sample_at(time_s, derivation.rate_hz), 0) for time_s in (event.onset_s, event.end_s))
                samples[first:stop] = np.nan
        return samples
