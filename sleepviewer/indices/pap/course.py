"""The settings through a night: the technician's entries, then the pressure channels, then the night's notes.

Each part of a setting comes from the first of these that gives it. The channels give each epoch's median, in steps
of 0.5 cmH2O, or of 1 where that would make over 14 levels. A note that is a plan, a denial or a question changes
nothing, and after one on ASV or APAP the pressure is known only from a channel.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sleepviewer.core import EPOCH_S, Event, Flags, Floats
from sleepviewer.core.pap.entries import entered_settings
from sleepviewer.core.pap.notes import noted_settings
from sleepviewer.core.pap.setting import OFF, PapSetting, PressureLevel, SettingSpan, Source

AGREES_WITHIN_CMH2O = 1
_OFF_BELOW_CMH2O = 2
_MOST_LEVELS = 14


class Accounts(NamedTuple):
    """What each source says of every epoch."""

    entered: list[PapSetting]
    measured: list[PressureLevel | None]
    noted: list[PapSetting]
    has_ipap_channel: bool


def accounts_of(events: Sequence[Event], pressure: Floats | None, ipap: Floats | None, sleep: Flags) -> Accounts:
    """Read the three sources. The arrays have one value a second."""
    epoch_count = -(-len(sleep) // EPOCH_S)
    noted = _by_epoch(((each.note, each.setting) for each in noted_settings(events)), epoch_count)
    measured = _measured_levels(pressure, ipap, sleep) or [None] * epoch_count
    return Accounts(entered_by_epoch(events, epoch_count), measured, noted, ipap is not None)


def entered_by_epoch(events: Sequence[Event], epoch_count: int) -> list[PapSetting]:
    """Return the technician's entry that holds in each epoch."""
    return _by_epoch(entered_settings(events).items(), epoch_count)


def settings_through_night(accounts: Accounts, treatment_s: float | None) -> tuple[SettingSpan, ...]:
    """Return spans of whole epochs that cover the night; none for a night without PAP."""
    if treatment_s is None and not any(accounts.measured):
        return ()
    first_treated = round((treatment_s or 0) / EPOCH_S)
    epochs = zip(accounts.entered, accounts.measured, accounts.noted, strict=True)
    settings = (
        _setting(entered, measured, noted, accounts.has_ipap_channel, is_treated=epoch >= first_treated)
        for epoch, (entered, measured, noted) in enumerate(epochs)
    )
    spans, start_s = [], 0
    for (setting, sources), run in groupby(settings):
        stop_s = start_s + EPOCH_S * len(list(run))
        spans.append(SettingSpan(start_s, stop_s, setting, sources))
        start_s = stop_s
    return tuple(spans)


def agrees(stated: PressureLevel, measured: PressureLevel, has_ipap_channel: bool) -> bool:
    """Whether the channels fit what somebody stated. A lone channel may read anything between two levels."""
    if not has_ipap_channel:
        return stated.epap_cmh2o - AGREES_WITHIN_CMH2O <= measured.epap_cmh2o <= stated.ipap_cmh2o + AGREES_WITHIN_CMH2O
    apart = max(abs(stated.epap_cmh2o - measured.epap_cmh2o), abs(stated.ipap_cmh2o - measured.ipap_cmh2o))
    return apart <= AGREES_WITHIN_CMH2O


def epoch_medians(pressure: Floats) -> Floats:
    """Return each epoch's median, since the mask's pressure swings with every breath."""
    return np.sort(_in_epochs(np.nan_to_num(pressure)), axis=1)[:, EPOCH_S // 2]


def _setting(
    entered: PapSetting, measured: PressureLevel | None, noted: PapSetting, has_ipap_channel: bool, *, is_treated: bool
) -> tuple[PapSetting, tuple[Source, ...]]:
    level, sources = _level(entered.level, measured, noted.level, has_ipap_channel)
    if not is_treated and sources in ([], [Source.NOTES]):
        level, sources = OFF, []
    oxygen_l_min = noted.oxygen_l_min if entered.oxygen_l_min is None else entered.oxygen_l_min
    mask = None if level == OFF else entered.mask or noted.mask
    for value, own in ((oxygen_l_min, entered.oxygen_l_min), (mask, entered.mask)):
        if value:
            sources.append(Source.TECHNICIAN if own else Source.NOTES)
    return PapSetting(level, oxygen_l_min or None, mask), tuple(dict.fromkeys(sources))


def _level(
    entered: PressureLevel | None, measured: PressureLevel | None, noted: PressureLevel | None, has_ipap_channel: bool
) -> tuple[PressureLevel | None, list[Source]]:
    if entered:
        return entered, [Source.TECHNICIAN]
    if not measured:
        return noted, [Source.NOTES] if noted else []
    if noted and noted.is_bilevel:
        # One channel cannot show two levels, and none shows the backup rate.
        if not has_ipap_channel and agrees(noted, measured, has_ipap_channel):
            return noted, [Source.NOTES]
        if measured.is_bilevel and noted.backup_per_min:
            return measured._replace(backup_per_min=noted.backup_per_min), [Source.CHANNEL, Source.NOTES]
    return measured, [Source.CHANNEL]


def _by_epoch(changes: Iterable[tuple[Event, PapSetting]], epoch_count: int) -> list[PapSetting]:
    """An epoch has the setting that holds at its middle."""
    settings = [PapSetting()] * epoch_count
    for event, setting in changes:
        first = min(max(int(event.onset_s / EPOCH_S + 0.5), 0), epoch_count)
        settings[first:] = [setting] * (epoch_count - first)
    return settings


def _measured_levels(pressure: Floats | None, ipap: Floats | None, sleep: Flags) -> list[PressureLevel | None]:
    """A channel that shows no pressure in any sleep may not be connected, and says nothing."""
    if pressure is None:
        return []
    low, asleep = epoch_medians(pressure), _in_epochs(sleep).any(axis=1)
    low = np.where(low >= _OFF_BELOW_CMH2O, low, 0)
    if not low[asleep].any():
        return []
    high = low if ipap is None else np.where(low > 0, np.maximum(epoch_medians(ipap), low), 0)
    for step in (0.5, 1):
        pairs = np.floor(np.column_stack([low, high]) / step + 0.5) * step
        if len(np.unique(pairs[asleep], axis=0)) <= _MOST_LEVELS:
            break
    is_read = _in_epochs(np.isfinite(pressure)).mean(axis=1) >= 0.5
    return [PressureLevel(*pair) if read else None for pair, read in zip(pairs.tolist(), is_read, strict=True)]


def _in_epochs(seconds: Floats | Flags) -> Floats:
    return np.pad(seconds.astype(float), (0, -len(seconds) % EPOCH_S), "edge").reshape(-1, EPOCH_S)
