"""A whole machine in one file: a ZIP of `manifest.json`, its key, its store and its bots' own files.

Nothing else in the home folder goes in, so no setting or secret of a model or a notification does. A backup replaces
only an earlier one of the same machine. A restore checks all that it has unpacked before it moves any of it into place,
and replaces nothing.
"""

import json
import os
import shutil
import sqlite3
import ssl
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from uberbot.actors import codec
from uberbot.actors.kinds import INVITE, LOCAL, SELF
from uberbot.app.durable import drafting
from uberbot.app.folder import Folder
from uberbot.app.locking import locked
from uberbot.app.snapshot import Damaged, Snapshot
from uberbot.app.store import SqliteStore
from uberbot.core.errors import Refused
from uberbot.core.registers import EMPTY, Register
from uberbot.core.timetext import format_instant
from uberbot.transport.identity import Identity

FORMAT = 1
_MANIFEST = "manifest.json"
_MANIFEST_BYTES_MAX = 1 << 16
_BOTS = "bots"


@dataclass(frozen=True, slots=True)
class Manifest:
    uberbot_backup: int
    """The format."""
    id: str
    machine: str
    made: str
    files: int
    """Besides this one. A ZIP has no checksum of its own directory."""


def back_up(folder: Folder, path: Path) -> Manifest:
    if not folder.store.exists():
        raise Refused(f"there is no machine in {folder.path} to back up; check --home, or run `uberbot up` first")
    machine = _identity(folder.identity, "this machine's key").id
    if path.exists() and not _is_backup_of(machine, path):
        raise Refused(f"{path} exists, and is not a backup of this machine; choose another name, or remove it")
    try:
        with TemporaryDirectory(prefix=".uberbot-", dir=path.parent) as scratch:
            copy, packed = Folder(scratch).store, Path(scratch, "backup")
            with closing(Snapshot(folder.store)) as store:
                store.copy_to(copy)
                member = SELF.read(store.get(SELF.key(LOCAL)) or EMPTY)
            files = {copy.name: copy, folder.identity.name: folder.identity} | _bot_files(folder)
            made = format_instant(int(time.time()))
            manifest = Manifest(FORMAT, machine, member.name if member else "", made, len(files))
            packed.touch(0o600)
            with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                archive.writestr(_MANIFEST, json.dumps(asdict(manifest)))
                for name, file in files.items():
                    archive.write(file, name)
            with drafting(path) as draft:
                packed.rename(draft)
    except Damaged as damage:
        raise Refused(f"{folder.store} is damaged ({damage}), so no backup was made; see `uberbot doctor`") from None
    except UnicodeEncodeError as error:
        raise Refused(f"no backup was made, because the name {error.object!a} is not UTF-8; rename it") from None
    except (OSError, sqlite3.Error) as error:
        raise Refused(f"cannot write {path}: {error}; choose a folder that exists and has room") from None
    return manifest


def restore(folder: Folder, path: Path) -> Manifest:
    with _opened(path) as (archive, manifest):
        members = _members(archive, manifest, folder)
        with locked(folder):
            _check_is_vacant(folder, manifest)
            if (size := sum(member.file_size for member in members)) > shutil.disk_usage(folder.path).free:
                raise Refused(f"{folder.path} has no room for the {size:,} bytes in {path}; free some space")
            with TemporaryDirectory(prefix=".restore-", dir=folder.path) as scratch:
                unpacked = Folder(scratch)
                for member in members:
                    _unpack(archive, member, unpacked.path / member.filename)
                if _identity(unpacked.identity, f"the key in {path}").id != manifest.id:
                    raise Damaged("its key is another machine's")
                Snapshot(unpacked.store).close()
                _cancel_invites(unpacked.store)
                # The store comes last, so a restore that is cut short can be run again.
                for member in sorted(members, key=lambda member: member.filename == folder.store.name):
                    _place(unpacked.path / member.filename, folder.path / member.filename)
    return manifest


def _identity(path: Path, what: str) -> Identity:
    try:
        return Identity(path)
    except (OSError, ssl.SSLError, ValueError) as error:
        raise Refused(f"cannot read {what}: {error}; restore a sound backup into an empty folder") from None


def _bot_files(folder: Folder) -> dict[str, Path]:
    """A link may lead anywhere, so none is followed."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder.path / _BOTS) for name in names)
    return {str(path.relative_to(folder.path)): path for path in paths if path.is_file() and not path.is_symlink()}


def _is_backup_of(machine: str, path: Path) -> bool:
    try:
        with _opened(path) as (_, manifest):
            return manifest.id == machine
    except Refused:
        return False


@contextmanager
def _opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Whatever is found wrong with the file, now or while it is read, comes out as one refusal."""
    if not path.is_file():
        raise Refused(f"{path} is not a file; name one that `uberbot backup` made")
    try:
        with ZipFile(path) as archive:
            for member in archive.infolist():
                if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or member.flag_bits & 1:
                    raise Damaged("it is packed in another way")
            if _MANIFEST not in archive.namelist():
                raise Damaged("it has no manifest")
            with archive.open(_MANIFEST) as file:
                text = file.read(_MANIFEST_BYTES_MAX)
            if (version := codec.load(text, _Format).uberbot_backup) > FORMAT:
                raise Refused(f"{path} has format {version}, and this uberbot reads format {FORMAT}; upgrade uberbot")
            yield archive, codec.load(text, Manifest)
    except (Damaged, BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise Refused(
            f"{path} is not a whole uberbot backup ({error}); nothing was restored. Copy it again, or use another"
        ) from None
    except (OSError, sqlite3.Error) as error:
        raise Refused(f"cannot restore {path}: {error}; check that it is whole, and that the disk has room") from None


@dataclass(frozen=True, slots=True)
class _Format:
    """All that every later manifest is sure to have."""

    uberbot_backup: int


def _members(archive: ZipFile, manifest: Manifest, folder: Folder) -> list[ZipInfo]:
    members = [member for member in archive.infolist() if member.filename != _MANIFEST]
    names, needed = {member.filename for member in members}, {folder.store.name, folder.identity.name}
    if not needed <= names or not len(names) == len(members) == manifest.files:
        raise Damaged("files are missing from it")
    for name in names - needed:
        top, *rest = name.split("/")
        if top != _BOTS or not rest or {"", ".", ".."} & set(rest):
            raise Damaged(f"it holds {name!r}, which no backup does")
    return members


def _check_is_vacant(folder: Folder, manifest: Manifest) -> None:
    if any(Path(f"{folder.store}{suffix}").exists() for suffix in ("", "-wal")):
        raise Refused(
            f"{folder.path} already has a store, and a restore replaces nothing; move that folder away,"
            " or pick an empty one with --home"
        )
    if folder.identity.exists() and _identity(folder.identity, str(folder.identity)).id != manifest.id:
        raise Refused(f"{folder.path} has another machine's key; pick an empty folder with --home")


def _unpack(archive: ZipFile, member: ZipInfo, path: Path) -> None:
    _make_parents(path)
    path.touch(0o600 | (member.external_attr >> 16 & 0o100))
    with archive.open(member) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)


def _make_parents(path: Path) -> None:
    for parent in reversed(path.parents):
        if not parent.exists():
            parent.mkdir(0o700)


def _place(unpacked: Path, path: Path) -> None:
    if not os.path.lexists(path):
        _make_parents(path)
        with drafting(path) as draft:
            unpacked.rename(draft)


def _cancel_invites(path: Path) -> None:
    """One that was open at the backup may have been used since, and an invite works once."""
    with closing(SqliteStore(path)) as store:
        for key, register in list(store.scan(INVITE.key(LOCAL))):
            store.put(key, Register(tuple(version._replace(value=None) for version in register.versions)))
        store.commit({}, store.progress()[1])
