"""The `Network` port: mutual TLS between members.

Whatever a caller does ends its own connection and nothing else. One that has not proved to be a member gets a
deadline and a few kilobytes, and the oldest of them makes room for the newest.
"""

import logging
import ssl
from collections.abc import Callable
from contextlib import closing, suppress
from functools import lru_cache, partial
from math import inf
from typing import NoReturn, Protocol

import trio
from trio_websocket import WebSocketRequest

from uberbot.actors.cell import Cell
from uberbot.actors.roster import Card
from uberbot.core.limits import FRAME_BYTES_MAX, HANDSHAKE_S_MAX, HANDSHAKES_MAX, PAIRING_BYTES_MAX
from uberbot.core.stamps import MachineId
from uberbot.transport import pairing, probing, websockets
from uberbot.transport.calling import reach
from uberbot.transport.connection import SocketConnection
from uberbot.transport.endpoints import Endpoint
from uberbot.transport.identity import Identity, fingerprint
from uberbot.transport.tls import TlsStream
from uberbot.transport.websockets import BROKEN, PROTOCOL, Unreachable

PATH = "/link"
_NO_MEMBER = "this machine was unlinked there, or never linked; get a new invite and run `uberbot link`"

_log = logging.getLogger(__name__)


class Door(Protocol):
    """What the network asks of its machine."""

    def link(self, peer: MachineId) -> Cell | None:
        """None if `peer` is no member."""

    def certificates(self) -> tuple[str, ...]:
        """Of the members, and of the revoked machines, which can then be told why they are refused."""

    async def admit(self, digest: str, card: Card) -> Card: ...


class TlsNetwork:
    def __init__(
        self, nursery: trio.Nursery, identity: Identity, door: Door, detour: Callable[[MachineId], str | None]
    ) -> None:
        """`detour` may give an address to dial in place of the one that a peer advertises."""
        self._nursery = nursery
        self._identity = identity
        self._door = door
        self._detour = detour
        self._listening: Callable[[tuple[str, ...]], ssl.SSLContext] = lru_cache(maxsize=1)(identity.listening)
        self._found: dict[MachineId, Endpoint] = {}
        self._handshakes: dict[trio.CancelScope, None] = {}
        self._log_once = lru_cache(maxsize=256)(partial(_log.warning, "refused a caller at %s: %s"))
        self._dial_failures: dict[MachineId, str] = {}

    def dial(self, peer: MachineId, address: str) -> SocketConnection:
        link = self._door.link(peer)
        assert link, "only a link dials"
        connection = SocketConnection(link)
        self._nursery.start_soon(self._call, connection, peer, self._detour(peer) or address)
        return connection

    async def serve(self, listener: trio.SocketListener) -> NoReturn:
        await trio.serve_listeners(self._answer, [listener])

    async def _call(self, connection: SocketConnection, peer: MachineId, address: str) -> None:
        failure = None
        try:
            with connection.scope:
                last = self._found.pop(peer, None)
                self._found[peer], stream = await reach(peer, address, self._identity.dialling, last)
                await websockets.call(stream, PATH, connection.carry)
        except Unreachable as error:
            failure = error
        if connection.opened:
            self._dial_failures.pop(peer, None)
        elif failure and self._dial_failures.get(peer) != str(failure):  # A peer may be away for months.
            self._dial_failures[peer] = str(failure)
            _log.warning("cannot link with the peer at %s: %s", address, failure)
        await connection.ended(failure)

    async def _answer(self, socket: trio.SocketStream) -> None:
        connection: SocketConnection | None = None
        failure = None

        async def talk(peer: MachineId | None, request: WebSocketRequest) -> None:
            nonlocal connection
            link = self._door.link(peer) if peer else None
            if PROTOCOL not in request.proposed_subprotocols:
                why = f"it speaks {PROTOCOL} and this machine does not; install the same version of uberbot on both"
                await request.reject(426, body=why.encode())
                raise Unreachable("it speaks another protocol version")
            if request.path == pairing.PATH:
                await pairing.receive(await request.accept(subprotocol=PROTOCOL), self._door.admit)
            elif link and request.path == probing.PATH:
                await probing.answer(await request.accept(subprotocol=PROTOCOL), link)
            elif link and request.path == PATH:
                accepted = await request.accept(subprotocol=PROTOCOL)
                self._handshakes.pop(handshake, None)
                handshake.deadline = inf
                connection = SocketConnection(link)
                with connection.scope:
                    await connection.carry(accepted)
            else:
                await request.reject(403, body=_NO_MEMBER.encode())
                raise Unreachable("it is no member")

        if len(self._handshakes) >= HANDSHAKES_MAX:
            oldest = next(iter(self._handshakes))
            del self._handshakes[oldest]
            oldest.cancel()
        caller = "an unknown address"
        with suppress(OSError):
            caller = socket.socket.getpeername()[0]
        with trio.move_on_after(HANDSHAKE_S_MAX) as handshake:
            self._handshakes[handshake] = None
            try:
                with closing(TlsStream(socket, self._listening(self._door.certificates()))) as stream:
                    peer = fingerprint(certificate) if (certificate := await stream.handshake()) else None
                    bytes_max = FRAME_BYTES_MAX if peer and self._door.link(peer) else PAIRING_BYTES_MAX
                    await websockets.answer(stream, bytes_max, partial(talk, peer))
            except Unreachable as error:
                failure = error
            except BROKEN:
                failure = Unreachable("it did not complete TLS with a member's key")
            finally:
                self._handshakes.pop(handshake, None)
        if connection:
            await connection.ended(failure)
        elif failure or handshake.cancelled_caught:
            self._log_once(caller, str(failure or "its handshake stalled"))
