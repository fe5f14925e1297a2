"""The home folder: who can read it, whether it has room, and what to do with a damaged store."""

import fcntl
import os
import shlex
import shutil
import stat
import time
from contextlib import suppress

from uberbot.app.doctor.findings import Finding
from uberbot.app.folder import Folder
from uberbot.app.snapshot import Damaged

_ROOM_BYTES_MIN = 16 << 20
REFILL = (
    "run `uberbot restore FILE`; or refill it from a peer: `uberbot up --name NAME` here, `uberbot invite` there,"
    " and `uberbot link INVITE` here"
)


def is_locked(folder: Folder) -> bool:
    with suppress(FileNotFoundError), folder.lock.open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def permissions(folder: Folder) -> Finding:
    modes = {}
    for path in [folder.path, *sorted(folder.path.iterdir())]:
        with suppress(FileNotFoundError):  # A running machine's files come and go.
            modes[path] = path.stat()
    if foreign := [path for path, status in modes.items() if status.st_uid != os.getuid()]:
        remedy = f"run uberbot as its owner, or `sudo chown -R {os.getuid()} {shlex.quote(str(folder.path))}`"
        return Finding("permissions", "fault", f"{foreign[0]} belongs to another user", remedy)
    if loose := [path for path, status in modes.items() if status.st_mode & (stat.S_IRWXG | stat.S_IRWXO)]:
        listing = ", ".join(f"{path} ({stat.S_IMODE(modes[path].st_mode):o})" for path in loose)
        remedy = f"run `chmod go-rwx {shlex.join(map(str, loose))}`"
        return Finding("permissions", "fault", f"permissions are open to other users on {listing}", remedy)
    return Finding("permissions", "ok", "only you can open the home folder")


def room(folder: Folder) -> Finding:
    free = shutil.disk_usage(folder.path).free
    if free < _ROOM_BYTES_MIN:
        return Finding("disk", "fault", f"the disk of {folder.path} has only {free:,} bytes free", "free some space")
    return Finding("disk", "ok", f"{free >> 20:,} MiB are free")


def damaged(folder: Folder, damage: Damaged) -> Finding:
    aside = shlex.quote(str(folder.path / time.strftime("damaged-%Y%m%dT%H%M%SZ", time.gmtime())))
    move = f"mkdir -m 700 {aside} && mv {shlex.quote(str(folder.store))}* {aside}"
    remedy = f"stop the machine and set the store aside with `{move}`. Then {REFILL}"
    return Finding("store", "fault", f"{folder.store} is damaged: {damage}", remedy)
