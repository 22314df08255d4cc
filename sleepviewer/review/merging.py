"""Bring together two people's changes to the same settings."""

from typing import Any

from msgspec import Struct, structs

# In these, each entry stands for itself. Any other list is one value, as an order is.
_COLLECTIONS = frozenset({"own_event_types", "label_answers", "phrases", "hidden_sections"})


def merged(before: Any, mine: Any, theirs: Any, name: str = "") -> Any:
    """Return `theirs` with what changed from `before` to `mine`. Where both changed one value, mine stands."""
    if mine == before:
        return theirs
    if theirs == before:
        return mine
    if isinstance(mine, Struct):
        fields = {
            field: merged(getattr(before, field), value, getattr(theirs, field), field)
            for field, value in structs.asdict(mine).items()
        }
        return structs.replace(mine, **fields)
    if name in _COLLECTIONS:
        kept = [entry for entry in theirs if entry in mine or entry not in before]
        return (*kept, *(entry for entry in mine if entry not in before and entry not in kept))
    return mine
