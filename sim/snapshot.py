"""One machine as it is at an instant. Taking a snapshot changes nothing, and a snapshot never changes."""

from collections import defaultdict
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
        return cls(
            node.name,
            node.state,
            datetime.fromtimestamp(node.clock.wall_s(), UTC),
            Lease(ballot.holder, ballot.term, acting) if ballot else None,
            {key: register.shown for key, register in registers.items() if register.shown is not None},
            {key: register.conflicts for key, register in registers.items() if register.conflicts},
            _mailboxes(node),
        )

    def _repr_html_(self) -> str:
        return summaries.of_snapshot(self)


def _mailboxes(node: Node) -> dict[str, Mailbox]:
    in_flight: dict[Cell | None, list[str]] = defaultdict(list)
    stalled: dict[Cell | None, list[str]] = defaultdict(list)
    owners: dict[object, Cell | None] = {}
    for end in node.cluster.network.ends_at(node.name):
        owners[end.arrive] = end.cell
        stalled[end.cell] += map(kind_of, end.held)
    for _, _, arrive, segment in sorted(entry for entry in node.cluster.agenda.heap if entry[2] in owners):
        in_flight[owners[arrive]].append(kind_of(segment))
    return {
        address: Mailbox(
            len(cell.queue) + len(cell.topics),
            tuple(in_flight[cell]),
            tuple(stalled[cell]),
            None if cell.alarm_s == inf else round(cell.alarm_s - node.clock.monotonic_s(), 6),
        )
        for address, cell in (node.process.host.cells.items() if node.process else ())
    }
