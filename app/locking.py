"""One process changes a home folder at a time. The system frees the lock when its process ends, however that is."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from uberbot.app.folder import Folder
from uberbot.core.errors import Refused


@contextmanager
def locked(folder: Folder) -> Iterator[None]:
    """Makes the folder if need be, for its owner alone."""
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
        folder.path.chmod(0o700)
        folder.lock.touch(0o600)
        lock = folder.lock.open("a")
    except OSError as error:
        raise Refused(
            f"cannot use {folder.path} as the home folder: {error.strerror}; pick another with --home"
        ) from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refused(
                f"uberbot is already up in {folder.path}; stop it, or pick another folder with --home"
            ) from None
        yield
