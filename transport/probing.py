"""A member's look at another, which opens no link and changes nothing: does it answer, and how is it set?"""

import ssl
from dataclasses import dataclass
from importlib.metadata import version

import trio
from trio_websocket import WebSocketConnection

from uberbot.actors import codec
from uberbot.actors.cell import Cell
from uberbot.core.stamps import MachineId
from uberbot.transport import websockets
from uberbot.transport.calling import reach
from uberbot.transport.websockets import Unreachable

PATH = "/probe"


@dataclass(frozen=True, slots=True)
class Reading:
    version: str
    wall_s: float
    grace_s: float


async def probe(peer: MachineId, address: str, context: ssl.SSLContext, within_s: float) -> Reading:
    readings: list[Reading] = []

    async def listen(socket: WebSocketConnection) -> None:
        readings.append(codec.load(await socket.get_message(), Reading))

    with trio.move_on_after(within_s):
        _, stream = await reach(peer, address, context)
        await websockets.call(stream, PATH, listen)
    if not readings:
        raise Unreachable(f"{address} did not answer")
    return readings[0]


async def answer(socket: WebSocketConnection, link: Cell) -> None:
    reading = Reading(version("uberbot"), link.clock.wall_s(), link.host.timing.grace_s)
    await socket.send_message(codec.dump(reading, Reading))
    await socket.aclose()
