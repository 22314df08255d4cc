"""How text, numbers and times are spelled in files and in notices."""

import unicodedata
from collections.abc import Sequence

DECIMALS = 6  # times are kept to the microsecond


def printable(text: str) -> str:
    """Blank out control characters, which would steer a terminal or break a line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text).strip()


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


def decimal(value: float) -> str:
    """Return a number without an exponent or needless zeros."""
    return f"{round(value, DECIMALS) + 0.0:.{DECIMALS}f}".rstrip("0").rstrip(".")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(labels: Sequence[str], most: int = 6) -> str:
    more = f" and {len(labels) - most} more" if len(labels) > most else ""
    return ", ".join(f'"{label}"' for label in labels[:most]) + more


def spoken(seconds: float) -> str:
    """Return a length of time as a person would say it."""
    if abs(seconds) < 120:
        return f"{round(abs(seconds), 2):g} s"
    minutes, rest = divmod(round(abs(seconds)), 60)
    parts = ((minutes // 60, "h"), (minutes % 60, "min"), (rest, "s"))
    return " ".join(f"{count} {unit}" for count, unit in parts if count)
