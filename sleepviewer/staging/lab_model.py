"""A lab's model: a correction of the default's scores, learnt from that lab's own decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from sleepviewer.core import SILENT, Derivation, Floats, Monitor, Prediction, Recording
from sleepviewer.core.json_bytes import valid_text
from sleepviewer.models.bundles import (
    LAB_BREATHING_FOLDER,
    LAB_EYES_FOLDER,
    BundleKind,
    holds_bundle_files,
    kind_name,
    nested,
    part,
    read_bundle,
    reporting_damage,
    write_bundle,
)
from sleepviewer.models.cascade import Cascade
from sleepviewer.models.probabilities import log_probabilities, mixed, softmax
from sleepviewer.models.trees import Forest
from sleepviewer.staging.lab_inputs import LabInputs, lab_inputs

_KIND = BundleKind("lab staging", 2)
_OLDEST_VERSION = 1  # which has no cascade


class CorrectionColumns(Struct, frozen=True):
    """The members and the regions whose columns a correction reads, in order."""

    members: tuple[str, ...]
    regions: tuple[str, ...]

    def rows(self, inputs: LabInputs) -> Floats:
        return np.column_stack([inputs.opinions(self.members), inputs.spectra(self.regions)])


class LabCard(Struct, frozen=True):
    """What a model folder says of itself. It names no patient and no file."""

    default_model: str
    layout: CorrectionColumns
    night_count: int
    person_count: int
    verdict: str


class CascadeVote(NamedTuple):
    """An LSTM cascade that corrects the default too, from the same columns, but with half an hour in view."""

    layout: CorrectionColumns
    network: Cascade
    share: float  # of the vote, from 0 to 1

    def own_probabilities(self, inputs: LabInputs) -> Floats:
        added, _ = self.network.run(self.layout.rows(inputs))
        return softmax(log_probabilities(inputs.default) + log_probabilities(added))


@dataclass(frozen=True, eq=False)
class Correction:
    layout: CorrectionColumns
    weights: Floats  # of the members' opinions: how this lab's scorers differ from the default
    trees: Forest  # over the opinions and all EEG: what is still left
    strengths: Floats  # how far each of the two is trusted, from 0 to 1
    cascade: CascadeVote | None = None

    @property
    def is_switched_on(self) -> bool:
        return bool(self.strengths.any() or self.cascade)

    def parts(self, inputs: LabInputs) -> Floats:
        """Return epochs × stages × 2: what the weights and the trees would add to the default's scores."""
        rows = self.layout.rows(inputs)
        return np.stack([rows[:, : len(self.weights)] @ self.weights, self.trees.scores(rows)], axis=-1)

    def probabilities(self, inputs: LabInputs) -> Floats:
        corrected = softmax(log_probabilities(inputs.default) + self.parts(inputs) @ self.strengths)
        if not self.cascade:
            return corrected
        return mixed(corrected, self.cascade.own_probabilities(inputs), self.cascade.share)


@dataclass(frozen=True, eq=False)
class LabModel:
    name: str
    card: LabCard
    correction: Correction

    def write(self, folder: Path) -> None:
        arrays = {"weights": self.correction.weights, "strengths": self.correction.strengths}
        arrays |= nested("trees", self.correction.trees.arrays())
        cascade = self.correction.cascade
        if cascade:
            arrays |= {"cascade_share": np.array([cascade.share]), **nested("cascade", cascade.network.weights)}
        write_bundle(folder, _KIND, self.card, arrays)

    def refine(
        self, recording: Recording, prediction: Prediction, eeg: Sequence[Derivation] = (), monitor: Monitor = SILENT
    ) -> Prediction:
        """Correct the default's prediction. `eeg` are the channels that the user named; without any, all are read."""
        if not self.correction.is_switched_on:
            return self._unchanged(prediction, "was no better than the default")
        inputs = lab_inputs(recording, prediction, eeg, monitor)
        regions = self.card.layout.regions
        missing = [region for region in regions if region not in inputs.regions]
        if len(missing) == len(regions):
            return self._unchanged(prediction, f"needs {' or '.join(regions)} EEG, which is missing")
        notices = []
        if missing:
            notices.append(f"The lab model also learnt from {' and '.join(missing)} EEG, which is missing here.")
        if prediction.model != self.card.default_model:
            notices.append(f"The lab model was fitted to {self.card.default_model}; train it again for this version.")
        probabilities = prediction.probabilities.copy()
        with reporting_damage(Path(self.name)):  # an edited manifest no longer fits the weights
            probabilities[~np.isnan(probabilities[:, 0])] = self.correction.probabilities(inputs)
        return replace(
            prediction,
            model=f"{prediction.model}, with the lab model {self.name}",
            probabilities=probabilities,
            members={**prediction.members, "Lab model": probabilities},
            notices=(*prediction.notices, *notices),
        )

    def _unchanged(self, prediction: Prediction, cause: str) -> Prediction:
        notice = f"The lab model {self.name} {cause}, so these are the default's stages."
        return replace(prediction, notices=(*prediction.notices, notice))


def read_lab_model(folder: Path) -> LabModel:
    """Read a folder that `train` wrote. Raises `ModelError` if it is anything else."""
    card, arrays = read_bundle(folder, _KIND, LabCard, _OLDEST_VERSION)
    with reporting_damage(folder):
        trees = Forest.from_arrays(part("trees", arrays))
        cascade = None
        if "cascade_share" in arrays:
            cascade = CascadeVote(card.layout, Cascade(part("cascade", arrays)), arrays["cascade_share"].item())
        correction = Correction(card.layout, arrays["weights"], trees, arrays["strengths"], cascade)
    return LabModel(valid_text(folder.resolve().name), card, correction)


def lacks_staging(folder: Path) -> bool:
    """Whether `train` wrote this folder for a lab that had no stages to learn from."""
    has_others = any((folder / name).is_dir() for name in (LAB_BREATHING_FOLDER, LAB_EYES_FOLDER))
    return has_others and not holds_bundle_files(folder)


def holds_lab_model(folder: Path) -> bool:
    """Whether `train` wrote this folder, in any version and even if its weights are damaged."""
    return kind_name(folder) == _KIND.name
