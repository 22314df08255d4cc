"""A scored night as a lab's staging model learns from it."""

from collections.abc import Sequence
from typing import NamedTuple

from sleepviewer.core import Integers
from sleepviewer.staging.lab_inputs import LabInputs
from sleepviewer.staging.lab_model import CorrectionColumns

INNER_FOLDS = 3  # of the people that a model is fitted to, for choosing its settings


class LabExample(NamedTuple):
    person: int
    inputs: LabInputs
    stages: Integers  # -1 where nobody decided


def columns_of(examples: Sequence[LabExample]) -> CorrectionColumns:
    """Return every member and region that any of the nights has."""
    return CorrectionColumns(
        members=tuple(sorted({name for example in examples for name in example.inputs.members})),
        regions=tuple(sorted({name for example in examples for name in example.inputs.regions})),
    )
