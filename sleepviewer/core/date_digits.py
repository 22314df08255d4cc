"""Dates as file formats spell them. strftime refuses a two-digit year before 1900 on Windows, and does not pad one
before 1000 on Linux."""

import datetime as dt


def dotted_date(date: dt.date) -> str:
    """Return DD.MM.YY, as in an EDF header."""
    return f"{date.day:02}.{date.month:02}.{date.year % 100:02}"


def compact_date(date: dt.date) -> str:
    """Return YYYYMMDD."""
    return date.isoformat().replace("-", "")
