"""A blocking line to a running machine's control socket, which `control.py` answers."""

import json
import os
import socket
from _thread import allocate_lock
from contextlib import suppress
from typing import Any, Self

from uberbot.app.folder import Folder
from uberbot.core.errors import BadInput, Refused


class Record(dict[str, Any]):
    """An answer. Its fields are those of the command's `--json`, by attribute or by key."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no field {name!r}; the fields are {', '.join(self)}") from None


_decode = json.JSONDecoder(object_pairs_hook=Record).decode


class Line:
    """It outlives restarts of its machine, and threads may share one."""

    def __init__(self, home: str | os.PathLike[str] | None = None, *, timeout_s: float | None = 60) -> None:
        self.folder = Folder(home)
        self._timeout_s = timeout_s
        self._socket: socket.socket | None = None
        self._lock = allocate_lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._socket:
            self._socket.close()
            self._socket = None

    def call(self, verb: str, /, **arguments: object) -> Any:
        """Asks for any verb by name."""
        request = json.dumps({"verb": verb, **arguments}).encode() + b"\n"
        with self._lock:
            try:
                answer = _decode(self._exchange(request).decode())
            except BaseException as error:
                self.close()  # Or the next request would get this one's answer.
                if not isinstance(error, OSError):
                    raise
                cause = "did not answer in time" if isinstance(error, TimeoutError) else "stopped before it answered"
                raise Refused(
                    f"the machine in {self.folder.path} {cause}, so the request may or may not have taken effect;"
                    " check that `uberbot up` is running, and look before you repeat it"
                ) from None
        if "result" in answer:
            return answer["result"]
        raise BadInput(answer["bad_input"]) if "bad_input" in answer else Refused(answer["refused"])

    def _exchange(self, request: bytes) -> bytes:
        if self._socket:
            try:
                self._socket.sendall(request)
            except ConnectionError:  # The machine has restarted, and no process has read this request.
                self.close()
        if not self._socket:
            self._socket = self._connect()
            with suppress(BrokenPipeError):  # The machine may have said why.
                self._socket.sendall(request)
        parts = [b""]
        while not parts[-1].endswith(b"\n"):
            parts.append(self._socket.recv(1 << 16))
            if not parts[-1]:
                raise ConnectionResetError
        return b"".join(parts)

    def _connect(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(self._timeout_s)
        try:
            with self.folder.socket_address() as address:
                connection.connect(address)
        except OSError as error:
            connection.close()
            if isinstance(error, FileNotFoundError | ConnectionRefusedError):
                raise Refused(f"uberbot is not up in {self.folder.path}; start it with `uberbot up`") from None
            raise Refused(f"cannot open {self.folder.socket}: {error}; check --home, and that it is yours") from None
        return connection
