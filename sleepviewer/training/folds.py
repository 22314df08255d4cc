"""Splits that keep all of a person's data on one side."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar


class _OfPerson(Protocol):
    @property
    def person(self) -> Any: ...


T = TypeVar("T", bound=_OfPerson)


def folds_by_person(items: Sequence[T], count: int, order: Sequence[T] = ()) -> list[tuple[list[T], list[T]]]:
    """Return for each fold the items to train on and those held out. There are no more folds than people.

    The people are dealt out in turn: as they first appear in `order`, or else sorted.
    """
    people = list(dict.fromkeys(item.person for item in order)) or sorted({item.person for item in items})
    return [
        ([item for item in items if item.person not in held_out], [item for item in items if item.person in held_out])
        for held_out in (people[fold::count] for fold in range(min(count, len(people))))
    ]
