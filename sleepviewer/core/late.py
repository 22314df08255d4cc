"""A dataclass field that is worked out when it is first used."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Late(Generic[T]):
    """Takes a tuple, or a function that returns one, and always gives the tuple. It is empty by default."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: tuple[T, ...] | Callable[[], tuple[T, ...]]) -> None:
        vars(instance)[self._name] = value

    def __get__(self, instance: object, owner: type) -> tuple[T, ...]:
        if instance is None:
            return ()
        value = vars(instance)[self._name]
        if callable(value):
            value = vars(instance)[self._name] = value()
        return value
