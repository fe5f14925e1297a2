"""The words of the memories, in the store's own file and transactions. A memory goes by its position in the store.

The index trails the writes, so that they do not pay for it: it holds every memory up to a position.

Ranking costs a few microseconds for each match, and a word such as "the" matches most of the memory. So the memories
with a rare term are ranked first, then the latest that have the least common of the others together, then the latest
with the very least common, and only then everything. A search stops as soon as it has enough.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence

from uberbot.core.words import indexed

SCHEMA = """
CREATE VIRTUAL TABLE search USING fts5(name, text, tokenize = 'porter ascii');
CREATE TABLE search_state (indexed_until INTEGER NOT NULL, holds_removed INTEGER NOT NULL);
INSERT INTO search_state VALUES (0, 0);
"""
_RARE_MATCHES_MAX = 500
_COMMON_TERMS_MAX = 3
"""Weighing a term means counting its matches, and the most common say the least."""


def _terms(word: str) -> list[str]:
    """Words hold no ASCII but letters and digits, so none can end its quotes. A whole word outranks a beginning."""
    return [f'"{word}"', f'"{word}"*'] if len(word) > 2 else [f'"{word}"']


def _any_of(terms: Iterable[str]) -> str:
    return f"({' OR '.join(terms)})"


class SearchIndex:
    """Whoever changes it has begun a transaction, and makes a new one of these after a rollback."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.until, self.holds_removed = db.execute("SELECT * FROM search_state").fetchone()

    def extend(self, until: int, memories: Iterable[tuple[int, str, str]]) -> None:
        """Each is a position, a name and a text."""
        rows = ((position, " ".join(indexed(name)), " ".join(indexed(text))) for position, name, text in memories)
        self._db.executemany("INSERT INTO search (rowid, name, text) VALUES (?,?,?)", rows)
        self._save(until, holds_removed=self.holds_removed)

    def remove(self, position: int) -> None:
        if position <= self.until:
            self._db.execute("DELETE FROM search WHERE rowid = ?", (position,))
            if not self.holds_removed:
                self._save(self.until, holds_removed=True)

    def purge(self) -> None:
        """FTS5 keeps the words of a deleted row until it rewrites the segment that has them."""
        if self.holds_removed:
            self._db.execute("INSERT INTO search (search) VALUES ('optimize')")
            self._save(self.until, holds_removed=False)

    def matches(self, words: Sequence[str]) -> Iterator[int]:
        """Best first, and lazily."""
        found = set()
        for match, since in self._queries(words):
            ranked = "SELECT rowid FROM search(?) WHERE rowid >= ? ORDER BY bm25(search, 2, 1), rowid DESC"
            for (position,) in self._db.execute(ranked, (match, since)):
                if position not in found:
                    found.add(position)
                    yield position

    def _queries(self, words: Sequence[str]) -> Iterator[tuple[str, int]]:
        """Each with the first position to look at."""
        rare, common = [], {}
        for word in words:
            for term in _terms(word):
                if since := self._common_since(term):
                    common[term] = since
                    break
                rare.append(term)
        if weighed := sorted(common, key=common.__getitem__)[:_COMMON_TERMS_MAX]:
            if rare:
                yield f"{_any_of(rare)} AND {_any_of(rare + weighed)}", 0
            if len(weighed) > 1:
                yield (together := " AND ".join(weighed)), self._common_since(together)
            yield weighed[0], common[weighed[0]]
        if words:
            yield _any_of(term for word in words for term in _terms(word)), 0

    def _common_since(self, match: str) -> int:
        """The position from which this has `_RARE_MATCHES_MAX` matches, or 0 if it has fewer in all."""
        latest = "SELECT rowid FROM search(?) ORDER BY rowid DESC LIMIT 1 OFFSET ?"
        row = self._db.execute(latest, (match, _RARE_MATCHES_MAX - 1)).fetchone()
        return int(row[0]) if row else 0

    def _save(self, until: int, *, holds_removed: bool) -> None:
        self.until, self.holds_removed = until, holds_removed
        self._db.execute("UPDATE search_state SET indexed_until = ?, holds_removed = ?", (until, holds_removed))
