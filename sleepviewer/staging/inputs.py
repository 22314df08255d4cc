"""Which of a recording's signals are staged."""

from collections.abc import Sequence
from typing import NamedTuple

from sleepviewer.core import Derivation, Kind, ModelError, Recording
from sleepviewer.core.ages import is_infant
from sleepviewer.core.derivations import named_derivation, standard_derivations

LOWEST_RATE_HZ = 50
# The sites that the networks were trained on, best first; then the nearest ones to those.
_TRAINED_SITES = ("C4", "C3", "F4", "F3")
_OTHER_SITES = ("CZ", "FZ", "FPZ", "FC", "C", "F", "P", "T", "O")
_MOST_OF_OTHER_SITES = 2
_MOST_EOG = 2


class StagingChannels(NamedTuple):
    eeg: tuple[Derivation, ...]
    eog: tuple[Derivation, ...]
    reserve: tuple[Derivation, ...] = ()  # EEG that steps in for the epochs in which all of `eeg` is lost


def staging_inputs(recording: Recording, eeg: Sequence[str] = (), eog: Sequence[str] = ()) -> StagingChannels:
    """Choose the channels. Naming any EEG replaces the whole automatic choice; naming only EOG keeps its EEG."""
    # Under two months the stages themselves differ, and slow waves and K-complexes take most of a year to mature.
    if is_infant(recording.patient, recording.start):
        raise ModelError("the patient is under one year old by the birth date, and an infant is staged by hand")
    named_eog = _named(recording, eog)
    if eeg:
        return StagingChannels(_named(recording, eeg), named_eog)
    standard = standard_derivations(recording.channels)
    usable = [derivation for derivation in standard if derivation.rate_hz >= LOWEST_RATE_HZ]
    ranked = sorted((derivation for derivation in usable if derivation.kind is Kind.EEG), key=_site_rank)
    if not ranked:
        raise ModelError(_why_no_eeg(recording, standard))
    one_per_site = {derivation.electrode.upper(): derivation for derivation in reversed(ranked)}
    chosen = [one_per_site[site] for site in _TRAINED_SITES if site in one_per_site] or ranked[:_MOST_OF_OTHER_SITES]
    found_eog = [derivation for derivation in usable if derivation.kind is Kind.EOG][:_MOST_EOG]
    reserve = tuple(derivation for derivation in ranked if derivation not in chosen)
    return StagingChannels(tuple(chosen), named_eog or tuple(found_eog), reserve)


def is_automatic_choice(recording: Recording, eeg: Sequence[str], eog: Sequence[str]) -> bool:
    """Whether these are the very channels that would be staged if none were named."""
    try:
        automatic = staging_inputs(recording)
    except ModelError:
        return False
    return (set(eeg), set(eog)) == ({each.label for each in automatic.eeg}, {each.label for each in automatic.eog})


def _site_rank(derivation: Derivation) -> int:
    sites = (*_TRAINED_SITES, *_OTHER_SITES, "")
    return next(rank for rank, site in enumerate(sites) if derivation.electrode.upper().startswith(site))


def _named(recording: Recording, labels: Sequence[str]) -> tuple[Derivation, ...]:
    derivations = tuple(dict.fromkeys(named_derivation(recording.channels, label) for label in labels))
    for derivation in derivations:
        if derivation.rate_hz < LOWEST_RATE_HZ:
            raise ModelError(f"{_too_slow(derivation)}; name another channel")
    return derivations


def _too_slow(derivation: Derivation) -> str:
    return f"{derivation.label} is sampled at {derivation.rate_hz:g} Hz, and staging needs {LOWEST_RATE_HZ} Hz or more"


def _why_no_eeg(recording: Recording, standard: Sequence[Derivation]) -> str:
    slow = [derivation for derivation in standard if derivation.kind is Kind.EEG]
    unscaled = [channel for channel in recording.channels if channel.kind is Kind.EEG and not channel.usable]
    if slow:
        cause = _too_slow(slow[0])
    elif unscaled:
        cause = f"the file gives no scale for {unscaled[0].label}"
    else:
        labels = ", ".join(channel.label for channel in recording.channels[:12]) or "none"
        cause = f"no channel is recognised as EEG (channels: {labels}); if one is, name it as the EEG to stage"
    return f"there is no usable EEG: {cause}"
