"""Read a detail as a lab types it. What could mean two things is refused, with the way to say either."""

import datetime as dt
import re
from collections.abc import Callable
from contextlib import suppress

from sleepviewer.core import ReviewError
from sleepviewer.core.details import DETAIL_LABELS, MAX_DETAIL_LETTERS
from sleepviewer.formats.spelling import without_accents

DetailValue = str | int | float | dt.date | None

_NUMBER = r"(\d+(?:[.,]\d+)?)"
_CM_PER_INCH, _KG_PER_POUND = 2.54, 0.45359237
_CM_PER_UNIT = {"cm": 1, "m": 100, "in": _CM_PER_INCH, '"': _CM_PER_INCH}
_KG_PER_UNIT = {"": 1, "kg": 1, "g": 0.001, "lb": _KG_PER_POUND}
_MARKS = str.maketrans({"’": "'", "\N{PRIME}": "'", "”": '"', "\N{DOUBLE PRIME}": '"'})
_UNIT_WORDS = {"feet": "ft", "foot": "ft", "inch": "in", "inches": "in", "kgs": "kg", "lbs": "lb", "pounds": "lb"}
_TALLEST_M = 2.8
_UNCLEAR_HEIGHTS = (40, 90)  # an infant's centimetres, or anyone else's inches
_FIRST_YEAR = 1900
# In English, German and French, without accents. Three letters of one will do, unless another month shares them.
_MONTH_NAMES = (
    "january januar janvier",
    "february februar fevrier",
    "march marz maerz mars",
    "april avril",
    "may mai",
    "june juni juin",
    "july juli juillet",
    "august aout",
    "september septembre",
    "october oktober octobre",
    "november novembre",
    "december dezember decembre",
)


def typed_value(field: str, text: str) -> DetailValue:
    """Return the value of a field of `StudyDetails`. Raises `ReviewError` where the text does not give one."""
    text = text.strip()
    if len(text) > MAX_DETAIL_LETTERS:
        raise ReviewError(f"{DETAIL_LABELS[field]}: {len(text)} letters are too many; {MAX_DETAIL_LETTERS} fit")
    if field not in _READERS:
        return text
    try:
        return _READERS[field](_respelled(text)) if text else None
    except ValueError as error:
        raise ReviewError(f"{DETAIL_LABELS[field]}: “{text}” {error}") from error


def value_text(value: DetailValue) -> str:
    """Return a value as it is shown, without its unit."""
    if value is None:
        return ""
    return f"{value:g}" if isinstance(value, float) else str(value)


def field_text(field: str, value: DetailValue) -> str:
    """Return a field's value as a text that `typed_value` reads back."""
    needs_unit = field == "height_cm" and isinstance(value, int | float) and _is_unclear_height(value)
    return f"{value_text(value)} cm" if needs_unit else value_text(value)


def spelled_date(date: dt.date) -> str:
    return f"{date.day} {_MONTH_NAMES[date.month - 1].split()[0].capitalize()} {date.year}"


def _respelled(text: str) -> str:
    """Pasted text has unbreakable spaces, and typographic marks for feet and inches."""
    plain = " ".join(text.casefold().translate(_MARKS).split()).replace("''", '"')
    return re.sub(r"[a-z]+", lambda word: _UNIT_WORDS.get(word[0], word[0]), plain)


def _birth_date(text: str) -> dt.date:
    plain = re.sub(r"(?<=\d)(st|nd|rd|th|er)\b", "", without_accents(text))
    words, numbers = re.findall(r"[a-z]+", plain), re.findall(r"\d+", plain)
    if len(numbers) == 1 and len(numbers[0]) == 8 and not words:
        digits = numbers[0]
        year_last = digits[4:], digits[:2], digits[2:4]
        readings = [(digits[:4], digits[4:6], digits[6:]), year_last, (year_last[0], year_last[2], year_last[1])]
    elif len(words) + len(numbers) != 3 or len(words) > 1:
        readings = []
    elif all(len(number) <= 2 for number in numbers):
        raise ValueError("needs a year of four digits")
    elif words:
        day, year = sorted(numbers, key=len)
        readings = [(year, str(month), day) for month in _months(words[0])]
    elif len(numbers[0]) == 4:
        readings = [(numbers[0], numbers[1], numbers[2])]
    else:
        first, second, year = numbers
        # Only those who put the day first write dots.
        readings = [(year, second, first)] if "." in plain else [(year, second, first), (year, first, second)]
    dates = sorted(_real_dates(readings))
    if len(dates) > 1:
        raise ValueError(f"could be {' or '.join(map(spelled_date, dates))}; type one of these")
    if not dates:
        raise ValueError("is not a date; type it as 1961-04-23, 23.4.1961 or 23 April 1961")
    return dates[0]


def _months(word: str) -> list[int]:
    named = [any(name.startswith(word) for name in names.split()) for names in _MONTH_NAMES]
    return [number for number, is_named in enumerate(named, 1) if is_named and len(word) >= 3]


def _real_dates(readings: list[tuple[str, str, str]]) -> set[dt.date]:
    dates = set()
    for reading in readings:
        with suppress(ValueError, OverflowError):
            dates.add(dt.date(*map(int, reading)))
    return {date for date in dates if date.year >= _FIRST_YEAR}


def _height_cm(text: str) -> float:
    feet = re.fullmatch(rf"(\d) *(?:'|ft) *(?:{_NUMBER} *(?:\"|in)?)?", text)
    metres = re.fullmatch(r"(\d) *m *(\d\d)", text)
    plain = re.fullmatch(rf"{_NUMBER} *(cm|m|in|\"|)", text)
    if feet:
        height_cm = (12 * int(feet[1]) + _decimal(feet[2] or "0")) * _CM_PER_INCH
    elif metres:
        height_cm = 100 * int(metres[1]) + int(metres[2])
    elif plain:
        number = _decimal(plain[1])
        if not plain[2] and _is_unclear_height(round(number, 1)):
            raise ValueError(f"could be {text} in or {text} cm; type one of these")
        height_cm = number * _CM_PER_UNIT[plain[2] or ("m" if number <= _TALLEST_M else "cm")]
    else:
        height_cm = 0
    if not 20 <= height_cm <= 100 * _TALLEST_M:
        raise ValueError("is not a height; type it as 178, 1.78 m or 5'10\"")
    return round(float(height_cm), 1)


def _is_unclear_height(number: float) -> bool:
    return _UNCLEAR_HEIGHTS[0] <= number <= _UNCLEAR_HEIGHTS[1]


def _weight_kg(text: str) -> float:
    found = re.fullmatch(rf"{_NUMBER} *(kg|g|lb|)", text)
    weight_kg = _decimal(found[1]) * _KG_PER_UNIT[found[2]] if found else 0
    if not 0.3 <= weight_kg <= 700:
        raise ValueError("is not a weight; type it as 82.5, 182 lb or 3200 g")
    return round(weight_kg, 2 if weight_kg < 10 else 1)


def _epworth_score(text: str) -> int:
    found = re.fullmatch(r"(\d\d?)(?: */ *24)?", text)
    if not found or int(found[1]) > 24:
        raise ValueError("is not a whole number from 0 to 24")
    return int(found[1])


def _decimal(text: str) -> float:
    return float(text.replace(",", "."))


_READERS: dict[str, Callable[[str], DetailValue]] = {
    "birth_date": _birth_date,
    "height_cm": _height_cm,
    "weight_kg": _weight_kg,
    "epworth_score": _epworth_score,
}
