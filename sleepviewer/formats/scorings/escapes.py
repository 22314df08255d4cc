"""Any text as one harmless line, and back. A control character is written as its picture: a line break is ␊."""

import re

_PICTURES = 0x2400
LITERAL = "\u2421"  # ␡: what follows stands for itself
_SPECIAL = re.compile("[\x00-\x1f\u2400-\u241f\u2421]")
_ESCAPED = re.compile("\u2421(.?)|[\u2400-\u241f]", re.DOTALL)
_NOT_TEXT = re.compile("[\ud800-\udfff\ufffe\uffff]")
# What tables write for an empty cell.
PLACEHOLDERS = frozenset({"", ".", "n/a"})


def escaped(text: str, keep: str = "") -> str:
    """Return text without control characters, but for those in `keep`, that survives having its ends stripped."""

    def picture(match: re.Match[str]) -> str:
        if match[0] in keep:
            return match[0]
        return chr(_PICTURES + ord(match[0])) if match[0] < " " else LITERAL + match[0]

    line = _SPECIAL.sub(picture, _NOT_TEXT.sub("\ufffd", text))
    if line[:1].isspace() or (line and line.lower() in PLACEHOLDERS):
        line = LITERAL + line
    return line + LITERAL if line[-1:].isspace() else line


def unescaped(line: str) -> str:
    return _ESCAPED.sub(lambda match: chr(ord(match[0]) - _PICTURES) if match[1] is None else match[1], line)
