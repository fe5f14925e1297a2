"""One machine as it is at an instant. Taking a snapshot changes nothing, and a snapshot never changes."""

from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf
from typing import Self

from uberbot.actors.cell import Cell
from uberbot.actors.kinds import BALLOT, MEMORY
from uberbot.actors.ledger import Ledger
from uberbot.core.stamps import origin_of
from uberbot.sim.analysis.messages import kind_of
from uberbot.sim.display import summaries
from uberbot.sim.node import Node
from uberbot.sim.view import replica_of


@dataclass(frozen=True, slots=True)
class Lease:
    """What the machine's disk says, which may be out of date."""

    holder: str
    term: int
    acting: bool
    """This machine acts as holder now."""


@dataclass(frozen=True, slots=True)
class Mailbox:
    waiting: int
    """Actors take no simulated time, so between two calls on a world they have usually read everything."""
    in_flight: tuple[str, ...]
    """The kinds of the frames on their way to it."""
    stalled: tuple[str, ...]
    """The kinds of those that cannot get through."""
    alarm_in_s: float | None


@dataclass(frozen=True, slots=True)
class Snapshot:
    name: str
    state: str
    """`up`, or the step that ended that: `sleep`, `crash`, `kill` or `stop`."""
    clock: datetime
    lease: Lease | None
    memory: dict[str, str]
    conflicts: dict[str, list[str]]
    mailboxes: dict[str, Mailbox]
    """By actor. A machine that is down has none, but its disk can still be read."""

    @classmethod
    def of(cls, node: Node) -> Self:
        bot, ledger = node.cluster.bot, Ledger(node.disk, node.clock, origin_of(node.name, 0))
        registers, ballot, replica = dict(ledger.registers(MEMORY, bot)), ledger.read(BALLOT, bot), replica_of(node)
        acting = bool(node.state == "up" and replica and replica.holder.held)
        cells = node.process.host.cells if node.process else {}
        return cls(
            node.name,
            node.state,
            datetime.fromtimestamp(node.clock.wall_s(), UTC),
            Lease(ballot.holder, ballot.term, acting) if ballot else None,
            {key: register.shown for key, register in registers.items() if register.shown is not None},
            {key: register.conflicts for key, register in registers.items() if register.conflicts},
            {address: _mailbox(node, cell) for address, cell in cells.items()},
        )

    def _repr_html_(self) -> str:
        return summaries.of_snapshot(self)


def _mailbox(node: Node, cell: Cell) -> Mailbox:
    ends = [end for end in node.cluster.network.ends_at(node.name) if end.cell is cell]
    arrivals = [end.arrive for end in ends]
    return Mailbox(
        len(cell.queue) + len(cell.topics),
        tuple(kind_of(segment) for _, _, happen, segment in sorted(node.cluster.agenda.heap) if happen in arrivals),
        tuple(kind_of(segment) for end in ends for segment in end.held),
        None if cell.alarm_s == inf else round(cell.alarm_s - node.clock.monotonic_s(), 6),
    )
