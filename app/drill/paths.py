"""The network of a drill: a TCP proxy on loopback for each direction in which one machine may dial another.

Bytes that cannot pass are held, in order, as TCP would send them again; so is the news that a connection has ended.
A proxy refuses callers only while its machine's process is dead and a refusal could travel back.
"""

import random
import socket
from collections.abc import Callable
from contextlib import suppress
from itertools import permutations
from typing import Literal, TypeAlias

import trio

from uberbot.sim.scenario import Scenario
from uberbot.sim.steps.network_faults import Cut, Heal, Reshape

State: TypeAlias = Literal["up", "sleep", "crash", "kill", "stop"]

_LOOPBACK = "127.0.0.1"
_CHUNKS_IN_FLIGHT_MAX = 64
_BROKEN = (OSError, trio.BrokenResourceError, trio.ClosedResourceError)


class Port:
    """Bound but not listening, so it refuses callers and is given to nobody else. Linux lets a listener share it."""

    def __init__(self) -> None:
        self._socket = socket.socket()
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.bind((_LOOPBACK, 0))
        self.number: int = self._socket.getsockname()[1]
        self.address = f"{_LOOPBACK}:{self.number}"

    def close(self) -> None:
        self._socket.close()


class Paths:
    def __init__(self, scenario: Scenario, nursery: trio.Nursery) -> None:
        self.states: dict[str, State] = dict.fromkeys(scenario.machines, "up")
        self.ports = {machine: Port() for machine in scenario.machines}
        """Where each machine listens."""
        self.proxies = {pair: Port() for pair in permutations(scenario.machines, 2)}
        """Where the first of each pair dials the second."""
        self.topology = scenario.topology()
        self._reset_within_s = scenario.timing.heartbeat_s
        self._chance = random.Random(scenario.seed)
        self._nursery = nursery
        self._cuts: set[tuple[str, str]] = set()
        self._listeners: dict[tuple[str, str], trio.socket.SocketType] = {}
        self._changed = trio.Event()
        self._refresh()

    def close(self) -> None:
        for listener in self._listeners.values():
            listener.close()
        for port in [*self.ports.values(), *self.proxies.values()]:
            port.close()

    def enter(self, machine: str, state: State) -> None:
        self.states[machine] = state
        self._refresh()

    def reshape(self, action: Reshape) -> None:
        if isinstance(action, Cut):  # The simulator stalls both directions. Here the other is left to find out.
            self._cuts.add((action.from_, action.to))
        else:
            action.reshape(self.topology)
        if isinstance(action, Heal):
            self._cuts.clear()
        self._refresh()

    def _passes(self, sender: str, receiver: str) -> bool:
        silent = {self.states[sender], self.states[receiver]} & {"crash", "sleep"}
        return not silent and self.topology.carries(sender, receiver) and (sender, receiver) not in self._cuts

    def _two_way(self, a: str, b: str) -> bool:
        return self._passes(a, b) and self._passes(b, a)

    def _refresh(self) -> None:
        for pair, port in self.proxies.items():
            refuses = self.states[pair[1]] in ("kill", "stop") and self._two_way(*pair)
            if refuses and pair in self._listeners:
                self._listeners.pop(pair).close()
            elif not refuses and pair not in self._listeners:
                self._listeners[pair] = trio.socket.from_stdlib_socket(socket.create_server((_LOOPBACK, port.number)))
                self._nursery.start_soon(self._accept, self._listeners[pair], *pair)
        self._changed.set()
        self._changed = trio.Event()

    async def _until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._changed.wait()

    async def _accept(self, listener: trio.socket.SocketType, caller: str, callee: str) -> None:
        with suppress(*_BROKEN):
            while True:
                self._nursery.start_soon(self._join, (await listener.accept())[0], caller, callee)

    async def _join(self, accepted: trio.socket.SocketType, caller: str, callee: str) -> None:
        with accepted, suppress(*_BROKEN):
            if not self.topology.graph.has_edge(caller, callee):
                return
            await self._until(lambda: self._two_way(caller, callee))
            near = trio.SocketStream(accepted)
            far = await trio.open_tcp_stream(_LOOPBACK, self.ports[callee].number)
            async with far, trio.open_nursery() as nursery:
                nursery.start_soon(self._carry, near, far, caller, callee, nursery)
                nursery.start_soon(self._carry, far, near, callee, caller, nursery)
                await self._doom(caller, callee)
                nursery.cancel_scope.cancel()

    async def _doom(self, a: str, b: str) -> None:
        """Returns when a degraded path resets this connection."""
        while True:
            await self._until(lambda: self.topology.quality(a, b).resets)
            if self._chance.random() < self.topology.quality(a, b).resets:
                await trio.sleep(self._reset_within_s * self._chance.random() ** 3)
                if self.topology.quality(a, b).resets:
                    return
            await self._until(lambda: not self.topology.quality(a, b).resets)

    async def _carry(
        self, source: trio.SocketStream, sink: trio.SocketStream, sender: str, receiver: str, nursery: trio.Nursery
    ) -> None:
        sent, arriving = trio.open_memory_channel[tuple[float, bytes]](_CHUNKS_IN_FLIGHT_MAX)

        async def read() -> None:
            data = b"?"
            while data:
                data = b""
                with suppress(*_BROKEN):
                    data = bytes(await source.receive_some())
                delay_s = self._chance.uniform(*self.topology.quality(sender, receiver).latency_s)
                await sent.send((trio.current_time() + delay_s, data))

        nursery.start_soon(read)
        async for due_s, data in arriving:
            await trio.sleep_until(due_s)
            await self._until(lambda: self._passes(sender, receiver))
            if not data:
                nursery.cancel_scope.cancel()
            with suppress(*_BROKEN):  # The other direction brings the news of this.
                await sink.send_all(data)
