"""A WebSocket over a secured stream, from its opening to its end.

However a conversation goes wrong, the stream is closed and the caller sees one exception, `Unreachable`.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus
from typing import TypeVar, cast

import trio
from trio_websocket import (
    ConnectionClosed,
    ConnectionRejected,
    WebSocketConnection,
    WebSocketRequest,
    wrap_client_stream,
    wrap_server_stream,
)
from wsproto.utilities import ProtocolError

from uberbot.actors.codec import Garbled
from uberbot.core.limits import FRAME_BYTES_MAX
from uberbot.transport.tls import TlsStream

T = TypeVar("T")

PROTOCOL = "uberbot.1"
BROKEN = (OSError, trio.BrokenResourceError, trio.ClosedResourceError, ConnectionClosed)
"""The ways in which a connection ends."""

_READ_BYTES = 1 << 14


class Unreachable(Exception):
    """Says why, for the person. `refused` means that nothing listens where the peer was last found."""

    def __init__(self, why: str, *, refused: bool = False) -> None:
        super().__init__(why)
        self.refused = refused


class OtherVersion(Unreachable):
    """The peer is there, and speaks another protocol."""


async def call(stream: TlsStream, path: str, talk: Callable[[WebSocketConnection], Awaitable[None]]) -> None:
    wrap = partial(
        wrap_client_stream,
        stream=cast(trio.SocketStream, stream),  # It is typed too narrowly: any stream will do.
        host="uberbot",
        resource=path,
        subprotocols=[PROTOCOL],
        max_message_size=FRAME_BYTES_MAX,
        receive_buffer_size=_READ_BYTES,
    )
    await _converse(stream, wrap, talk)


async def answer(stream: TlsStream, bytes_max: int, talk: Callable[[WebSocketRequest], Awaitable[None]]) -> None:
    wrap = partial(wrap_server_stream, stream=stream, max_message_size=bytes_max, receive_buffer_size=_READ_BYTES)
    await _converse(stream, wrap, talk)


async def _converse(
    stream: TlsStream, wrap: Callable[[trio.Nursery], Awaitable[T]], talk: Callable[[T], Awaitable[None]]
) -> None:
    reading, opened = trio.Event(), trio.Event()

    async def speak(readers: trio.Nursery) -> None:
        reading.set()
        socket = await wrap(readers)
        opened.set()
        await talk(socket)
        nursery.cancel_scope.cancel()

    try:
        async with trio.open_nursery() as nursery:
            # trio-websocket waits for ever on a handshake whose stream has ended, so watch its reader instead.
            async with trio.open_nursery() as readers:
                nursery.start_soon(speak, readers)
                await reading.wait()
            if not opened.is_set():
                raise Unreachable("it hung up at once; it may not have heard of this machine")
    except* Exception as errors:
        failure = _explained(errors)
    else:
        return
    finally:
        stream.close()
    raise failure


def _explained(error: BaseException) -> Unreachable:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    match error:
        case Unreachable():
            return error
        case ConnectionRejected():
            kind = OtherVersion if error.status_code == HTTPStatus.UPGRADE_REQUIRED else Unreachable
            return kind((error.body or b"it refused the link")[:500].decode(errors="replace"))
        case ConnectionClosed() if error.reason and error.reason.code == 1009:
            return Unreachable("a frame was over the size limit")
        case Garbled() | ProtocolError():
            return Unreachable("it sent something that is not uberbot's protocol")
        case _ if isinstance(error, BROKEN):
            return Unreachable("it closed the connection")
    return Unreachable(f"the connection failed with {error!r}")
