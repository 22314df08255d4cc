"""A lab's own eye model: an ensemble fitted to that lab's marks, which votes beside the one that ships."""

from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from sleepviewer.models.bundles import LAB_EYES_FOLDER, BundleKind, read_bundle, reporting_damage, write_bundle
from sleepviewer.models.eye_ensemble import Ensemble, EnsembleSettings

LAB_EYES_KIND = BundleKind("lab eye state", 1)


class EyeMontage(Struct, frozen=True):
    """What a recording's EEG must be like for a lab's ensemble to read it."""

    is_occipital: bool
    region_count: int


class LabEyeCard(Struct, frozen=True):
    """What the folder says of itself. It names no patient and no file."""

    montage: EyeMontage
    settings: EnsembleSettings
    person_count: int
    verdict: str


class LabEyeModel(NamedTuple):
    card: LabEyeCard
    ensemble: Ensemble | None  # None where it did not prove better

    def write(self, lab_folder: Path) -> None:
        write_bundle(
            lab_folder / LAB_EYES_FOLDER, LAB_EYES_KIND, self.card, self.ensemble.arrays() if self.ensemble else {}
        )


def read_lab_eye_model(lab_folder: Path | None) -> LabEyeModel | None:
    """Return the eye model of a folder that `train` wrote, if it has one. Raises `ModelError` if that is damaged."""
    if not lab_folder or not (lab_folder / LAB_EYES_FOLDER).exists():
        return None
    folder = lab_folder / LAB_EYES_FOLDER
    card, arrays = read_bundle(folder, LAB_EYES_KIND, LabEyeCard)
    with reporting_damage(folder):
        return LabEyeModel(card, Ensemble.from_arrays(arrays, card.settings) if arrays else None)
