"""What detectors read."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec import structs

from sleepviewer.core import Derivation, Flags, Floats, Kind, Monitor, Recording, Rules, Scoring
from sleepviewer.core.derivations import standard_derivations
from sleepviewer.core.recording import sample_at
from sleepviewer.detection.heartbeats import find_heartbeats
from sleepviewer.dsp.runs import runs
from sleepviewer.indices.children import shortest_event_s
from sleepviewer.indices.timeline import Timeline
from sleepviewer.sensors.signals import Signals


@dataclass(frozen=True, eq=False)
class DetectorInput:
    recording: Recording
    signals: Signals
    scoring: Scoring  # with a person's events, and what the earlier detectors have suggested
    lab_model: Path | None = None  # a folder that `train` wrote
    found_heartbeats_s: dict[Derivation, Floats] = field(default_factory=dict)  # shared with its copies

    @cached_property
    def rules(self) -> Rules:
        """The study's, with the shortest breathing event in this patient's seconds."""
        return structs.replace(self.scoring.study.rules, breathing_event_min_s=shortest_event_s(self.timeline))

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.scoring, self.signals)

    def of_kind(self, *kinds: Kind) -> list[Derivation]:
        derivations = standard_derivations(self.recording.channels)
        return [derivation for kind in kinds for derivation in derivations if derivation.kind is kind]

    def valid(self, derivation: Derivation) -> Flags:
        """Flag the seconds in which a signal can be believed."""
        for sensor in self.signals.sensors:
            if sensor.label == derivation.label:
                return self.signals.valid(sensor, self.scoring.events)
        return ~self.signals.marked_bad([derivation.label], self.scoring.events)

    def read(self, derivation: Derivation) -> Floats:
        """Return the whole night, with NaN where the signal cannot be believed."""
        samples = self.recording.read_derivation(derivation)
        for start_s, stop_s in runs(~self.valid(derivation)).tolist():
            samples[sample_at(start_s, derivation.rate_hz) : sample_at(stop_s, derivation.rate_hz)] = np.nan
        return samples

    def heartbeats_s(self, ecg: Derivation, monitor: Monitor) -> Floats:
        """Return the time of each beat. They are found once."""
        if ecg not in self.found_heartbeats_s:
            self.found_heartbeats_s[ecg] = find_heartbeats(self.read(ecg), ecg.rate_hz, monitor)
        return self.found_heartbeats_s[ecg]
