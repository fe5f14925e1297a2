"""A member that floods a real machine."""

import time
from contextlib import suppress
from itertools import count

import pytest
import trio

from tests.machines import Fleet, until
from uberbot.actors import codec
from uberbot.actors.frames import Ack, Broadcast, Hello, Page, Tokens
from uberbot.core.limits import OUTBOX_FRAMES_MAX
from uberbot.core.stamps import origin_of
from uberbot.transport import websockets
from uberbot.transport.calling import reach
from uberbot.transport.connection import SocketConnection
from uberbot.transport.identity import Identity


def news(origin, number):
    return Broadcast(origin, number, "bot", Tokens("message", 0, "x" * 1000))


async def test_a_member_that_floods_and_never_reads_starves_neither_clients_nor_peers(tmp_path):
    with Fleet(tmp_path) as fleet:
        desk, laptop, rogue = fleet.joined("desk", "laptop", "rogue")
        rogue.end()
        identity, sent = Identity(rogue.folder.identity), count(1)
        origin, flooding = origin_of(identity.id, 1), trio.Event()

        async def flood(socket):
            await socket.send_message(codec.encode(Hello(origin, next(sent), {})))
            for number in sent:
                for frame in news(origin, number), Page((), {}, number), Ack():
                    await socket.send_message(codec.encode(frame))
                if number > 300:
                    flooding.set()

        async def keep_flooding():
            while True:
                with suppress(websockets.Unreachable):
                    _, stream = await reach(Identity(desk.folder.identity).id, desk.port.address, identity.dialling)
                    await websockets.call(stream, "/link", flood)

        def carry_on():
            for writer, reader in [(desk, laptop), (laptop, desk)] * 5:
                writer.remember("key", text := str(time.time()))
                until(lambda reader=reader, text=text: reader.get("key") == text)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(keep_flooding)
            await flooding.wait()
            await trio.to_thread.run_sync(carry_on)
            nursery.cancel_scope.cancel()
        assert "'laptop' is down" not in desk.log.read_text()
        assert "Traceback" not in desk.log.read_text() + laptop.log.read_text()


@pytest.mark.parametrize(("frame", "closed"), [(news("a.1", 1), False), (Ack(), True)])
async def test_news_for_a_slow_peer_is_shed_and_only_what_must_arrive_can_close_its_link(frame, closed):
    connection = SocketConnection(link=None)
    for _ in range(2 * OUTBOX_FRAMES_MAX):
        connection.send(frame)
    connection.send(Ack())
    assert connection.scope.cancel_called == closed
