"""What a lab's model reads: the default's opinions, and the spectra of all EEG, region by region."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sleepviewer.core import SILENT, Derivation, Floats, Monitor, Prediction, Recording
from sleepviewer.core.threads import thread_team, wait_for
from sleepviewer.models.probabilities import log_probabilities
from sleepviewer.staging.features import channel_features
from sleepviewer.staging.inputs import StagingChannels, staging_inputs
from sleepviewer.staging.spectral_inputs import PROFILE_COLUMNS, means_around, profiles, spectral_inputs
from sleepviewer.staging.spectral_models import shipped_spectral_models
from sleepviewer.staging.traces import start_reading

_REGIONS = {"central": "C|FC", "frontal": "F|AF", "occipital": "O|P|I", "other": ""}
_LOG_SCALE = 4  # brings log probabilities to about the range of probabilities, so that one penalty suits both


class LabInputs(NamedTuple):
    """Every array has a row for each epoch that the default staged."""

    default: Floats
    members: Mapping[str, Floats]
    regions: Mapping[str, Floats]  # NaN where all of a region's channels are lost

    def opinions(self, member_names: Sequence[str]) -> Floats:
        """Return the default's and its members' opinions as columns. The default speaks for a missing member."""
        members = [self.members.get(name, self.default) for name in member_names]
        scores = [log_probabilities(np.where(np.isnan(each), self.default, each)) for each in (self.default, *members)]
        centred = [(each - each.mean(axis=1, keepdims=True)) / _LOG_SCALE for each in scores]
        constant = np.ones(len(self.default))
        return np.column_stack([constant, self.default, *centred, *means_around(self.default, 4)]).astype(np.float32)

    def spectra(self, region_names: Sequence[str]) -> Floats:
        missing = np.full_like(next(iter(self.regions.values())), np.nan)
        return np.column_stack([self.regions.get(name, missing) for name in region_names])


def lab_inputs(
    recording: Recording, prediction: Prediction, eeg: Sequence[Derivation] = (), monitor: Monitor = SILENT
) -> LabInputs:
    """Read all usable EEG, or only `eeg`. A channel that the default found lost or noisy is left out here too."""
    staged = np.flatnonzero(~np.isnan(prediction.probabilities[:, 0]))
    chosen = StagingChannels(tuple(eeg), ()) if eeg else staging_inputs(recording)
    derivations = (*chosen.eeg, *chosen.reserve)
    sums: dict[str, Floats] = {}
    counts: dict[str, Floats] = {}
    for index, derivation in enumerate(derivations):
        share = monitor.part(index / len(derivations), (index + 1) / len(derivations))
        features = _features(recording, derivation, range(staged[0], staged[-1] + 1), share)[staged - staged[0]]
        usable = np.isfinite(features).all(axis=1)
        # A reserve channel counts as lost wherever the default did not need it.
        if derivation in chosen.eeg and derivation.label in prediction.lost:
            usable &= ~prediction.lost[derivation.label][staged]
        if usable.any():
            columns, region = region_columns(features[usable]), region_of(derivation)
            sums.setdefault(region, np.zeros((len(staged), columns.shape[1]), np.float32))[usable] += columns
            counts.setdefault(region, np.zeros((len(staged), 1), np.float32))[usable] += 1
    regions = {name: sums[name] / np.where(count > 0, count, np.float32(np.nan)) for name, count in counts.items()}
    members = {name: rows[staged] for name, rows in prediction.members.items()}
    return LabInputs(prediction.probabilities[staged], members, regions)


def region_of(derivation: Derivation) -> str:
    """Return "central", "frontal", "occipital" or "other", by the electrode."""
    return next(region for region, start in _REGIONS.items() if re.match(start, derivation.electrode.upper()))


def _features(recording: Recording, derivation: Derivation, epochs: range, monitor: Monitor) -> Floats:
    with thread_team() as team:
        trace, tasks = start_reading(recording, derivation, epochs, team)
        wait_for(tasks, monitor, "Reading the EEG")
    return channel_features(trace.unfiltered())


def region_columns(features: Floats) -> Floats:
    """Return what one channel adds to its region, from the features of its usable epochs."""
    inputs = spectral_inputs(profiles(features), shipped_spectral_models().rough_weights, fpz_cz=False)
    # The last two columns hold for a whole night, so among a few nights they would only tell the sleepers apart.
    return np.column_stack([inputs[:, :-2], *means_around(inputs[:, :PROFILE_COLUMNS], 4)])
