"""The `Store` port: one SQLite file.

A commit returns only when it is on the disk. One that forgets a memory also removes its bytes from the file, the
write-ahead log and the search index. The index catches up before a search, or when the machine is idle.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from uberbot.actors.codec import to_json
from uberbot.actors.kinds import MEMORY
from uberbot.app import search_index
from uberbot.core.errors import Refused
from uberbot.core.registers import Register, Version
from uberbot.core.stamps import Origin, Stamp
from uberbot.core.vectors import Vector

FORMAT = 1
_APPLICATION = int.from_bytes(b"uber")
_INDEX_BATCH_KEYS = 500

# Nearly every register has one version, which fills the columns. One in conflict keeps its `versions` as JSON, and
# has the origin ''.
_SCHEMA = f"""
BEGIN;
CREATE TABLE registers (
    position INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL, n INTEGER NOT NULL, wall_ms INTEGER, tick INTEGER, value TEXT, seen TEXT, versions TEXT
);
CREATE INDEX tags ON registers (origin, n);
CREATE TABLE vector (origin TEXT PRIMARY KEY, n INTEGER NOT NULL, wall_ms INTEGER, tick INTEGER, stamper TEXT)
    WITHOUT ROWID;
INSERT INTO vector VALUES ('', 0, 0, 0, '');
{search_index.SCHEMA}
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_ROW = "SELECT position, key, origin, n, wall_ms, tick, value, seen, versions FROM registers"
_OWN = ""
"""As `seen`: the register has seen its one version and nothing else."""


def _register(row: tuple[Any, ...]) -> Register:
    _, _, origin, n, wall_ms, tick, value, seen, versions = row
    history = () if seen is None else ((origin, n),) if seen == _OWN else tuple(map(tuple, json.loads(seen)))
    if versions is None:
        return Register((Version(Stamp(wall_ms, tick, origin), n, value),), history)
    return Register(tuple(Version(Stamp(*stamp), n, value) for stamp, n, value in json.loads(versions)), history)


def _columns(register: Register) -> tuple[object, ...]:
    versions, seen = register
    if len(versions) != 1:
        return "", 1, None, None, None, to_json(seen), to_json(versions)
    (wall_ms, tick, origin), n, value = versions[0]
    return origin, n, wall_ms, tick, value, _OWN if seen == ((origin, n),) else to_json(seen) if seen else None, None


def _memory_name(key: str) -> str | None:
    _, kind, name = [*key.split("/", 2), "", ""][:3]
    return name if kind == MEMORY.name else None


class SqliteStore:
    failures = (sqlite3.DatabaseError,)

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, isolation_level=None, timeout=1)
        try:
            self._open(path)
        except BaseException as error:
            self._db.close()
            if isinstance(error, sqlite3.Error):
                raise Refused(f"cannot open {path}: {error}; free some space, or set a damaged file aside") from None
            raise

    def _open(self, path: Path) -> None:
        application, version = self._one("PRAGMA application_id"), self._one("PRAGMA user_version")
        if version > FORMAT:
            raise Refused(f"{path} has format {version}, and this uberbot reads format {FORMAT}; upgrade uberbot")
        if application != _APPLICATION and self._one("SELECT count(*) FROM sqlite_schema"):
            raise Refused(f"{path} is not an uberbot store; move it away, or choose another folder with --home")
        # Small pages make a commit small, and a short log is soon overwritten, which syncs faster than appending.
        # Temporary files would hold text outside the home folder.
        self._db.executescript(
            "PRAGMA page_size = 2048; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -8192;"
            "PRAGMA journal_size_limit = 8388608; PRAGMA wal_autocheckpoint = 500;"
        )
        if not version:
            self._db.executescript(_SCHEMA)
        self._log_holds_removed = True
        """The write-ahead log may hold text that is gone from the store. After a crash, nobody knows."""
        self._load()

    def _load(self) -> None:
        self._head: int = self._one("SELECT coalesce(max(position), 0) FROM registers")
        self._index = search_index.SearchIndex(self._db)
        self._forgot = False
        self._last_read: tuple[str, tuple[Any, ...] | None] | None = None
        """A put nearly always follows a get of the same key."""

    def close(self) -> None:
        self._db.close()

    def get(self, key: str) -> Register | None:
        row = self._row(key)
        return _register(row) if row else None

    def scan(self, prefix: str) -> Iterator[tuple[str, Register]]:
        beyond = prefix[:-1] + chr(ord(prefix[-1]) + 1) if prefix else b""  # In SQLite, a blob sorts after all text.
        rows = self._db.execute(f"{_ROW} WHERE key >= ? AND key < ? ORDER BY key", (prefix, beyond))
        return ((row[1], _register(row)) for row in rows)

    def span(self, low: str, high: str, count: int, *, backwards: bool = False) -> list[tuple[str, Register]]:
        query = f"{_ROW} WHERE key > ? AND key < ? ORDER BY key {'DESC' if backwards else 'ASC'} LIMIT ?"
        return [(row[1], _register(row)) for row in self._db.execute(query, (low, high, count))]

    def contested(self, prefix: str) -> list[tuple[str, Register]]:
        rows = self._db.execute(f"{_ROW} INDEXED BY tags WHERE origin = '' ORDER BY key")
        return [(row[1], _register(row)) for row in rows if row[1].startswith(prefix)]

    def search(self, prefix: str, words: Sequence[str], count: int) -> list[tuple[str, Register]]:
        self._index_until(self._head)
        rows = (self._db.execute(f"{_ROW} WHERE position = ?", (at,)).fetchone() for at in self._index.matches(words))
        return list(islice(((row[1], _register(row)) for row in rows if row[1].startswith(prefix)), count))

    def put(self, key: str, register: Register) -> None:
        self._begin()
        if old := self._row(key):
            self._db.execute("DELETE FROM registers WHERE position = ?", old[:1])
            self._replace(key, old[0], _register(old), register)
        self._head += 1
        self._last_read = None
        self._db.execute("INSERT INTO registers VALUES (?,?,?,?,?,?,?,?,?)", (self._head, key, *_columns(register)))

    def head(self) -> int:
        return self._head

    def changes(self, after: int) -> Iterator[tuple[int, str, Register]]:
        if after < self._head:
            for row in self._db.execute(f"{_ROW} WHERE position > ? ORDER BY position", (after,)):
                yield row[0], row[1], _register(row)

    def covered_until(self, vector: Vector) -> int:
        """Reads only the index entries of the keys that are not covered, and the few keys in conflict."""
        conflicts = self._db.execute(f"{_ROW} WHERE origin = ''")
        firsts = [row[0] for row in conflicts if not _register(row).covered_by(vector)]
        origin = ""
        while origin := self._one("SELECT min(origin) FROM registers WHERE origin > ?", origin):
            uncovered = "SELECT min(position) FROM registers INDEXED BY tags WHERE origin = ? AND n > ?"
            firsts.append(self._one(uncovered, origin, vector.get(origin, 0)))
        return min((first - 1 for first in firsts if first), default=self._head)

    def progress(self) -> tuple[Vector, Stamp]:
        vector: dict[Origin, int] = dict(self._db.execute("SELECT origin, n FROM vector WHERE origin != ''"))
        return vector, Stamp(
            *self._db.execute("SELECT wall_ms, tick, stamper FROM vector WHERE origin = ''").fetchone()
        )

    def commit(self, advanced: Vector, latest: Stamp) -> None:
        self._begin()
        # The latest stamp shares the vector's table, and so its page.
        self._db.executemany(
            "INSERT OR REPLACE INTO vector VALUES (?,?,?,?,?)",
            [("", 0, *latest), *((origin, n, None, None, None) for origin, n in advanced.items())],
        )
        if self._forgot:
            self._index.purge()
        self._db.commit()
        if self._forgot:
            self._forgot = False
            self._purge_log()

    def rollback(self) -> None:
        self._db.rollback()
        self._load()

    @property
    def untidy(self) -> bool:
        return bool(self._index.until < self._head or self._index.holds_removed or self._log_holds_removed)

    def tidy(self) -> bool:
        """One step of indexing, or of purging overwritten text, between batches. Returns whether more follow."""
        try:
            if self._index.until < self._head:
                last = "SELECT max(position) FROM (SELECT position FROM registers WHERE position > ? LIMIT ?)"
                self._index_until(self._one(last, self._index.until, _INDEX_BATCH_KEYS))
                return True
            self._begin()
            self._index.purge()
            self._db.commit()
            if self._log_holds_removed:
                self._purge_log()
            return False
        except sqlite3.Error:
            self.rollback()
            raise

    def _one(self, query: str, *arguments: object) -> Any:
        return self._db.execute(query, arguments).fetchone()[0]

    def _row(self, key: str) -> tuple[Any, ...] | None:
        if not self._last_read or self._last_read[0] != key:
            self._last_read = key, self._db.execute(f"{_ROW} WHERE key = ?", (key,)).fetchone()
        return self._last_read[1]

    def _begin(self) -> None:
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")

    def _replace(self, key: str, position: int, old: Register, new: Register) -> None:
        if _memory_name(key) is None:
            return
        self._log_holds_removed = True
        self._forgot |= any(version.value is None for version in new.versions)
        if old.shown is not None:
            self._index.remove(position)

    def _index_until(self, until: int) -> None:
        if until <= self._index.until:
            return
        within_batch = self._db.in_transaction
        self._begin()
        rows = self._db.execute(f"{_ROW} WHERE position > ? AND position <= ?", (self._index.until, until))
        memories = (
            (row[0], name, text)
            for row in rows
            if (name := _memory_name(row[1])) is not None and (text := _register(row).shown) is not None
        )
        self._index.extend(until, memories)
        if not within_batch:
            self._db.commit()

    def _purge_log(self) -> None:
        """The commit stands even if a reader or a full disk holds this up, and `tidy` tries again."""
        try:
            self._log_holds_removed = bool(self._one("PRAGMA wal_checkpoint(TRUNCATE)"))
        except sqlite3.OperationalError:
            self._log_holds_removed = True
