"""What travels within a machine: between its actors, and between them and the ports."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from uberbot.actors.frames import Broadcast, Frame, News, Tokens
from uberbot.actors.ports import Connection
from uberbot.core.completions import Failure, Order, Reply
from uberbot.core.lease import Ballot
from uberbot.core.routines import Mode, Routine
from uberbot.core.schedules import Slot
from uberbot.core.stamps import MachineId

if TYPE_CHECKING:
    from uberbot.actors.requests import Request

# From the network to a link.


@dataclass(frozen=True, slots=True)
class Opened:
    connection: Connection


class Received(NamedTuple):
    connection: Connection
    frame: Frame


@dataclass(frozen=True, slots=True)
class Closed:
    connection: Connection
    refused: bool = False
    """The peer's host answered a dial to say that nothing listens there."""
    why: str = ""


# From the machine to a link.


@dataclass(frozen=True, slots=True)
class Flush:
    """Exchange everything with the peer, if it answers."""

    round: int


# From a link to the machine.


@dataclass(frozen=True, slots=True)
class LinkStatus:
    peer: MachineId
    up: bool
    flushed: int
    problem: str = ""


@dataclass(frozen=True, slots=True)
class Heard:
    peer: MachineId
    broadcast: Broadcast


@dataclass(frozen=True, slots=True)
class Gone:
    """The peer's process is dead: its connection closed and its port refuses. The machine tells the replicas."""

    peer: MachineId


# From a replica to the machine.


@dataclass(frozen=True, slots=True)
class Announce:
    bot: str
    news: News


@dataclass(frozen=True, slots=True)
class Sync:
    """Exchange everything with the peers that answer. The machine sends this back when that is done."""

    bot: str
    token: int


@dataclass(frozen=True, slots=True)
class Retired:
    bot: str


# From the machine to a replica.


@dataclass(frozen=True, slots=True)
class Reach:
    linked: frozenset[MachineId]
    reachable: frozenset[MachineId]


@dataclass(frozen=True, slots=True)
class Retire:
    """Hand the lease over, and start nothing more."""


# From the host.


@dataclass(frozen=True, slots=True)
class Woke:
    """The machine slept, so all that an actor knows of its peers is stale."""


@dataclass(frozen=True, slots=True)
class Restarted:
    """An actor failed and begins again, having forgotten what it was told."""

    address: str


@dataclass(frozen=True, slots=True)
class Call:
    id: int
    request: Request[Any, Any]


# Jobs, each with a number of its own, and their reports.


@dataclass(frozen=True, slots=True)
class RunRoutine:
    """One run. The witness is told of it once its claim is durable, just before its first job starts."""

    bot: str
    routine_id: str
    routine: Routine
    mode: Mode
    slot: Slot
    late_s: float
    claim: str
    """The name of the claim that is to record the outcome."""


@dataclass(frozen=True, slots=True)
class Complete:
    """One call of this machine's model."""

    bot: str
    number: int
    order: Order


@dataclass(frozen=True, slots=True)
class Abort:
    """Stops a call, which need not report."""

    number: int


@dataclass(frozen=True, slots=True)
class Notify:
    number: int
    run: RunRoutine
    title: str
    text: str


Job: TypeAlias = Complete | Abort | Notify


@dataclass(frozen=True, slots=True)
class Streamed:
    bot: str
    number: int
    text: str
    """All of it so far, so that a later report can replace an unread one."""


@dataclass(frozen=True, slots=True)
class Completed:
    bot: str
    number: int
    reply: Reply


@dataclass(frozen=True, slots=True)
class Notified:
    job: Notify
    error: str | None = None

    @property
    def bot(self) -> str:
        return self.job.run.bot

    @property
    def number(self) -> int:
        return self.job.number


Report: TypeAlias = Streamed | Completed | Notified

# Notes for the witness.


@dataclass(frozen=True, slots=True)
class Holding:
    ballot: Ballot
    holds: bool


@dataclass(frozen=True, slots=True)
class LinkChanged:
    peer: MachineId
    up: bool
    why: str


@dataclass(frozen=True, slots=True)
class FoundCopy:
    """`peer` has found that another process runs this machine too. This one should end."""

    peer: MachineId


@dataclass(frozen=True, slots=True)
class DiskChanged:
    fault: str | None
    """None once it works again."""


@dataclass(frozen=True, slots=True)
class Ran:
    """A run's work is over. This alone is noted before its commit, which may yet fail."""

    run: RunRoutine
    failed: bool


Note: TypeAlias = (
    DiskChanged | Holding | Reach | LinkChanged | Broadcast | FoundCopy | RunRoutine | Ran | Tokens | Failure
)
