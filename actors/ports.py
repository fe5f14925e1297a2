"""All that an actor may ask of the world. A real machine and the simulator each supply their own.

No port blocks on a peer, and none calls back into an actor: what a port has to say arrives as a message.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from uberbot.core.registers import Register
from uberbot.core.stamps import MachineId, Stamp
from uberbot.core.vectors import Vector

if TYPE_CHECKING:
    from uberbot.actors.cell import Cell
    from uberbot.actors.frames import Frame
    from uberbot.actors.ledger import Change
    from uberbot.actors.messages import Call, Job, Note


class Clock(Protocol):
    def wall_s(self) -> float:
        """Seconds since 1970, as this machine believes. It may jump either way."""

    def monotonic_s(self) -> float:
        """Never goes back. After a sleep that it notices, the clock's owner calls `Host.wake` before all else."""

    def alarm(self, at_s: float, cell: Cell) -> None:
        """Calls `cell.ring()` once the monotonic clock reads `at_s`. This replaces the cell's previous alarm."""


class Connection(Protocol):
    """Delivers frames in order, or stalls, or ends. The link hears `Received`, and `Closed` unless it closed first."""

    def send(self, frame: Frame) -> None: ...

    def close(self) -> None: ...


class Network(Protocol):
    def dial(self, peer: MachineId, address: str) -> Connection:
        """The peer's link here gets `Opened` or `Closed`, or nothing at all. Its counterpart gets `Opened`."""


class Store(Protocol):
    """Registers by key, in the order of their last change. Reads see the writes that are not yet committed."""

    @property
    def failures(self) -> tuple[type[Exception], ...]:
        """What it raises when the disk is full or failing."""

    def get(self, key: str) -> Register | None: ...

    def scan(self, prefix: str) -> Iterator[tuple[str, Register]]:
        """In key order."""

    def span(self, low: str, high: str, count: int, *, backwards: bool = False) -> list[tuple[str, Register]]:
        """The first `count` keys strictly between two, in key order or against it. Its cost follows `count`."""

    def contested(self, prefix: str) -> list[tuple[str, Register]]:
        """The keys that have several versions, in key order. Its cost follows their number."""

    def search(self, prefix: str, words: Sequence[str], count: int) -> list[tuple[str, Register]]:
        """The memories under `prefix` whose name or shown text has any of the `core.words`, best first."""

    def put(self, key: str, register: Register) -> None:
        """Moves the key to position `head() + 1`."""

    def head(self) -> int: ...

    def changes(self, after: int) -> Iterator[tuple[int, str, Register]]:
        """The keys at positions beyond `after`, lazily and in order."""

    def covered_until(self, vector: Vector) -> int:
        """A position up to which `vector` covers every register, as high as can be found cheaply."""

    def progress(self) -> tuple[Vector, Stamp]:
        """The vector and the latest stamp, as last committed."""

    def commit(self, advanced: Vector, latest: Stamp) -> None:
        """Makes the puts durable together with these entries of the vector and this stamp, or raises."""

    def rollback(self) -> None: ...


class Randomness(Protocol):
    def random(self) -> float: ...

    def getrandbits(self, k: int, /) -> int: ...


class Jobs(Protocol):
    def start(self, job: Job) -> None:
        """Does something slow outside the actors, and later calls `Host.report` with what came of it."""


class Scheduler(Protocol):
    def ready(self, cell: Cell) -> None:
        """Calls `cell.run()` soon, and never from within another cell's run."""


class Clients(Protocol):
    def answer(self, call: Call, result: object) -> None:
        """`result` is the request's value, or the exception that refuses it."""


class Witness(Protocol):
    """Watches a machine from outside, for a history or a log. It changes nothing."""

    def committed(self, changes: Sequence[Change]) -> None: ...

    def noted(self, note: Note) -> None: ...

    def failed(self, address: str, error: Exception) -> None:
        """An actor raised. When this returns, the actor is started afresh."""


@dataclass(frozen=True, slots=True)
class Ports:
    clock: Clock
    network: Network
    store: Store
    randomness: Randomness
    jobs: Jobs
    scheduler: Scheduler
    clients: Clients
    witness: Witness
