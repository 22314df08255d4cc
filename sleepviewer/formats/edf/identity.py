"""Who was recorded, and when, from the text fields of an EDF header."""

import datetime as dt
import re

from sleepviewer.core import Patient, Start
from sleepviewer.core.ages import AGE_BANDS
from sleepviewer.core.date_digits import dotted_date
from sleepviewer.formats.edf.header import Fields, text_of
from sleepviewer.formats.edf.resmed import holds_only_checksums
from sleepviewer.formats.spelling import printable

MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_FIRST_YEAR = 1985  # two-digit years run from here
_UNKNOWN = "X"
_END = (24, 0, 0)  # of the day


def patient_of(fields: Fields) -> Patient:
    """EDF+ has four subfields: identifier, sex, birth date and name. Anything else is shown whole, as the name."""
    line = printable(text_of(fields["patient"]))
    if holds_only_checksums(line):
        return Patient(header_line=line)
    parts = ["" if part == _UNKNOWN else part for part in line.split() if part not in AGE_BANDS]
    if len(parts) < 4 or parts[1].upper() not in ("", "F", "M") or not (parts[2] == "" or parts[2][0].isdigit()):
        return Patient(name=line if any(len(part) > 1 for part in parts) else "", header_line=line)
    identifier, sex, birth_date, *name = parts
    return Patient(
        " ".join(filter(None, name)).replace("_", " "), identifier, sex.upper(), _long_date(birth_date), line
    )


def device_of(fields: Fields) -> str:
    """Return the equipment, which is the fifth subfield of an EDF+ recording field."""
    parts = printable(text_of(fields["recording"])).split()
    is_named = len(parts) > 4 and parts[0].upper() == "STARTDATE" and parts[4] != _UNKNOWN
    return parts[4].replace("_", " ") if is_named else ""


def start_of(fields: Fields, offset_s: float) -> tuple[Start, list[str]]:
    """Return the start of a first record that lies `offset_s` after the header's time, and any notices."""
    date, notices = _date_of(fields)
    match _three_numbers(fields["time"]):
        case (hour, minute, second) if (hour < 24 and minute < 60 and second <= 60) or (hour, minute, second) == _END:
            if second == 60 or hour == 24:
                unit = "day" if hour == 24 else "minute"
                notices.append(f"The start time was not valid and was carried over to the next {unit}.")
            midnight = dt.datetime.combine(date or dt.date(_FIRST_YEAR, 1, 1), dt.time())
            moment = midnight + dt.timedelta(hours=hour, minutes=minute, seconds=second + offset_s)
            return Start(date and moment.date(), moment.time()), notices
    return Start(date), [*notices, "The file has no valid start time, so the clock shows the elapsed time."]


def _date_of(fields: Fields) -> tuple[dt.date | None, list[str]]:
    short = _short_date(fields["date"])
    word, spelled, *_ = *text_of(fields["recording"]).upper().split(), "", ""
    if word == "STARTDATE" and spelled == _UNKNOWN:
        return None, []  # withheld, so the short field holds a dummy
    long = _long_date(spelled) if word == "STARTDATE" else None
    if long:
        if text_of(fields["date"]).endswith("yy") or (short and dotted_date(short) == dotted_date(long)):
            return long, []
        return long, ["The two start dates in the header differ; the one with the four-digit year is used."]
    return short, [] if short else ["The file has no valid start date."]


def _three_numbers(field: bytes) -> tuple[int, ...]:
    found = re.fullmatch(r"(\d\d?)\D+(\d\d?)\D+(\d\d?)|(\d\d)(\d\d)(\d\d)", text_of(field))
    return tuple(int(number) for number in found.groups() if number) if found else ()


def _short_date(field: bytes) -> dt.date | None:
    numbers = _three_numbers(field)
    if not numbers:
        return None
    day, month, year = numbers
    return _date(_FIRST_YEAR + (year - _FIRST_YEAR) % 100, month, day)


def _long_date(text: str) -> dt.date | None:
    found = re.fullmatch(r"(\d\d?)\W([A-Z]{3})\W(\d{4})", text.upper())
    return _date(int(found[3]), MONTHS.index(found[2]) + 1, int(found[1])) if found and found[2] in MONTHS else None


def _date(year: int, month: int, day: int) -> dt.date | None:
    try:
        return dt.date(year, month, day) if 1850 <= year <= 2500 else None
    except ValueError:
        return None
