"""A machine's home folder: where each thing lives. The client imports this, so it imports next to nothing."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SOCKET_PATH_BYTES_MAX = 100


class Folder:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """With no `path`: `UBERBOT_HOME`, or else the system's place for a person's application data."""
        if not (chosen := path or os.environ.get("UBERBOT_HOME")):
            from platformdirs import user_data_dir

            chosen = user_data_dir("uberbot")
        self.path = Path(chosen).expanduser().absolute()
        self.store = self.path / "uberbot.db"
        self.identity = self.path / "identity.pem"
        self.lock = self.path / "lock"
        self.socket = self.path / "control.sock"
        self.model = self.path / "model.json"
        self.targets = self.path / "notify.json"
        self.web_key = self.path / "web.json"
        self.backups = self.path / "backups"

    def bot(self, bot_id: str) -> Path:
        """A bot's own folder, which stays on this machine. An uberbot's id comes from a peer, so it is no path."""
        return self.path / "bots" / ("".join(filter(str.isalnum, bot_id))[:64] or "unnamed")

    @contextmanager
    def socket_address(self) -> Iterator[str]:
        """A socket's address is far shorter than a path may be. Linux can name a deep folder briefly."""
        if len(os.fsencode(self.socket)) <= _SOCKET_PATH_BYTES_MAX or sys.platform != "linux":
            yield str(self.socket)
            return
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            yield f"/proc/self/fd/{descriptor}/{self.socket.name}"
        finally:
            os.close(descriptor)
