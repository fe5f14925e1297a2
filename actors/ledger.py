"""A machine's keys: the store, with the rules for writing to it and merging into it.

An actor's batch is one transaction, and batches never interleave, so every actor reads committed state or its own
writes. The few kinds that every message needs are mirrored in `Table`s, which change together with the store:
no actor can act on a ballot that the disk has already replaced.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import Any, Generic, NamedTuple, Self, TypeVar

from uberbot.actors.kinds import LOCAL, MEMORY, Kind
from uberbot.actors.ports import Clock, Store
from uberbot.core.limits import PAGE_BYTES_MAX
from uberbot.core.registers import EMPTY, Register, Version, merge, overwrite
from uberbot.core.stamps import Origin, Stamp, next_stamp
from uberbot.core.vectors import Vector, ahead

T = TypeVar("T")


class Change(NamedTuple):
    key: str
    before: Register
    after: Register


class Missing(NamedTuple):
    """One page of what a peer lacks. `vector` is None while there is more."""

    rows: tuple[tuple[str, Register], ...]
    vector: dict[Origin, int] | None
    cursor: int
    size_bytes: int


class Table(dict[str, T], Generic[T]):
    """The shown values of one kind in one scope, by name. Only the ledger changes it."""

    def __init__(self, kind: Kind[T], scope: str) -> None:
        self.kind = kind
        self.scope = scope
        self.revision = 0

    def take(self, name: str, register: Register) -> None:
        self.revision += 1
        if (value := self.kind.read(register)) is None:
            self.pop(name, None)
        else:
            self[name] = value

    def __deepcopy__(self, memo: object) -> Self:
        return copy(self)


class Ledger:
    def __init__(self, store: Store, clock: Clock, origin: Origin) -> None:
        self.store = store
        self.origin = origin
        self._clock = clock
        vector, self._latest = store.progress()
        self.vector = dict(vector)
        self.dirty = False
        self.generation = 0
        """Rises whenever there may be something new to tell a peer."""
        self.revision = 0
        """Rises whenever a table changes."""
        self._tables: dict[str, Table[Any]] = {}
        self._changes: list[Change] = []
        self._advanced: dict[Origin, int] = {}

    def register(self, kind: Kind[T], scope: str, name: str = "") -> Register:
        return self.store.get(kind.key(scope, name)) or EMPTY

    def registers(self, kind: Kind[T], scope: str) -> Iterator[tuple[str, Register]]:
        prefix = kind.key(scope)
        return ((key[len(prefix) :], register) for key, register in self.store.scan(prefix))

    def span(
        self, kind: Kind[T], scope: str, low: str, high: str, count: int, *, backwards: bool = False
    ) -> list[tuple[str, T]]:
        """The values of the first `count` names strictly between two."""
        prefix = kind.key(scope)
        rows = self.store.span(prefix + low, prefix + high, count, backwards=backwards)
        return [(key[len(prefix) :], value) for key, register in rows if (value := kind.read(register)) is not None]

    def search(self, scope: str, words: Sequence[str], count: int) -> Iterator[tuple[str, Register]]:
        """The memories that match best, by name."""
        prefix = MEMORY.key(scope)
        return ((key[len(prefix) :], register) for key, register in self.store.search(prefix, words, count))

    def read(self, kind: Kind[T], scope: str, name: str = "") -> T | None:
        return kind.read(self.register(kind, scope, name))

    def table(self, kind: Kind[T], scope: str, form: type[Table[T]] = Table) -> Table[T]:
        """Keeps a kind in memory from now on, and wakes the machine and its replicas when it changes."""
        prefix = kind.key(scope)
        if prefix not in self._tables:
            self._tables[prefix] = self._fill(form(kind, scope))
        return self._tables[prefix]

    def stamp(self) -> Stamp:
        self._latest = next_stamp(self._latest, self._clock.wall_s(), self.origin)
        return self._latest

    def write(self, kind: Kind[T], scope: str, name: str, value: T | None) -> Stamp:
        """A `value` of None leaves a tombstone."""
        text = None if value is None else kind.encode(value)
        return self._write(kind.key(scope, name), text, history=kind.concurrent != "latest")

    def erase(self, keys: Iterable[str]) -> None:
        """Leaves a tombstone in each key, of whatever kind."""
        for key in keys:
            self._write(key, None, history=bool((self.store.get(key) or EMPTY).seen))

    def absorb(self, rows: Iterable[tuple[str, Register]], vector: Vector | None) -> None:
        """Merges a peer's page. The vector comes only with the last, when all that it vouches for is here."""
        for key, theirs in rows:
            if key.startswith(LOCAL) or not theirs.versions:
                continue
            before = self.store.get(key)
            after = self._merge(before, theirs) if before else theirs
            if after != before:
                self._latest = max(self._latest, theirs.versions[-1].stamp)
                self._put(key, before or EMPTY, after)
                self.generation += 1
        if vector:
            self._advance(vector)

    def missing(self, cursor: int, theirs: Vector, keys_max: int) -> Missing:
        """The next page beyond `cursor`. A key that changes meanwhile moves to the end of the store, so on
        reaching the end, everything that today's vector vouches for has been sent."""
        rows: list[tuple[str, Register]] = []
        size_bytes = 0
        for position, key, register in self.store.changes(cursor):
            if not register.covered_by(theirs):
                if len(rows) == keys_max or size_bytes >= PAGE_BYTES_MAX:
                    return Missing(tuple(rows), None, position - 1, size_bytes)
                rows.append((key, register))
                size_bytes += len(key.encode()) + sum(len((v.value or "").encode()) for v in register.versions)
        return Missing(tuple(rows), ahead(self.vector, theirs), self.store.head(), size_bytes)

    def commit(self) -> list[Change]:
        self.store.commit(self._advanced, self._latest)
        changes, self._changes, self._advanced, self.dirty = self._changes, [], {}, False
        return changes

    def rollback(self) -> None:
        self.store.rollback()
        self.vector = dict(self.store.progress()[0])
        self._changes, self._advanced, self.dirty = [], {}, False
        self.revision += 1
        for table in self._tables.values():
            self._fill(table)

    def _write(self, key: str, text: str | None, *, history: bool) -> Stamp:
        local = key.startswith(LOCAL)
        # Every vector covers the number 0, so no exchange selects a local key.
        n = 0 if local else self.vector.get(self.origin, 0) + 1
        version = Version(self.stamp(), n, text)
        before = self.store.get(key) or EMPTY
        self._put(key, before, overwrite(before, version) if history and not local else Register((version,)))
        self._advance({self.origin: n})
        return version.stamp

    def _merge(self, ours: Register, theirs: Register) -> Register:
        return merge(ours, theirs)

    def _fill(self, table: Table[T]) -> Table[T]:
        table.clear()
        table.revision += 1
        for name, register in self.registers(table.kind, table.scope):
            table.take(name, register)
        return table

    def _put(self, key: str, before: Register, after: Register) -> None:
        self.dirty = True
        self.store.put(key, after)
        self._changes.append(Change(key, before, after))
        name_at = key.find("/", key.find("/") + 1) + 1
        if (table := self._tables.get(key[:name_at])) is not None:
            table.take(key[name_at:], after)
            self.revision += 1

    def _advance(self, vector: Vector) -> None:
        if gained := ahead(vector, self.vector):
            self.vector.update(gained)
            self._advanced.update(gained)
            self.generation += 1
            self.dirty = True
