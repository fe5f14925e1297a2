"""A network with connections that behave as TCP's do: they open, refuse, reset, stall, and deliver in order.

What cannot get through is held and sent again when the way clears, unless its sender has given up by then. So a
connection that one side closed during an outage stays half open until the other side next uses it.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from enum import Enum
from heapq import heappush
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from uberbot.actors import codec
from uberbot.actors.frames import Frame
from uberbot.actors.messages import Closed, Opened, Received
from uberbot.sim.agenda import Agenda, Stream
from uberbot.sim.topology import Topology

if TYPE_CHECKING:
    from uberbot.actors.cell import Cell


class Signal(Enum):
    DIAL = "dial"
    ACCEPT = "accept"
    REFUSE = "refuse"
    CLOSE = "close"


Segment: TypeAlias = Frame | Signal
_pair = tuple.__new__
"""Makes a named tuple without the Python-level constructor, which costs a tenth of a whole delivery."""


class Station(Protocol):
    """A machine, as the network sees it."""

    @property
    def answers(self) -> bool:
        """It has power and is awake, though its process may be dead."""

    @property
    def listens(self) -> bool: ...

    def link(self, peer: str) -> Cell | None: ...


class Lane:
    """One direction between two machines, with its present condition."""

    def __init__(self, network: Network, sender: str, receiver: str) -> None:
        self.sender = sender
        self.receiver = receiver
        self.stream = network.streams[sender]
        self.refresh(network)

    def refresh(self, network: Network) -> None:
        quality = network.topology.quality(self.sender, self.receiver)
        self.open = network.topology.carries(self.sender, self.receiver) and network.stations[self.receiver].answers
        self.least_s = 0.0 if network.instant else quality.latency_s[0]
        self.spread_s = 0.0 if network.instant else quality.latency_s[1] - quality.latency_s[0]
        self.resets = quality.resets

    def delay_s(self) -> float:
        return self.least_s + self.spread_s * self.stream.random()


class End:
    """One end of a connection: the `Connection` port."""

    other: End

    def __init__(self, network: Network, outward: Lane, inward: Lane) -> None:
        self.network = network
        self.agenda = network.agenda
        self.outward = outward
        self.inward = inward
        self.cell: Cell | None = None
        """The link that owns this end, from when it opens until it closes."""
        self.held: deque[Segment] = deque()
        self._last_s = 0.0

    def dial(self) -> None:
        lane = self.outward
        if lane.open:
            self.transmit(Signal.DIAL)
        elif not self.network.topology.graph.has_edge(lane.sender, lane.receiver):
            self.agenda.plan(self.agenda.now_s, self.signalled, Signal.CLOSE)  # With no route, its own host says so.

    def send(self, frame: Segment) -> None:
        if self.cell:  # This is `transmit`, spelt out because every frame passes here.
            agenda, lane = self.agenda, self.outward
            at_s = agenda.now_s + lane.least_s + lane.spread_s * lane.stream.random()
            if at_s < self._last_s:
                at_s = self._last_s
            self._last_s = at_s
            agenda.count += 1
            heappush(agenda.heap, (at_s, agenda.count, self.other.arrive, frame))

    def transmit(self, signal: Signal) -> None:
        self._last_s = max(self._last_s, self.agenda.now_s + self.outward.delay_s())
        self.agenda.plan(self._last_s, self.other.arrive, signal)

    def close(self) -> None:
        if self.cell:
            self.vanish()
            if self.outward.open:
                self.transmit(Signal.CLOSE)

    def vanish(self) -> None:
        self.cell = None
        del self.network.ends[self]

    def adopt(self, cell: Cell) -> None:
        self.cell = cell
        self.network.ends[self] = None

    def arrive(self, segment: Any, again: bool = False) -> None:
        if (self.held or not self.inward.open) and not again:
            if segment is not Signal.DIAL:
                self.held.append(segment)
        elif type(segment) is Signal:
            self.signalled(segment)
        elif self.cell:
            network = self.network
            network.deliveries += 1
            if network.taps:
                for tap in network.taps:
                    segment = tap(self, segment)
            if not self.cell.offer(_pair(Received, (self, segment))):
                raise AssertionError("a link's mailbox filled up before its actor had a turn")
        else:
            self.transmit(Signal.CLOSE)

    def resend(self, _: None) -> None:
        """Delivers what was held, one segment for each turn of the engine."""
        if not self.other.cell:
            self.held.clear()
        elif self.held and self.inward.open and self.outward.open:
            self.arrive(self.held.popleft(), again=True)
            self.agenda.plan(self.agenda.now_s, self.resend, None)

    def signalled(self, signal: Signal) -> None:
        if signal is Signal.DIAL:
            station = self.network.stations[self.inward.receiver]
            if cell := station.link(self.inward.sender):
                self.adopt(cell)
                self.transmit(Signal.ACCEPT)
                cell.offer(Opened(self))
                self.network.doom(self)
            else:
                self.transmit(Signal.CLOSE if station.listens else Signal.REFUSE)
        elif cell := self.cell:
            if signal is Signal.ACCEPT:
                cell.offer(Opened(self))
            else:
                self.vanish()
                cell.offer(Closed(self, refused=signal is Signal.REFUSE))


Tap: TypeAlias = Callable[[End, Frame], Frame]


class Network:
    def __init__(self, agenda: Agenda, topology: Topology, seed: int, reset_within_s: float) -> None:
        self.agenda = agenda
        self.topology = topology
        self.stations: dict[str, Station] = {}
        self.streams = {machine: Stream.named(seed, f"network {machine}") for machine in topology.graph}
        self.ends: dict[End, None] = {}
        """The open ones, in the order they opened."""
        self.taps: list[Tap] = []
        """Each sees every frame as it is delivered, with the end that receives it."""
        self.end_type = End
        """A recording puts its own here, so that a frame costs no more while there is none."""
        self.instant = False
        self.deliveries = 0
        self.wire_bytes = 0
        self._reset_within_s = reset_within_s
        self._lanes: dict[tuple[str, str], Lane] = {}

    def dial(self, cell: Cell, caller: str, callee: str) -> End:
        outward, inward = self._lane(caller, callee), self._lane(callee, caller)
        near = self.end_type(self, outward, inward)
        near.other = self.end_type(self, inward, outward)
        near.other.other = near
        near.adopt(cell)
        near.dial()
        return near

    def ends_at(self, machine: str) -> list[End]:
        return [end for end in self.ends if end.outward.sender == machine]

    def refresh(self) -> None:
        """Follows a change in the topology or in a station."""
        worsened = []
        for lane in self._lanes.values():
            resets = lane.resets
            lane.refresh(self)
            if lane.resets > resets and lane.sender < lane.receiver:
                worsened.append(lane)
        for end in self.ends:
            if end.outward in worsened:
                self.doom(end)
            if end.other.held and end.outward.open:
                self.agenda.plan(self.agenda.now_s + end.outward.delay_s(), end.other.resend, None)
            if end.held and not end.other.cell:
                end.held.clear()

    def doom(self, end: End) -> None:
        """Decides whether a degraded path will reset this connection, and when."""
        lane = end.outward
        if lane.resets and lane.stream.random() < lane.resets:
            self.agenda.plan(self.agenda.now_s + self._reset_within_s * lane.stream.random() ** 3, self._reset, end)

    def through_codec(self, end: End, frame: Frame) -> Frame:
        data = codec.encode(frame)
        self.wire_bytes += len(data)
        return codec.decode(data)

    def _reset(self, end: End) -> None:
        if end.outward.resets:
            end.arrive(Signal.CLOSE)
            end.other.arrive(Signal.CLOSE)

    def _lane(self, sender: str, receiver: str) -> Lane:
        if (sender, receiver) not in self._lanes:
            self._lanes[sender, receiver] = Lane(self, sender, receiver)
        return self._lanes[sender, receiver]
