"""The `Connection` port over a WebSocket.

A full mailbox stops the reading, which pushes back on the peer. A peer that stops reading loses the connection
once its outbox is full, so it can neither block an actor nor fill this machine's memory. News may be lost, so it
gets only half of the outbox: one member's flood, passed on, must not cost a slower peer its link.
"""

import trio
from trio_websocket import WebSocketConnection

from uberbot.actors import codec
from uberbot.actors.cell import Cell
from uberbot.actors.frames import Broadcast, Frame
from uberbot.actors.messages import Closed, Opened, Received
from uberbot.core.limits import OUTBOX_FRAMES_MAX
from uberbot.transport.websockets import Unreachable

_FAREWELL_S = 1.0
_FULL_MAILBOX_PAUSE_S = 0.005


class SocketConnection:
    def __init__(self, link: Cell) -> None:
        self.scope = trio.CancelScope()
        """Around all that is done for this connection."""
        self._link = link
        self._outbox, self._unsent = trio.open_memory_channel[Frame](OUTBOX_FRAMES_MAX)
        self.opened = False
        self._closed = False

    def send(self, frame: Frame) -> None:
        if type(frame) is Broadcast and self._outbox.statistics().current_buffer_used >= OUTBOX_FRAMES_MAX // 2:
            return
        try:
            if not self._closed:
                self._outbox.send_nowait(frame)
        except trio.WouldBlock:
            self.scope.cancel()

    def close(self) -> None:
        """What was sent before still has a moment to leave."""
        if not self._closed:
            self._closed = True
            self._outbox.close()
            self.scope.deadline = trio.current_time() + _FAREWELL_S * self.opened

    async def carry(self, socket: WebSocketConnection) -> None:
        self.opened = True
        await self._deliver(Opened(self))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._write, socket)
            while True:
                await self._deliver(Received(self, codec.decode(await socket.get_message())))

    async def ended(self, failure: Unreachable | None) -> None:
        why = str(failure or "it stopped reading")
        await self._deliver(Closed(self, bool(failure and failure.refused), why))

    async def _write(self, socket: WebSocketConnection) -> None:
        async for frame in self._unsent:
            await socket.send_message(codec.encode(frame))
        await socket.aclose()

    async def _deliver(self, message: object) -> None:
        while not self._closed and self._link.alive and not self._link.offer(message):  # noqa: ASYNC110 (rare)
            await trio.sleep(_FULL_MAILBOX_PAUSE_S)
