"""Which channels each wave is looked for on, best first."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from sleepviewer.core import Channel, Derivation, Kind
from sleepviewer.core.derivations import standard_derivations
from sleepviewer.detection.eyes.channels import FRONTAL_ROW, LAST_OCCIPITAL_ROW, eeg_from_the_back, row_of

_CENTRAL_ROW = 4
_MOST_CHANNELS = 4
_SLOWEST_EOG_HZ = 20


class Sites(NamedTuple):
    frontal: tuple[Derivation, ...]  # in µV, since slow waves and K-complexes are told by their height
    central: tuple[Derivation, ...]
    occipital: tuple[Derivation, ...]
    eyes: tuple[Derivation, ...]  # two, of different eyes, or one


@lru_cache(maxsize=8)
def wave_sites(channels: tuple[Channel, ...]) -> Sites:
    """Return the channels at each site of the manual, followed by the nearest that can stand in."""
    eeg = eeg_from_the_back(channels)
    calibrated = [one for one in eeg if one.unit == "uV"]
    return Sites(_nearest(calibrated, FRONTAL_ROW), _nearest(eeg, _CENTRAL_ROW), _nearest(eeg, 0), _eyes(channels))


def is_frontal(derivation: Derivation) -> bool:
    """Tell whether the manual would judge slow waves and K-complexes on it."""
    return derivation.electrode.upper().startswith("F")


def is_central(derivation: Derivation) -> bool:
    """Tell whether spindles show well on it."""
    return abs(row_of(derivation) - _CENTRAL_ROW) <= 1


def is_occipital(derivation: Derivation) -> bool:
    """Tell whether the manual would judge alpha on it."""
    return row_of(derivation) <= LAST_OCCIPITAL_ROW


def _nearest(eeg: Sequence[Derivation], row: int) -> tuple[Derivation, ...]:
    return tuple(sorted(eeg, key=lambda one: abs(row_of(one) - row))[:_MOST_CHANNELS])


def _eyes(channels: tuple[Channel, ...]) -> tuple[Derivation, ...]:
    by_electrode: dict[str, Derivation] = {}
    for one in standard_derivations(channels):
        if one.kind is Kind.EOG and one.unit == "uV" and one.rate_hz >= _SLOWEST_EOG_HZ:
            by_electrode.setdefault(one.electrode or one.label, one)
    return tuple(by_electrode.values())[:2]
