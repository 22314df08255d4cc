"""Stages written as integers, which mean something else in each program and so are never guessed."""

import re
from collections.abc import Iterable

from sleepviewer.core import FormatError, Stage
from sleepviewer.formats.scorings.options import ChoiceNeeded
from sleepviewer.formats.scorings.vocabulary import is_stage, meaning_of

CODE_TABLES = {
    "profusion": "0=W,1=N1,2=N2,3=N3,4=N3,5=R,6=U,9=?",
    "dod": "0=W,1=N1,2=N2,3=N3,4=R,-1=?",
    "boas": "0=W,1=N1,2=N2,3=N3,4=R,8=U,-2=U",
    "ucd": "0=W,1=R,2=N1,3=N2,4=N3,5=N3,6=U,7=U,8=U",
    "surrey": "1=W,2=R,3=N1,4=N2,5=N3,6=U,7=U,8=U,9=?",
}
_RK_STAGES = "1=N1,2=N2,3=N3,4=N3"
_CODE = re.compile(r"([+-]?\d{1,4})(?:[.,]0+(?:e\+00)?)?", re.ASCII | re.IGNORECASE)


def code_of(label: str) -> int | None:
    match = _CODE.fullmatch(label)
    return int(match[1]) if match else None


def is_stage_label(label: str) -> bool:
    """Whether a label can stand in a column of stages, as a name or as a code."""
    return is_stage(meaning_of(label, True)) or code_of(label) is not None


def code_table(codes: str) -> dict[int, str]:
    """Return the stage's name for each code, from a table's name or from pairs such as "0=W,1=N1"."""
    table = {}
    for pair in CODE_TABLES.get(codes.strip().lower(), codes).split(","):
        number, _, name = (part.strip() for part in pair.partition("="))
        code = code_of(number)
        if code is None or not name or not is_stage(meaning_of(name, True)):
            raise FormatError(
                f"{codes!r} are no stage codes; give one of {', '.join(CODE_TABLES)}, or pairs such as 0=W,1=N1,5=R"
            )
        table[code] = name
    return table


def names_of_codes(labels: Iterable[str], codes: str) -> dict[str, str]:
    """Return the stage's name for each of these labels that is a known code. Asks where `codes` is empty."""
    distinct = set(labels)
    found = {label: code for label in distinct if (code := code_of(label)) is not None}
    if not found:
        return {}
    used = set(found.values())
    named = {meaning_of(label, True) for label in distinct}
    # Among W and R, the numbers 1 to 4 are the names that Rechtschaffen and Kales gave.
    if not codes and not ({Stage.W, Stage.R} <= named and used <= {1, 2, 3, 4}):
        raise _question(used)
    table = code_table(codes or _RK_STAGES)
    return {label: table[code] for label, code in found.items() if code in table}


def _question(used: set[int]) -> ChoiceNeeded:
    fitting = [name for name in CODE_TABLES if used <= code_table(name).keys()] or list(CODE_TABLES)
    listed = ", ".join(map(str, sorted(used)[:12]))
    return ChoiceNeeded(
        "codes",
        f"The stages are numbers ({listed}), which mean different things in different programs. Which code is this?",
        {name: CODE_TABLES[name] for name in fitting},
    )
