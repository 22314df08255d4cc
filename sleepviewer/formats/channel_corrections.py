"""A user's corrections of channel kinds and units, remembered for every file with the same channels."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from sleepviewer.core import Channel, FormatError, Kind, Recording
from sleepviewer.core.files import user_folder, write_atomically
from sleepviewer.formats.channels.units import standard_unit
from sleepviewer.formats.recording_checks import unit_notices
from sleepviewer.formats.spelling import listed

Corrections = dict[int, tuple[Kind, str]]
_HEAD_KINDS = frozenset({Kind.EEG, Kind.EOG, Kind.EEG_REF})


def correct_channels(recording: Recording, corrections: Mapping[int, tuple[Kind, str]]) -> Recording:
    """Return the recording with a new kind and unit for the channels at those positions, and remember them."""
    if strangers := [position for position in corrections if not 0 <= position < len(recording.channels)]:
        raise FormatError(f"there is no channel {strangers[0]}; the recording has 0 to {len(recording.channels) - 1}")
    original = recording.uncorrected if isinstance(recording, _Corrected) else recording
    wanted = {position: (channel.kind, channel.unit) for position, channel in enumerate(recording.channels)}
    wanted |= {position: (Kind(kind), standard_unit(unit)) for position, (kind, unit) in corrections.items()}
    changes = {
        position: wanted[position]
        for position, channel in enumerate(original.channels)
        if wanted[position] != (channel.kind, channel.unit)
    }
    path = _store(original.channels)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, msgspec.json.encode(changes))
    return _corrected(original, changes)


def with_remembered_corrections(recording: Recording) -> Recording:
    try:
        changes = msgspec.json.decode(_store(recording.channels).read_bytes(), type=Corrections)
    except (FileNotFoundError, NotADirectoryError):
        changes = {}
    except (OSError, msgspec.DecodeError):
        return _corrected(recording, {}, "The saved corrections for these channels cannot be read; make them again.")
    return _corrected(recording, changes)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Corrected(Recording):
    """Keeps the channels as the file has them, since those say which other files the corrections are for."""

    uncorrected: Recording


def _corrected(original: Recording, changes: Corrections, *notices: str) -> Recording:
    channels = tuple(
        _changed(channel, *changes[position]) if position in changes else channel
        for position, channel in enumerate(original.channels)
    )
    if labels := [new.label for new, old in zip(channels, original.channels, strict=True) if new != old]:
        notices += (f"The kind or unit of {listed(labels)} is as it was corrected on this computer.",)
    # `dataclasses.replace` would read the annotations now.
    fields: dict[str, Any] = {"channels": channels, "notices": partial(_notices, original, channels, notices)}
    return _Corrected(**vars(original) | fields, uncorrected=original)


def _notices(original: Recording, channels: Sequence[Channel], notices: tuple[str, ...]) -> tuple[str, ...]:
    return (*original.notices, *unit_notices(channels), *notices)


def _changed(channel: Channel, kind: Kind, unit: str) -> Channel:
    if kind == channel.kind or {kind, channel.kind} <= _HEAD_KINDS:
        return msgspec.structs.replace(channel, kind=kind, unit=unit)
    return msgspec.structs.replace(channel, kind=kind, unit=unit, electrode="", reference="")


def corrections_folder() -> Path:
    """Return where the corrections are remembered."""
    return user_folder() / "channel-corrections"


def _store(channels: Sequence[Channel]) -> Path:
    montage = ascii([(channel.label, channel.unit) for channel in channels]).encode()
    return corrections_folder() / f"{hashlib.blake2b(montage, digest_size=12).hexdigest()}.json"
