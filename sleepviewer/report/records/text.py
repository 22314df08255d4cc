"""People's text as a message to a medical record can carry it."""

import unicodedata


def plain_text(text: str) -> str:
    """Return text with one kind of line break, and without the control codes that end or frame a message."""
    lines = ("".join(map(_printable, line)) for line in text.splitlines())
    return "\n".join(lines).strip()


def one_line(text: str) -> str:
    """Return text for a field that cannot have lines."""
    return " ".join(plain_text(text).split())


def name_parts(name: str) -> tuple[str, str]:
    """Return the family and the given names. Only a comma shows which is which; without one, all is the family name."""
    family, _, given = one_line(name).partition(",")
    return (family.strip(), given.strip()) if family.strip() and given.strip() else (one_line(name), "")


def _printable(letter: str) -> str:
    return " " if unicodedata.category(letter) in ("Cc", "Cs", "Zs") else letter
