"""The physician's part of a study."""

import datetime as dt
from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct


class Interpretation(Struct, frozen=True, omit_defaults=True):
    text: str = ""
    diagnosis: str = ""
    recommendation: str = ""
    findings: str = ""  # as drafted when the text was written, to tell their sentences from the physician's


class Countersignature(Struct, frozen=True, omit_defaults=True):
    physician: str
    time: dt.datetime
    interpretation: Interpretation
    amendment_count: int  # at that time; one more lifts it
    replaces_other_review: bool = False  # another scorer's review of the night has been final before


class ResultStatus(StrEnum):
    """What a report is to the medical record."""

    PRELIMINARY = "preliminary"  # no physician's name stands under it
    FINAL = "final"
    CORRECTED = "corrected"  # final, in place of an earlier final one


def standing(countersignatures: Sequence[Countersignature], amendment_count: int) -> Countersignature | None:
    """Return the countersignature that no amendment has lifted."""
    return next((each for each in countersignatures if each.amendment_count == amendment_count), None)
