"""The control socket: one line of JSON asks for a verb, and one line answers.

    {"verb": "remember", "key": "…", "text": "…"}
    {"result": …}  or  {"bad_input": "…"}  or  {"refused": "…"}

A client has one request in flight, so a flooding or stalled one holds up only itself.
"""

import json
import socket
from contextlib import suppress
from typing import Any, NoReturn

import trio

from uberbot.actors import requests, verbs
from uberbot.actors.codec import converter
from uberbot.actors.requests import VERBS
from uberbot.app import configuring, errands, following, plane_watch
from uberbot.app.folder import Folder
from uberbot.app.station import Station
from uberbot.app.web import serving
from uberbot.core.errors import BadInput, Refused, unknown
from uberbot.core.limits import CLIENTS_MAX, REQUEST_BYTES_MAX, REQUEST_VALUES_MAX

# Importing a module of verbs is what offers them.
_MODULES = [plane_watch, serving, configuring, errands, following]
verbs.load()
_to_json = json.JSONEncoder(separators=(",", ":"), default=converter.unstructure).encode


def build(name: object, arguments: dict[str, object]) -> Any:
    """The verb of this name."""
    if not isinstance(name, str) or name not in VERBS:
        raise BadInput(unknown("verb", name, VERBS) + "; if uberbot was upgraded, restart `uberbot up`")
    return requests.build(VERBS[name], name, arguments)


def _values(line: bytes) -> int:
    """Counted before parsing, after which a request of tiny values would take twenty times its size."""
    unquoted = line.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"', 4 * REQUEST_VALUES_MAX)[::2]
    return sum(part.count(mark) for part in unquoted for mark in b",[{")


def _parse(line: bytes | bytearray) -> Any:
    if len(line) > REQUEST_BYTES_MAX:
        raise BadInput(f"the request is over the limit of {REQUEST_BYTES_MAX:,} bytes; shorten it")
    if len(line) > REQUEST_VALUES_MAX and _values(bytes(line)) > REQUEST_VALUES_MAX:
        raise BadInput(f"the request has more values or nesting than the limit of {REQUEST_VALUES_MAX:,}; split it")
    try:
        arguments = json.loads(line)
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise BadInput('a request is one line of JSON, such as {"verb": "status"}')
    return build(arguments.pop("verb", None), arguments)


def _encode(result: object) -> bytes:
    if isinstance(result, Exception):
        return _to_json({"bad_input" if isinstance(result, BadInput) else "refused": str(result)}).encode() + b"\n"
    return _to_json({"result": result}).encode() + b"\n"


class _Session:
    def __init__(self, station: Station, client: socket.socket, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._station = station
        self._client = client
        self._unsent = memoryview(b"")
        self._answered = trio.Event()
        self._answered.set()

    async def run(self) -> None:
        received = bytearray()
        with self._client:
            while data := await self._receive():
                received += data
                if b"\n" in data:
                    *lines, received = received.split(b"\n")
                    for line in lines:
                        await self._serve(line)
                if len(received) > REQUEST_BYTES_MAX:
                    await self._serve(received)
                    break
            await self._answered.wait()

    async def _receive(self) -> bytes:
        await trio.lowlevel.wait_readable(self._client)
        try:
            return self._client.recv(1 << 16)
        except OSError:
            return b""

    async def _serve(self, line: bytearray) -> None:
        if not self._answered.is_set():
            await self._answered.wait()
        self._answered = trio.Event()
        try:
            self._station.submit(_parse(line), self._reply)
        except BadInput as error:
            self._reply(error)

    def _reply(self, result: object) -> None:
        """Sends at once, from the commit itself, so that the client does not wait for the links' turn."""
        self._unsent = memoryview(_encode(result))
        with suppress(OSError):
            self._send()
        if self._unsent:
            self._nursery.start_soon(self._send_the_rest)
        else:
            self._answered.set()

    async def _send_the_rest(self) -> None:
        with suppress(OSError):
            while self._unsent:
                await trio.lowlevel.wait_writable(self._client)
                self._send()
        self._answered.set()

    def _send(self) -> None:
        with suppress(BlockingIOError):
            self._unsent = self._unsent[self._client.send(self._unsent) :]


def listen(folder: Folder) -> socket.socket:
    """The caller holds the folder's lock, so any socket that is there is a dead process's."""
    listener = socket.socket(socket.AF_UNIX)
    try:
        folder.socket.unlink(missing_ok=True)
        with folder.socket_address() as address:
            listener.bind(address)
        folder.socket.chmod(0o600)
    except OSError as error:
        listener.close()
        raise Refused(f"cannot make {folder.socket}: {error}; choose a shorter, local path with --home") from None
    listener.listen(socket.SOMAXCONN)
    listener.setblocking(False)
    return listener


async def serve(station: Station, listener: socket.socket) -> NoReturn:
    async with trio.open_nursery() as sessions, trio.open_nursery() as sendings:
        while True:
            await trio.lowlevel.wait_readable(listener)
            try:
                client, _ = listener.accept()
            except OSError:  # Out of descriptors, most likely. Those in use will be given back.
                await trio.sleep(0.1)
                continue
            client.setblocking(False)
            if len(sessions.child_tasks) >= CLIENTS_MAX:
                with client, suppress(OSError):
                    client.send(
                        _encode(Refused(f"{CLIENTS_MAX} clients are connected, which is the limit; close some"))
                    )
                continue
            sessions.start_soon(_Session(station, client, sendings).run)
    raise AssertionError("unreachable")
