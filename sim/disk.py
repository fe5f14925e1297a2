"""A disk that loses whatever was not committed."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Any, Self

from uberbot.actors.kinds import MEMORY
from uberbot.core.registers import Register
from uberbot.core.stamps import BEFORE_ALL, Origin, Stamp
from uberbot.core.vectors import Vector
from uberbot.core.words import indexed
from uberbot.sim.copying import copied


def _words(key: str, text: str | None) -> frozenset[str]:
    _, is_memory, name = key.partition(f"/{MEMORY.name}/")
    return frozenset(indexed(f"{name} {text}") if is_memory and text is not None else ())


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
        self._once_under: dict[str, set[str]] = {}
        """By word, the memories that have had it."""
        self._indexed_until = 0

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
        since, self._indexed_until = self._indexed_until, self._head
        for _, key, register in self.changes(since):
            for word in _words(key, register.shown):
                self._once_under.setdefault(word, set()).add(key)
        wanted = frozenset(words)
        keys = sorted(key for word in wanted for key in self._once_under.get(word, ()) if key.startswith(prefix))
        scores = {key: len(wanted & _words(key, self._rows[key][1].shown)) for key in keys}
        best = sorted(filter(scores.get, scores), key=lambda key: -scores[key])
        return [(key, self._rows[key][1]) for key in best[:count]]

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
        self._drop_index()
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
        twin._drop_index()
        twin._rows, twin._keys, twin._order = self._rows.copy(), self._keys.copy(), self._order.copy()
        twin._vector, twin._undo = self._vector.copy(), self._undo.copy()
        return twin

    def _drop_index(self) -> None:
        """The next search makes it anew."""
        self._once_under, self._indexed_until = {}, 0

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self.copy()
        twin.before_commit = copied(self.before_commit, memo)
        return twin
