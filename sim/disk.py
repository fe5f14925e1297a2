"""A disk that loses whatever was not committed."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import lru_cache
from typing import Any, Self

from uberbot.core.registers import Register
from uberbot.core.stamps import BEFORE_ALL, Origin, Stamp
from uberbot.core.vectors import Vector
from uberbot.core.words import indexed
from uberbot.sim.copying import copied


@lru_cache(maxsize=1 << 16)
def _words(key: str, text: str | None) -> frozenset[str]:
    """Of a memory. Every prompt searches them all."""
    return frozenset(() if text is None else indexed(f"{key.split('/', 2)[2]} {text}"))


class Disk:
    """The `Store` port, in memory."""

    failures = (OSError,)

    def __init__(self) -> None:
        self.full = False
        self.before_commit: Callable[[], None] | None = None
        self._rows: dict[str, tuple[int, Register]] = {}
        self._keys: list[str] = []
        self._order: list[tuple[int, str]] = []
        """Every position in use, and some that a key has since left."""
        self._head = 0
        self._vector: dict[Origin, int] = {}
        self._latest = BEFORE_ALL
        self._undo: list[tuple[str, tuple[int, Register] | None]] = []

    def get(self, key: str) -> Register | None:
        row = self._rows.get(key)
        return row[1] if row else None

    def scan(self, prefix: str) -> Iterator[tuple[str, Register]]:
        end = bisect_right(self._keys, prefix, key=lambda key: key[: len(prefix)])
        return ((key, self._rows[key][1]) for key in self._keys[bisect_left(self._keys, prefix) : end])

    def span(self, low: str, high: str, count: int, *, backwards: bool = False) -> list[tuple[str, Register]]:
        between = range(bisect_right(self._keys, low), bisect_left(self._keys, high))
        keys = (self._keys[index] for index in (between[::-1] if backwards else between)[:count])
        return [(key, self._rows[key][1]) for key in keys]

    def contested(self, prefix: str) -> list[tuple[str, Register]]:
        return [row for row in self.scan(prefix) if len(row[1].versions) > 1]

    def search(self, prefix: str, words: Sequence[str], count: int) -> list[tuple[str, Register]]:
        wanted = frozenset(words)
        scored = [(len(wanted & _words(key, register.shown)), key, register) for key, register in self.scan(prefix)]
        best = sorted((row for row in scored if row[0]), key=lambda row: -row[0])
        return [row[1:] for row in best[:count]]

    def put(self, key: str, register: Register) -> None:
        self._undo.append((key, self._rows.get(key)))
        if key not in self._rows:
            insort(self._keys, key)
        self._head += 1
        self._rows[key] = (self._head, register)
        self._order.append((self._head, key))

    def head(self) -> int:
        return self._head

    def changes(self, after: int) -> Iterator[tuple[int, str, Register]]:
        order = self._order
        for index in range(bisect_right(order, (after + 1, "")), len(order)):
            position, key = order[index]
            current, register = self._rows[key]
            if current == position:
                yield position, key, register

    def covered_until(self, vector: Vector) -> int:
        uncovered = (position - 1 for position, _, register in self.changes(0) if not register.covered_by(vector))
        return next(uncovered, self._head)

    def progress(self) -> tuple[Vector, Stamp]:
        return dict(self._vector), self._latest

    def commit(self, advanced: Vector, latest: Stamp) -> None:
        if self.before_commit:
            self.before_commit()
        if self.full:
            raise OSError("the disk is full")
        self._vector.update(advanced)
        self._latest = latest
        self._undo.clear()
        if len(self._order) > 2 * len(self._rows) + 16:
            self._order = sorted((position, key) for key, (position, _) in self._rows.items())

    def rollback(self) -> None:
        while self._undo:
            key, row = self._undo.pop()
            self._order.pop()
            self._head -= 1
            if row:
                self._rows[key] = row
            else:
                del self._rows[key], self._keys[bisect_left(self._keys, key)]

    def copy(self) -> Self:
        twin = copy(self)
        twin.before_commit = None
        twin._rows, twin._keys, twin._order = self._rows.copy(), self._keys.copy(), self._order.copy()
        twin._vector, twin._undo = self._vector.copy(), self._undo.copy()
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self.copy()
        twin.before_commit = copied(self.before_commit, memo)
        return twin
