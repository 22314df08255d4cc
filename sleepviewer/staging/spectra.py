"""The spectral features of a night's best EEG, worked out once for the members, the embedding and the display."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sleepviewer.core import Floats, Monitor
from sleepviewer.staging.features import band_powers, channel_features
from sleepviewer.staging.traces import StagingSignal, covered

_BEST_CHANNELS = 2


class EegSpectra(NamedTuple):
    """Each array has a row for each staged epoch, which is NaN where its signal is lost."""

    features: list[Floats]  # the `channel_features` of each channel
    band_powers: dict[str, Floats]
    fpz_cz: bool  # every channel is Fpz-Cz in microvolts, as in Sleep-EDF


def eeg_spectra(eeg: Sequence[StagingSignal], monitor: Monitor) -> EegSpectra:
    """Describe the best channels, and any other that has epochs which those lack."""
    chosen = list(eeg[:_BEST_CHANNELS])
    for trace in eeg[_BEST_CHANNELS:]:
        if (trace.used & ~covered(chosen)).any():
            chosen.append(trace)
    derivations = [trace.derivation for trace in chosen]
    fpz_cz = all((each.electrode, each.reference, each.unit) == ("Fpz", "Cz", "uV") for each in derivations)
    features = []
    powers: dict[str, Floats] = {}
    for trace in chosen:
        monitor.step(0)
        samples = trace.unfiltered()
        features.append(channel_features(samples, fpz_cz))
        if trace.derivation.unit == "uV" and (not powers or np.isnan(next(iter(powers.values()))).any()):
            powers = {band: _filled(powers.get(band, own), own) for band, own in band_powers(samples).items()}
        del samples  # before the next channel's are read
    return EegSpectra(features, powers, fpz_cz)


def _filled(values: Floats, others: Floats) -> Floats:
    return np.where(np.isnan(values), others, values)
