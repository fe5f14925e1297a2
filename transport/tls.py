"""A TLS stream that costs one system call for each frame.

`trio.SSLStream` passes through the scheduler several times for each read and write, which was most of the time that a
write took to reach another machine. A socket that is ready is used at once here. That is safe because TLS 1.3 never
renegotiates, trio-websocket has one reader and one writer at a time, and both yield between frames.
"""

import socket
import ssl
from collections.abc import Callable
from typing import TypeVar

import trio

T = TypeVar("T")


class TlsStream(trio.abc.Stream):
    def __init__(self, plain: trio.SocketStream, context: ssl.SSLContext) -> None:
        """Takes the connection over from `plain`."""
        raw = socket.socket(fileno=plain.socket.detach())
        raw.setblocking(False)
        with raw:
            server_side = context.protocol == ssl.PROTOCOL_TLS_SERVER
            self._socket = context.wrap_socket(raw, server_side=server_side, do_handshake_on_connect=False)

    async def handshake(self) -> bytes | None:
        """The certificate that the peer has proved to be its own, if it showed one."""
        await self._attempt(self._socket.do_handshake)
        return self._socket.getpeercert(binary_form=True)

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        if self._socket.fileno() >= 0 and not self._socket.pending():
            await trio.lowlevel.wait_readable(self._socket)
        return await self._attempt(self._socket.recv, max_bytes or 1 << 14)

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        unsent = memoryview(data)
        while unsent:
            unsent = unsent[await self._attempt(self._socket.send, unsent) :]

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.wait_writable(self._socket)

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            trio.lowlevel.notify_closing(self._socket)
            self._socket.close()

    async def aclose(self) -> None:
        self.close()
        await trio.lowlevel.checkpoint()

    async def _attempt(self, operation: Callable[..., T], *arguments: object) -> T:
        while self._socket.fileno() >= 0:
            try:
                return operation(*arguments)
            except ssl.SSLWantReadError:
                wait = trio.lowlevel.wait_readable
            except ssl.SSLWantWriteError:
                wait = trio.lowlevel.wait_writable
            except OSError as error:
                raise trio.BrokenResourceError from error
            await wait(self._socket)
        raise trio.ClosedResourceError
