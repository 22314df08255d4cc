"""From the measures of a recording's windows to the probability that the eyes are closed."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from sleepviewer.core import SILENT, Flags, Floats, Monitor
from sleepviewer.core.files import RESOURCES
from sleepviewer.detection.eyes.features import alpha_level, gain_free_features
from sleepviewer.detection.eyes.lab_model import EyeMontage, LabEyeModel
from sleepviewer.detection.eyes.tuning import MarkedRows, blocks_of_time, tuned_settings
from sleepviewer.models.bundles import BundleKind, nested, part, read_bundle, reporting_damage, write_bundle
from sleepviewer.models.eye_ensemble import Ensemble, EnsembleSettings, fit_ensemble
from sleepviewer.models.hidden_markov import Chain
from sleepviewer.models.probabilities import sigmoid

SHIPPED = RESOURCES / "models" / "eyes"
_KIND = BundleKind("eye state", 1)
LEAST_MARKED_WINDOWS = 3  # of each state, to refit
_MOST_MARKED_WINDOWS = 2000
_PERSONAL_RIDGE_C = 2
_ENSEMBLE_TRUST = 0.5  # neighbouring windows err alike, so each counts for less than it claims


class _AlphaTrust(NamedTuple):
    """How far alpha at the back of the head can be taken at its word."""

    chain: Chain
    trust: float
    split_share: float  # of alpha's variance that two levels must explain, for even odds that both states occur


_OCCIPITAL = _AlphaTrust(Chain(0.05, 0.05), 0.8, 0.2)
_FURTHER_FORWARD = _AlphaTrust(Chain(0.02, 0.02), 0.5, 0.33)


class Regions(NamedTuple):
    """The `window_measures` of the hindmost EEG, and of the head before it where the back shows little alpha."""

    back: Floats
    is_occipital: bool
    middle_and_front: tuple[Floats, ...] = ()

    @property
    def measures(self) -> tuple[Floats, ...]:
        return (self.back, *self.middle_and_front)

    @property
    def complete(self) -> Flags:
        """The windows in which every region works."""
        return np.isfinite(sum(region[:, 0] for region in self.measures))

    @property
    def montage(self) -> EyeMontage:
        return EyeMontage(self.is_occipital, len(self.measures))


class EyeModel(NamedTuple):
    settings: EnsembleSettings
    back_alone: Ensemble
    whole_head: Ensemble
    lab: LabEyeModel | None = None

    def save(self, folder: Path) -> None:
        arrays = {**nested("back", self.back_alone.arrays()), **nested("head", self.whole_head.arrays())}
        write_bundle(folder, _KIND, self.settings, arrays)

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> "EyeModel":
        settings, arrays = read_bundle(folder, _KIND, EnsembleSettings)
        with reporting_damage(folder):
            back_alone, whole_head = (Ensemble.from_arrays(part(name, arrays), settings) for name in ("back", "head"))
        return cls(settings, back_alone, whole_head)

    def lab_ensemble(self, regions: Regions) -> Ensemble | None:
        """Return the lab's ensemble, if it is switched on and learnt from EEG like this."""
        return self.lab.ensemble if self.lab and self.lab.card.montage == regions.montage else None

    def tuned_for(
        self, regions: Regions, marked: tuple[Flags, Flags], monitor: Monitor = SILENT
    ) -> EnsembleSettings | None:
        """Return settings for the refit that do better than the usual ones on marks that the search did not see."""
        known = np.isfinite(regions.back[:, 0])
        is_open, is_closed = (flags[known] for flags in marked)
        if not can_refit(is_open, is_closed):
            return None
        rows = _personal_rows([region[known] for region in regions.measures])
        own = MarkedRows(rows, is_closed).chosen(is_open | is_closed)
        return tuned_settings(own, blocks_of_time(own.is_closed), self._personal_settings, monitor)

    def p_closed(
        self, regions: Regions, marked: tuple[Flags, Flags] | None = None, tuned: EnsembleSettings | None = None
    ) -> Floats:
        """Return a probability for each window, NaN where the back has no measures.

        `marked` holds the windows known to be open and closed, to which the ensemble is then refitted,
        with the `tuned` settings if there are any.
        """
        known = np.isfinite(regions.back[:, 0])
        p_closed = np.full(len(known), np.nan)
        if not known.any():
            return p_closed
        measures = [region[known] for region in regions.measures]
        evidence, alpha = self._general_evidence(regions, known), alpha_level(measures[0])
        site = _OCCIPITAL if regions.is_occipital else _FURTHER_FORWARD
        is_open, is_closed = (flags[known] for flags in marked) if marked else (known[:0], known[:0])
        if can_refit(is_open, is_closed):
            # The general model errs mostly by an offset for the person, which the marks reveal.
            evidence -= (evidence[is_open].mean() + evidence[is_closed].mean()) / 2
            personal = _personal_evidence(measures, is_open, is_closed, tuned or self._personal_settings)
            evidence = _ENSEMBLE_TRUST * (evidence / 2 + personal)
            either = is_open | is_closed
            levels = _Levels.of(alpha[either], is_closed[either].astype(float))
            evidence += levels.weight(site) * levels.evidence(alpha, site)
        else:
            levels = _Levels.found(alpha, site)
            weight = levels.weight(site)
            evidence = (1 - weight) * evidence + weight * levels.evidence(alpha, site)
        p_closed[known] = sigmoid(site.chain.smoothed(evidence))
        return p_closed

    def _general_evidence(self, regions: Regions, known: Flags) -> Floats:
        evidence = _logit(self.back_alone.probabilities(gain_free_features(regions.back[known])))
        complete, lab_ensemble = regions.complete, self.lab_ensemble(regions)
        if not complete.any():
            return evidence
        rows, at = head_features([region[complete] for region in regions.measures]), complete[known]
        if regions.middle_and_front:
            evidence[at] = _logit(self.whole_head.probabilities(rows))
        if lab_ensemble:
            evidence[at] = (evidence[at] + _logit(lab_ensemble.probabilities(rows))) / 2
        return evidence

    @property
    def _personal_settings(self) -> EnsembleSettings:
        return replace(self.settings, ridge_c=_PERSONAL_RIDGE_C)


def _personal_evidence(measures: list[Floats], is_open: Flags, is_closed: Flags, settings: EnsembleSettings) -> Floats:
    rows = _personal_rows(measures)
    marked = MarkedRows(rows, is_closed).chosen(is_open | is_closed).balanced(_MOST_MARKED_WINDOWS)
    return _logit(fit_ensemble(*marked, settings).probabilities(rows))


def _personal_rows(measures: list[Floats]) -> Floats:
    """Within one recording the gain is fixed, so the measures serve as they are."""
    columns = []
    for region in measures:
        works = np.isfinite(region[:, :1])
        if works.any():
            columns.append(np.where(works, region, np.nanmedian(region, axis=0)))
    return np.hstack(columns)


def head_features(measures: list[Floats]) -> Floats:
    """Return a row for each window, with the gain-free features of all regions side by side."""
    return np.hstack([gain_free_features(region) for region in measures])


def can_refit(is_open: Flags, is_closed: Flags) -> bool:
    """Whether enough windows of both states are marked to refit the model to this person."""
    return bool(min(is_open.sum(), is_closed.sum()) >= LEAST_MARKED_WINDOWS)


class _Levels(NamedTuple):
    """This recording's own level of alpha with open and with closed eyes."""

    open: float
    closed: float
    variance: float  # within a state
    explained: float  # the share of all variance that lies between the states

    @classmethod
    def of(cls, alpha: Floats, p_closed: Floats) -> "_Levels":
        opened, closed = (float(np.average(alpha, weights=share + 1e-9)) for share in (1 - p_closed, p_closed))
        variance = float(np.mean((1 - p_closed) * (alpha - opened) ** 2 + p_closed * (alpha - closed) ** 2)) + 0.01
        explained = 1 - variance / (float(alpha.var()) + 0.01)
        return cls(opened, closed, variance, explained if closed > opened else 0)

    @classmethod
    def found(cls, alpha: Floats, site: _AlphaTrust) -> "_Levels":
        """Split the recording into lasting stretches of much and of little alpha, by expectation-maximisation."""
        levels = cls.of(alpha, (alpha > np.percentile(alpha, [2, 98]).mean()).astype(float))
        for _ in range(6):
            levels = cls.of(alpha, sigmoid(site.chain.smoothed(levels.evidence(alpha, site))))
        return levels

    def evidence(self, alpha: Floats, site: _AlphaTrust) -> Floats:
        ratios = (alpha - (self.open + self.closed) / 2) * (self.closed - self.open) / self.variance
        return (site.trust * ratios).clip(-6, 6)

    def weight(self, site: _AlphaTrust) -> float:
        """Return how far the two levels can be taken for the two states."""
        return float(sigmoid(np.array(20 * (self.explained - site.split_share))))


def _logit(probabilities: Floats) -> Floats:
    return np.log(probabilities / (1 - probabilities))
