"""A store as of one instant, seen from outside its machine, which may be running. Nothing is written to it."""

import sqlite3
from pathlib import Path

from uberbot.app.store import _APPLICATION, FORMAT, SqliteStore
from uberbot.core.errors import Refused


class Damaged(Exception):
    """The file is not a sound store. Says how."""


class Snapshot(SqliteStore):
    def __init__(self, path: Path, *, traceless: bool = False) -> None:
        """Even a reader leaves SQLite's side files behind. A `traceless` one does not, and may then misread a store
        whose machine starts meanwhile."""
        options = "mode=ro"
        if traceless and not Path(f"{path}-wal").exists():
            options += "&immutable=1"
        elif traceless and Path(f"{path}-shm").exists():
            options += "&readonly_shm=1"
        try:
            self._db = sqlite3.connect(f"{path.absolute().as_uri()}?{options}", uri=True, isolation_level=None)
        except sqlite3.Error as error:
            raise Refused(f"cannot open {path}: {error}; check that it is a file, and yours") from None
        try:
            self._db.execute("BEGIN")
            self._examine(path)
            self._load()
        except BaseException as error:
            self._db.close()
            if isinstance(error, sqlite3.Error | UnicodeDecodeError):
                raise Damaged(str(error)) from None
            raise

    def _examine(self, path: Path) -> None:
        if self._one("PRAGMA application_id") != _APPLICATION:
            raise Damaged("it is empty, or another program's")
        if (version := self._one("PRAGMA user_version")) > FORMAT:
            raise Refused(f"{path} has format {version}, newer than this uberbot's {FORMAT}; upgrade uberbot")
        if (verdict := self._one("PRAGMA integrity_check(1)")) != "ok":
            raise Damaged(verdict.splitlines()[-1])

    def copy_to(self, path: Path) -> None:
        copy = sqlite3.connect(path)
        try:
            self._db.backup(copy)
        finally:
            copy.close()
