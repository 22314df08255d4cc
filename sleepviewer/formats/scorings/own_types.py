"""How the names of a lab's own event types stand in files, where any other label is read for its meaning."""

import re

from sleepviewer.core import EventType, SleepviewerError
from sleepviewer.core.events import WAVE_EVENTS
from sleepviewer.formats.scorings.codes import is_stage_label
from sleepviewer.formats.scorings.escapes import PLACEHOLDERS
from sleepviewer.formats.scorings.vocabulary import meaning_of

_LONGEST_NAME = 40
_PREFIX = f"{EventType.OWN}: "
# Programs take these for a formula, a continuation, or a line about the scoring itself.
_MISTAKABLE = re.compile(rf"[\W_]|{_PREFIX}|comment|scoring|recording|sleep.?stage|lights? o|movement.time", re.I)


def checked_name(text: str) -> str:
    """Return what a user typed as the name of a type, or raise why it cannot be one."""
    name = " ".join(text.split())
    if len(name) > _LONGEST_NAME or not name.isprintable() or not any(map(str.isalpha, name)):
        raise SleepviewerError(f"An event type needs a name of 1 to {_LONGEST_NAME} letters, not {name[:60]!r}")
    meaning = meaning_of(name)
    # Waves count in no index, so a lab's own spindles, marked its own way, can stand beside them.
    if meaning and meaning not in WAVE_EVENTS:
        raise SleepviewerError(f"{name!r} already means {str(meaning)!r} in a scoring; choose another name")
    return name


def own_label(name: str) -> str:
    """Return the name itself, or the name after a prefix where a reader might take it for something else."""
    is_mistakable = _MISTAKABLE.match(name) or name.lower() in PLACEHOLDERS or meaning_of(name) or is_stage_label(name)
    return _PREFIX + name if is_mistakable else name
