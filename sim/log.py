"""A list that only grows, so that a fork can share its parent's part however long that is."""

from itertools import chain, islice
from typing import Generic, Self, TypeVar

T = TypeVar("T")


class Log(Generic[T]):
    """An entry never changes once it is appended."""

    def __init__(self) -> None:
        self._inherited: tuple[tuple[list[T], int], ...] = ()
        """The ancestors' lists, each with the length that it had at the fork."""
        self._own: list[T] = []

    def append(self, entry: T) -> None:
        self._own.append(entry)

    def entries(self) -> list[T]:
        if self._inherited:
            self._own = [*chain.from_iterable(islice(*part) for part in self._inherited), *self._own]
            self._inherited = ()
        return self._own

    def __deepcopy__(self, memo: object) -> Self:
        twin = type(self)()
        twin._inherited = (*self._inherited, (self._own, len(self._own))) if self._own else self._inherited
        return twin
