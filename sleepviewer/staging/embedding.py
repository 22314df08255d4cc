"""A few numbers for each epoch, such that epochs which resemble each other lie close together."""

from collections.abc import Sequence

import numpy as np

from sleepviewer.core import Floats
from sleepviewer.staging.spectral_inputs import profiles

_COMPONENTS = 8  # of each of the three parts
_SURROUNDINGS = np.exp(-0.5 * (np.arange(-6, 7) / 2) ** 2)
_MOST_DEVIATIONS = 3


def embedding(features: Sequence[Floats], states: Sequence[Floats]) -> Floats:
    """Describe each epoch by its spectrum, by the spectra around it, and by the networks' states.

    `features` holds the `epoch_features` of each channel. A row is NaN where any state's is.
    """
    known = np.all([~np.isnan(state[:, 0]) for state in states], axis=0)
    spectra = np.nanmean([_standard_profiles(channel)[known] for channel in features], axis=0)
    around = _smoothed(spectra) / _smoothed(np.ones((len(spectra), 1)))
    networks = np.hstack([_principal(state[known]) for state in states])
    result = np.full((len(known), 3 * _COMPONENTS), np.nan, np.float32)
    result[known] = np.hstack([_principal(spectra), _principal(around), _principal(networks)])
    return result


def _standard_profiles(features: Floats) -> Floats:
    values = profiles(features)
    standard = (values - np.nanmedian(values, axis=0)) / (np.nanstd(values, axis=0) + 1e-6)
    return standard.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


def _smoothed(rows: Floats) -> Floats:
    margin = len(_SURROUNDINGS) // 2
    return np.column_stack([np.convolve(column, _SURROUNDINGS)[margin:-margin] for column in rows.T])


def _principal(rows: Floats) -> Floats:
    """Return the first principal components, scaled to a total variance of one."""
    centred = (rows - rows.mean(axis=0)).astype(np.float32, copy=False)
    components = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -_COMPONENTS:]
    return components / (np.sqrt(components.var(axis=0).sum()) + 1e-6)
