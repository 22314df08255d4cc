"""Whether two files name one patient. What is missing, anonymised or merely spelled otherwise decides nothing."""

import datetime as dt
import re
from difflib import SequenceMatcher
from enum import IntEnum

from sleepviewer.core import Patient, Recording, Start
from sleepviewer.formats.edf.writer import ascii_text
from sleepviewer.formats.spelling import without_accents

# Coded copies have no vowels and no digits in their codes, so a code spells no name and no date.
CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
CODE_LENGTH = 8

_CODE = re.compile(f"[{CODE_LETTERS}]{{{CODE_LENGTH}}}")
_PLACEHOLDER = re.compile(
    r"(x|0|anon[a-z]*+|unknown|unbekannt|inconnu|none|null|na|no|not|name|first|last|sur|id|patient|subject|participant"
    r"|deidentified|removed|redacted|withheld|available|simulated|night|johndoe|janedoe|(fe)?male|\d+yr)*"
)
_TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "prof", "herr", "frau", "mme"})
_ALIKE_FROM = 0.75  # the share of letters in common, as in Meier and Meyer


class Match(IntEnum):
    DIFFERENT = -1
    UNTOLD = 0
    SAME = 1


def match_patients(one: Patient, other: Patient) -> Match:
    """Weigh the ID, the name and the birth date. Two that agree outweigh the third, as after a marriage or a slip."""
    matches = (
        _match_identifiers(one, other),
        _match_names(one.name, other.name),
        _match_births(one.birth_date, other.birth_date),
    )
    if sum(matches) > 0:
        return Match.SAME
    return Match.DIFFERENT if Match.DIFFERENT in matches else Match.UNTOLD


def identifier_key(patient: Patient) -> str:
    """Return an ID as it is compared, without separators or leading zeros. A placeholder gives an empty one."""
    return "" if is_placeholder(patient.identifier) else "".join(_identifier_parts(patient))


def is_linked(one: Patient, other: Patient) -> bool:
    """Whether two studies count as one patient's. It takes the same ID, and that the rest does not outweigh it.

    Relatives may share a name and an ID, but no birth date.
    """
    if not identifier_key(one) or identifier_key(one) != identifier_key(other):
        return False
    births = _match_births(one.birth_date, other.birth_date)
    return match_patients(one, other) is Match.SAME and births is not Match.DIFFERENT


def _match_identifiers(one: Patient, other: Patient) -> Match:
    first, second = _identifier_parts(one), _identifier_parts(other)
    if not first or not second:
        return Match.UNTOLD
    if "".join(first) == "".join(second):
        return Match.SAME
    if set(first) <= set(second) or set(second) <= set(first):  # 4711 and MRN-4711
        return Match.UNTOLD
    if bool(_CODE.fullmatch(one.identifier)) != bool(_CODE.fullmatch(other.identifier)):
        return Match.UNTOLD
    # A file that has nothing but an ID, and one of another pattern, was coded for a study.
    if _is_named(one) != _is_named(other) and _pattern(first) != _pattern(second):
        return Match.UNTOLD
    return Match.DIFFERENT


def _identifier_parts(patient: Patient) -> list[str]:
    """Return its letters and its numbers, without leading zeros. Plain EDF has a lone ID in place of the name."""
    text = patient.identifier
    if is_placeholder(text) and not _name_words(patient.name):
        text = patient.name
    parts = [part.lstrip("0") or "0" for part in re.findall(r"[^\W\d_]+|\d+", ascii_text(text).casefold())]
    return [] if is_placeholder(text) else parts


def _pattern(parts: list[str]) -> list[str]:
    return ["0" if part.isdigit() else part for part in parts]


def _is_named(patient: Patient) -> bool:
    return bool(_name_words(patient.name) or _real_birth(patient.birth_date))


def is_placeholder(text: str) -> bool:
    """Whether a name or an ID is what programs write where there is none."""
    return bool(_PLACEHOLDER.fullmatch(re.sub(r"[\W_]", "", text.casefold())))


def _match_names(one: str, other: str) -> Match:
    as_written = _match_words(_name_words(one), _name_words(other))
    if one.isascii() == other.isascii():
        return as_written
    # An export holds a name as far as ASCII can.
    return max(as_written, _match_words(_name_words(ascii_text(one)), _name_words(ascii_text(other))))


def _name_words(name: str) -> list[str]:
    if is_placeholder(name):
        return []
    plain = re.sub(r"(?<=[aou])e", "", without_accents(name).casefold().replace("ø", "o"))  # Müller and Mueller
    spelled = zip(re.findall(r"[^\W_]+", name.casefold()), re.findall(r"[^\W_]+", plain), strict=False)
    return [word for written, word in spelled if word.isalpha() and not (written in _TITLES or is_placeholder(written))]


def _match_words(one: list[str], other: list[str]) -> Match:
    fewer, more = sorted((one, other), key=len)
    if not fewer:
        return Match.UNTOLD
    if sorted(fewer) == sorted(more) or (len(fewer) > 1 and set(fewer) <= set(more)):
        return Match.SAME
    run_together = sorted("".join(fewer)) == sorted("".join(more))
    as_initials = len(fewer) == 1 and sorted(fewer[0]) == sorted(word[0] for word in more)
    alike = all(any(_are_alike(word, each) for each in more) for word in fewer)
    return Match.UNTOLD if run_together or as_initials or alike else Match.DIFFERENT


def _are_alike(one: str, other: str) -> bool:
    """An initial, a name that its field cut short, or another spelling."""
    return one.startswith(other) or other.startswith(one) or SequenceMatcher(None, one, other).ratio() >= _ALIKE_FROM


def _match_births(one: dt.date | None, other: dt.date | None) -> Match:
    first, second = _real_birth(one), _real_birth(other)
    if not first or not second:
        return Match.UNTOLD
    if first == second:
        return Match.SAME
    swapped = (first.year, first.month, first.day) == (second.year, second.day, second.month)
    return Match.UNTOLD if swapped else Match.DIFFERENT


def _real_birth(date: dt.date | None) -> dt.date | None:
    """Anonymising tools that keep the year write 1 January."""
    return Start(date).real_date if date and (date.month, date.day) != (1, 1) else None


def is_coded_copy(recording: Recording) -> bool:
    """Whether a recording's header is as `deidentify` writes it: a code, and neither a name nor a date."""
    patient = recording.patient
    return bool(_CODE.fullmatch(patient.identifier)) and not patient.name and recording.start.real_date is None
