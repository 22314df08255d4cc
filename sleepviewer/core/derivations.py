"""The signals that are scored, derived from the channels that a file happens to hold."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sleepviewer.core.channels import Channel, Derivation, Kind
from sleepviewer.core.errors import SleepviewerError

MASTOIDS = ("M1", "M2")
# Each electrode of the AASM montage with its mastoid, in the order of display.
_AASM = {"F4": "M1", "C4": "M1", "O2": "M1", "F3": "M2", "C3": "M2", "O1": "M2", "E1": "M2", "E2": "M2"}
_BACKUP_FOR = {"F3": "F4", "C3": "C4", "O1": "O2"}
_HEAD_KINDS = (Kind.EEG, Kind.EOG, Kind.EEG_REF)
_NOT_SCORED = (Kind.EEG_REF, Kind.STATUS)
_MOST_TERMS = 3  # each further channel in a chain brings its own noise and its own chance to fail

Terms = tuple[tuple[int, float], ...]


def standard_derivations(channels: Sequence[Channel]) -> tuple[Derivation, ...]:
    """Return every usable signal worth scoring, derived as the AASM asks, in its order and with unique labels."""
    shown = [
        position for position, channel in enumerate(channels) if channel.usable and channel.kind not in _NOT_SCORED
    ]
    derivations = _head_derivations(
        channels, [position for position in shown if channels[position].kind in _HEAD_KINDS]
    )
    for kind in Kind:
        if kind not in _HEAD_KINDS and (alike := [position for position in shown if channels[position].kind == kind]):
            derivations += _paired(channels, alike)
    kinds, electrodes = list(Kind), list(_AASM)
    derivations.sort(
        key=lambda one: (
            kinds.index(one.kind),
            electrodes.index(one.electrode) if one.electrode in _AASM and not _is_chained(one) else len(electrodes),
        )
    )
    labels = unique_labels([derivation.label for derivation in derivations])
    return tuple(replace(derivation, label=label) for derivation, label in zip(derivations, labels, strict=True))


def derive(channels: Sequence[Channel], plus: int, minus: Sequence[int] = ()) -> Derivation:
    """Return one channel minus the mean of others."""
    first, others = channels[plus], [channels[position] for position in minus]
    for other in others:
        if not _can_combine(first, other):
            raise SleepviewerError(
                f"{other.label} ({other.rate_hz:g} Hz, {other.unit or 'no unit'}) cannot be subtracted from "
                f"{first.label} ({first.rate_hz:g} Hz, {first.unit or 'no unit'}); choose channels alike in both"
            )
    terms = ((plus, 1.0), *((position, -1 / len(minus)) for position in minus))
    unit = "uV" if first.is_voltage else first.unit
    if not others:
        label = first.label or f"Channel {plus + 1}"
        return Derivation(label, first.kind, terms, first.rate_hz, unit, first.electrode, first.reference)
    # Their names say it all only where the references that they were stored against cancel.
    named = all(one.electrode and one.reference == first.reference for one in (first, *others))
    electrode, *references = (one.electrode if named else one.label for one in (first, *others))
    reference = "+".join(references)
    label = f"{electrode}-{reference}" if len(others) == 1 else f"{electrode}-({reference})"
    return Derivation(label, first.kind, terms, first.rate_hz, unit, first.electrode, reference)


def named_derivation(channels: Sequence[Channel], label: str) -> Derivation:
    """Return the standard derivation or the channel with that label, or else the difference "A-B" of two channels."""
    standard = standard_derivations(channels)
    stored = [_upright(derive(channels, position)) for position in range(len(channels))]
    choices = [(one.label, one) for one in standard] + [(c.label, one) for c, one in zip(channels, stored, strict=True)]
    for spelling in (str, _loosely):
        if found := [one for name, one in choices if spelling(name) == spelling(label)]:
            return found[0]
    positions = {_loosely(name): at for at, one in enumerate(channels) for name in (one.label, _single(one)) if name}
    plus, _, minus = _loosely(label).partition("-")
    if plus in positions and minus in positions:
        return derive(channels, positions[plus], [positions[minus]])
    valid = ", ".join(dict.fromkeys(name for name, _ in choices))
    raise SleepviewerError(f"the recording has no channel {label!r}; choose from {valid}")


def _single(channel: Channel) -> str:
    return "" if channel.reference else channel.electrode


def _loosely(label: str) -> str:
    return "".join(label.lower().split()).replace("a1", "m1").replace("a2", "m2")


def _can_combine(one: Channel, other: Channel) -> bool:
    return one.rate_hz == other.rate_hz and (one.unit == other.unit or (one.is_voltage and other.is_voltage))


def _is_chained(derivation: Derivation) -> bool:
    """Whether it runs between two lateral scalp electrodes, as F4-C4 does."""
    return derivation.reference[-1:].isdigit() and derivation.reference not in (*MASTOIDS, "E1", "E2")


def _upright(derivation: Derivation) -> Derivation:
    """Turn M1-C4 round."""
    if derivation.electrode not in MASTOIDS or derivation.kind == Kind.EEG_REF or not derivation.reference:
        return derivation
    electrode, reference = derivation.reference, derivation.electrode
    terms = tuple((position, -weight) for position, weight in derivation.terms)
    return replace(derivation, label=f"{electrode}-{reference}", terms=terms, electrode=electrode, reference=reference)


def _head_derivations(channels: Sequence[Channel], positions: list[int]) -> list[Derivation]:
    """Return the AASM derivations that can be made, and then the EEG and EOG that those do not stand for."""
    wiring = _Wiring(channels)
    standard = {electrode: found for electrode in _AASM if (found := wiring.against_mastoid(electrode))}
    others = []
    seen = set()
    for position in positions:
        stored = _upright(derive(channels, position))
        site = (stored.electrode, stored.reference)
        first_copy = site not in seen
        seen.add(site)
        if first_copy and stored.electrode in standard and wiring.is_reference(stored.reference):
            continue
        single = first_copy and stored.electrode and not stored.reference
        named = replace(stored, label="-".join(filter(None, site))) if stored.electrode else stored
        others.append((single and wiring.against_mastoid(stored.electrode)) or named)
    present = {one.electrode for one in (*standard.values(), *others) if not _is_chained(one)}
    return [
        replace(one, backup=_BACKUP_FOR.get(one.electrode) in present and not _is_chained(one))
        for one in (*standard.values(), *others)
    ]


class _Wiring:
    """The electrodes of the head, joined by the channels that measure one against another.

    Single electrodes all join the amplifier's own reference, whose name is empty. Any derivation is a path.
    """

    def __init__(self, channels: Sequence[Channel]) -> None:
        self._channels = channels
        self._links: dict[str, list[tuple[str, int, float]]] = {}
        self._references = {"", *MASTOIDS}
        for position, channel in enumerate(channels):
            if channel.usable and channel.kind in _HEAD_KINDS and channel.electrode:
                self._links.setdefault(channel.electrode, []).append((channel.reference, position, 1.0))
                self._links.setdefault(channel.reference, []).append((channel.electrode, position, -1.0))
                if channel.kind == Kind.EEG_REF:
                    self._references.add(channel.reference)

    def is_reference(self, electrode: str) -> bool:
        """Whether it is a mastoid, or what the mastoids were stored against."""
        return electrode in self._references

    def against_mastoid(self, electrode: str) -> Derivation | None:
        """Derive against the opposite mastoid, or against the other one where that takes a long chain."""
        wanted = _AASM.get(electrode, "M2" if electrode[-1] in "13579" else "M1")
        paths = [
            (len(terms) > 2, mastoid != wanted, len(terms), terms, mastoid)
            for mastoid in MASTOIDS
            if mastoid in self._links
            for terms in self._paths(electrode, mastoid, ())
        ]
        if not paths:
            return None
        *_, terms, mastoid = min(paths)
        own = derive(self._channels, terms[0][0])
        kind = Kind.EOG if electrode in ("E1", "E2") and own.kind != Kind.EEG else own.kind
        return replace(
            own, label=f"{electrode}-{mastoid}", kind=kind, terms=terms, electrode=electrode, reference=mastoid
        )

    def _paths(self, start: str, end: str, terms: Terms) -> Iterator[Terms]:
        used = [position for position, _ in terms]
        neighbours = set()
        for neighbour, position, weight in self._links.get(start, ()):
            if neighbour in neighbours or position in used:
                continue
            if used and not _can_combine(self._channels[used[0]], self._channels[position]):
                continue
            neighbours.add(neighbour)
            if neighbour == end:
                yield (*terms, (position, weight))
            elif len(terms) + 1 < _MOST_TERMS and len(self._links[neighbour]) > 1:
                yield from self._paths(neighbour, end, (*terms, (position, weight)))


def _paired(channels: Sequence[Channel], positions: list[int]) -> list[Derivation]:
    """Return channels of one kind, with the single electrodes of the chin, of each leg and of the ECG subtracted."""
    groups: dict[str, list[int]] = {}
    for position in positions:
        electrode = channels[position].electrode
        groups.setdefault(electrode[:-1] if _is_lead(electrode) else f"#{position}", []).append(position)
    return [derivation for group in groups.values() for derivation in _bipolar(channels, group)]


def _is_lead(electrode: str) -> bool:
    """Chin1, ECGL and LegL2 are electrodes; LegL is a whole leg."""
    return electrode not in ("", "LegL", "LegR")


def _bipolar(channels: Sequence[Channel], group: list[int]) -> list[Derivation]:
    if stored := [position for position in group if channels[position].reference]:
        covered = {name for position in stored for name in (channels[position].electrode, channels[position].reference)}
        rest = [position for position in group if channels[position].electrode not in covered]
        first, *others = (derive(channels, position) for position in stored + rest)
        return [first, *(replace(other, backup=other.kind == Kind.EMG_CHIN) for other in others)]
    # The chin's electrode on the midline is the reference for the two below it.
    *leads, reference = sorted(group, key=lambda position: channels[position].electrode)
    distinct = len({channels[position].electrode for position in group}) == len(group)
    if 0 < len(leads) < 3 and distinct and all(_can_combine(channels[lead], channels[reference]) for lead in leads):
        return [replace(derive(channels, lead, [reference]), backup=lead != leads[0]) for lead in leads]
    return [derive(channels, position) for position in group]


def unique_labels(labels: Sequence[str]) -> list[str]:
    """Number the repeats: ECG, ECG (2), ECG (3)."""
    unique: dict[str, None] = {}
    copies = dict.fromkeys(labels, 1)
    for label in labels:
        numbered = label
        while numbered in unique:
            copies[label] += 1
            numbered = f"{label} ({copies[label]})"
        unique[numbered] = None
    return list(unique)
