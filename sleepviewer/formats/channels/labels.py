"""Tell what each channel is from its label, its unit and the other channels of its file."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from sleepviewer.core import Channel, Kind
from sleepviewer.formats.channels.cues import LEFT, MISSPELT, RIGHT, RULES, UNITS
from sleepviewer.formats.channels.electrodes import ElectrodeSite, head_site
from sleepviewer.formats.spelling import without_accents

_PRESSURE_UNITS = ("cmh2o", "cmh20", "mbar", "hpa", "pa", "ubar")
_OTHER_UNITS = (*UNITS, *_PRESSURE_UNITS, "%", "mmhg", "kpa", "l/min", "l/s", "ml", "hz", "s", "ms", "db", "°", "deg")
_LEAD_STEMS = {Kind.EMG_CHIN: "Chin", Kind.EMG_LEG: "Leg", Kind.ECG: "ECG"}
_NOX_CHIN = {"1": "Chin1", "2": "Chin2", "f": "ChinZ"}
# Electrodes of a dense cap, but elsewhere pressures, temperatures, flows and oxygen tension.
_ALSO_OTHER_SENSORS = ("p1", "p2", "t1", "t2", "f1", "f2", "c1", "c2", "i1", "i2", "po2")
_BARE_EMG = re.compile(r"(left|right|l|r)?[\W_]*emg[\W_]*(left|right|l|r)?[\W\d_]*")
_UPPER_OR_LOWER = re.compile(r"([lr]at)[-_ ]([ul])", re.IGNORECASE)  # the two electrodes on one leg
_CAP_SERIES = 32  # a dense cap names its electrodes A1 to A32 and on, or E1 to E256


class _OtherLabels(NamedTuple):
    """What a file's labels, taken together, say about each of them."""

    cap_stems: set[str]
    dense: bool
    numbered_eeg: bool
    nox: bool
    sided_emg_is_legs: bool  # the chin is named as such and the legs are not, so "EMG L" is no chin


def recognised(channels: Sequence[Channel]) -> tuple[Channel, ...]:
    """Return the channels of one file with their kind, electrode and reference. What cannot be told is unknown."""
    return _recognised(tuple(channels))


@lru_cache(maxsize=64)
def _recognised(channels: tuple[Channel, ...]) -> tuple[Channel, ...]:
    """A lab's thousands of recordings have a few montages."""
    context = _context({_folded(channel.label) for channel in channels})
    return tuple(replace(channel, **_site(channel, context)._asdict()) for channel in channels)


def _context(labels: set[str]) -> _OtherLabels:
    numbered = (re.fullmatch(r"((?:eeg )?[a-h])\d+", label) for label in labels)
    stems = Counter(found[1] for found in numbered if found)
    return _OtherLabels(
        cap_stems={stem for stem, count in stems.items() if count >= _CAP_SERIES},
        dense=any(label.startswith(("fc", "cp", "af", "pz", "poz")) and head_site(label) for label in labels),
        numbered_eeg=any(re.fullmatch(r"eeg\D*9", label) for label in labels),
        nox=not labels.isdisjoint(("f", "1-f", "2-f")),
        sided_emg_is_legs=any(map(_emg_side, labels)) and _names_only_the_chin(labels),
    )


def _emg_side(label: str) -> str:
    """Return L or R for a label that says no more than EMG and a side."""
    bare = _BARE_EMG.fullmatch(label)
    return (bare[1] or bare[2] or "")[:1].upper() if bare else ""


def _names_only_the_chin(labels: set[str]) -> bool:
    kinds = {_body_site(label, "").kind for label in labels if not _BARE_EMG.fullmatch(label)}
    return Kind.EMG_CHIN in kinds and Kind.EMG_LEG not in kinds


def _site(channel: Channel, context: _OtherLabels) -> ElectrodeSite:
    label, unit = _folded(channel.label), channel.unit.lower().replace(" ", "")
    if "ohm" in unit or unit.endswith("ω"):
        return ElectrodeSite(Kind.STATUS)
    if label == "status":  # BioSemi's name for its trigger input
        return ElectrodeSite(Kind.MARKER)
    if unit in _OTHER_UNITS:
        return ElectrodeSite(Kind.SPO2) if (label, unit) == ("o2", "%") else _body_site(channel.label, unit)
    if label[-1:].isdigit() and label.rstrip("0123456789") in context.cap_stems:
        return ElectrodeSite(Kind.EEG)
    leads = label.split("-", 1)
    if (context.nox or (label, unit) == ("1-2", "v")) and channel.is_voltage and set(leads) <= set(_NOX_CHIN):
        return ElectrodeSite(Kind.EMG_CHIN, *(_NOX_CHIN[lead] for lead in leads))
    side = _emg_side(label) if context.sided_emg_is_legs else ""
    if side:
        return ElectrodeSite(Kind.EMG_LEG, f"Leg{side}")
    if label in _ALSO_OTHER_SENSORS and not context.dense:
        return ElectrodeSite(Kind.UNKNOWN)
    return head_site(label, context.numbered_eeg) or _body_site(channel.label, unit)


def _folded(label: str) -> str:
    return without_accents(label).casefold().strip()


def _searchable(label: str) -> str:
    """Return the label split into words in three ways, since "EKG_Off", "EKGOff" and "E K G" are all written."""
    plain = without_accents(label)
    words = re.findall(r"[^\W_]+", plain)
    humps = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", plain)
    return f"_{'_'.join(words)}_ _{'_'.join(humps)}_ _{''.join(words)}_".casefold()


def _has(text: str, cues: tuple[str, ...]) -> bool:
    # Three letters turn up across two words by chance, as "leg" does in "Nasal_EG".
    return any(len(cue) > 3 or cue in text.rpartition(" ")[0] for cue in filter(text.__contains__, cues))


def _body_site(label: str, unit: str) -> ElectrodeSite:
    text = _searchable(label)
    by_cues = (kind for kind, groups in RULES if all(_has(text, cues) for cues in groups))
    kind = next(by_cues, None) or UNITS.get(unit) or _misspelt_kind(text)
    if kind == Kind.HEART_RATE and unit == "%":
        return ElectrodeSite(Kind.SPO2 if _has(text, ("ox", "o2")) else Kind.OTHER)
    if kind == Kind.FLOW and unit in _PRESSURE_UNITS:
        return ElectrodeSite(Kind.FLOW_PRESSURE)
    return ElectrodeSite(kind, *_leads(label, kind)) if kind in _LEAD_STEMS else ElectrodeSite(kind)


def _misspelt_kind(text: str) -> Kind:
    from difflib import get_close_matches

    for word in text.split("_"):
        if len(word) < 5 or word in ("score", "store", "shore"):
            continue
        close = get_close_matches(word, MISSPELT, 1, 0.8)
        if close:
            return MISSPELT[close[0]]
    return Kind.UNKNOWN


def _leads(label: str, kind: Kind) -> list[str]:
    """Name the electrodes of a chin, leg or ECG channel, such as Chin1 and Chin2, or LegL for a whole left leg."""
    leg = _UPPER_OR_LOWER.fullmatch(label)
    if leg:
        label = leg[1] + ("1" if leg[2] in "Uu" else "2")
    label = re.sub(r"-$", "2", re.sub(r"(?i)[-:_ ]ref$", "", label).replace("+", "1"))  # RLEG+ and RLEG-
    halves = re.split(r"(?<=.)[-:/](?=.)", label, maxsplit=1)
    places = [_place(half, kind) for half in halves]
    if len(places) == 2 and all(places):
        return [_LEAD_STEMS[kind] + place for place in places]
    place = _place(label, kind)
    return [_LEAD_STEMS[kind] + place] if place else []


def _place(label: str, kind: Kind) -> str:
    text = _searchable(label)
    left, right = _has(text, LEFT), _has(text, RIGHT)
    side = "" if left == right else "L" if left else "R"
    found = re.search(r"(?<!\d)(\d)\W*$", label)
    number = found[1] if found else ""
    if kind == Kind.EMG_LEG:
        return side and side + number  # without a side, "Leg 1" and "Leg 2" are two legs
    if kind == Kind.ECG and re.search(r"(?i)v\d", label):
        return ""  # a chest lead is complete
    return (
        side or number or ("Z" if _has(text, ("_z_", "chinz", "_a_", "_c_", "cchin", "_ctr_", "cent", "_mid")) else "")
    )
