"""What a link relies on in the `Network` and `Clock` ports, virtual and real alike."""

import socket
from types import SimpleNamespace

import pytest
import trio

from tests.machines import PATIENCE_S, Port
from uberbot.actors.frames import Ack, Hello
from uberbot.actors.messages import Closed, Opened, Received
from uberbot.app.clock import RealClock
from uberbot.sim.agenda import Agenda
from uberbot.sim.clock import VirtualClock
from uberbot.sim.engine import StepEngine
from uberbot.sim.network import Network
from uberbot.sim.topology import Topology
from uberbot.transport.identity import Identity, new_identity
from uberbot.transport.network import TlsNetwork


class Mailbox:
    """Stands in for a cell."""

    alive = True
    host = SimpleNamespace(wake=lambda: None)

    def __init__(self):
        self.got = []

    def set_alarm(self, clock, at_s):
        self.alarm_s = at_s
        clock.alarm(at_s, self)

    def offer(self, message):
        self.got.append(message)
        return True

    def ring(self):
        self.got.append("ring")


class Station:
    answers = listens = welcomes = True

    def __init__(self):
        self.mailbox = Mailbox()

    def link(self, peer):
        return self.mailbox if self.welcomes and self.listens else None


class Virtual:
    def __init__(self):
        self.caller, self.callee = Station(), Station()
        self._agenda = Agenda()
        self._network = Network(self._agenda, Topology("ab", None, (0.001, 0.05)), 1, 60)
        self._network.stations.update(a=self.caller, b=self.callee)
        self.clock = VirtualClock(self._agenda, 0)

    def dial(self):
        return self._network.dial(self.caller.mailbox, "a", "b")

    async def until(self, condition):
        StepEngine(self._agenda).run(self._agenda.now_s + 10)
        assert condition()


class Real:
    def __init__(self, nursery, folder):
        self.caller, self.callee = Station(), Station()
        identities = []
        for name in "ab":
            (folder / name).write_bytes(new_identity())
            identities.append(Identity(folder / name))
        self.callee.certificates = lambda: (identities[0].certificate,)
        self._callee_id = identities[1].id
        self._near = TlsNetwork(nursery, identities[0], self.caller, lambda peer: None)
        self._far = TlsNetwork(nursery, identities[1], self.callee, lambda peer: None)
        self._nursery, self.port = nursery, Port()
        self.clock = RealClock(gap_s=PATIENCE_S)
        nursery.start_soon(self.clock.run)

    def listen(self):
        listener = trio.socket.from_stdlib_socket(socket.create_server(("127.0.0.1", self.port.number)))
        self._nursery.start_soon(self._far.serve, trio.SocketListener(listener))

    def dial(self):
        if self.callee.listens:
            self.listen()
        return self._near.dial(self._callee_id, self.port.address)

    async def until(self, condition):
        with trio.fail_after(PATIENCE_S):
            while not condition():  # noqa: ASYNC110
                await trio.sleep(0.005)


@pytest.fixture(params=["virtual", "real"])
async def world(request, nursery, tmp_path):
    return Virtual() if request.param == "virtual" else Real(nursery, tmp_path)


async def test_frames_arrive_in_order_and_a_close_follows_them_at_the_other_end_alone(world):
    ours, theirs = world.caller.mailbox.got, world.callee.mailbox.got
    near = world.dial()
    await world.until(lambda: ours and theirs)
    far = theirs[0].connection
    far.send(Ack())
    await world.until(lambda: len(ours) == 2)
    frames = [Hello("a.1", attempt, {"é\0": attempt}) for attempt in range(200)]
    for frame in frames:
        near.send(frame)
    near.close()
    near.send(Ack())
    await world.until(lambda: isinstance(theirs[-1], Closed))
    assert theirs[:-1] == [Opened(far), *(Received(far, frame) for frame in frames)]
    assert (theirs[-1].connection, theirs[-1].refused) == (far, False)
    assert ours == [Opened(near), Received(near, Ack())]


@pytest.mark.parametrize(("lacks", "refused"), [("listens", True), ("welcomes", False)])
async def test_only_a_port_with_no_process_counts_as_refusing(world, lacks, refused):
    setattr(world.callee, lacks, False)
    near = world.dial()
    await world.until(lambda: world.caller.mailbox.got)
    assert [(type(m), m.connection, m.refused) for m in world.caller.mailbox.got] == [(Closed, near, refused)]
    assert not world.callee.mailbox.got


async def test_a_real_handshake_that_stalls_is_closed_at_its_deadline(nursery, tmp_path, monkeypatch):
    monkeypatch.setattr("uberbot.transport.network.HANDSHAKE_S_MAX", 0.05)
    world = Real(nursery, tmp_path)
    world.listen()
    with trio.fail_after(PATIENCE_S):
        async with await trio.open_tcp_stream("127.0.0.1", world.port.number) as silent:
            assert await silent.receive_some() == b""


async def test_an_alarm_replaces_the_one_before_and_never_rings_early(world):
    put_off, brought_forward, clock = Mailbox(), Mailbox(), world.clock
    start_s = clock.monotonic_s()
    put_off.set_alarm(clock, start_s + 0.01)
    put_off.set_alarm(clock, start_s + 1000)
    brought_forward.set_alarm(clock, start_s + 1000)
    brought_forward.set_alarm(clock, start_s + 0.05)
    await world.until(lambda: brought_forward.got)
    assert clock.monotonic_s() >= start_s + 0.05
    assert (put_off.got, brought_forward.got) == ([], ["ring"])
