"""The lease, compaction and slot rules of the specification that uberbot grew out of, as they were written.

They run in the same actors as ours. `docs/original-rules.md` shows where each breaks.
"""

from collections.abc import Iterable
from math import inf

from uberbot.actors.exchange import Exchange
from uberbot.actors.frames import Beat, Broadcast
from uberbot.actors.holder import Holder
from uberbot.actors.host import Parts
from uberbot.actors.ledger import Missing
from uberbot.actors.messages import Sync
from uberbot.actors.timetable import Entry
from uberbot.core.lease import Reason
from uberbot.core.pins import Grant, Wish
from uberbot.core.registers import Register
from uberbot.core.stamps import MachineId
from uberbot.core.vectors import Vector, ahead
from uberbot.sim.bugs.planted import BeatsNotRelayed, CounterReused, HighWaterMark

_OPERATIONS_MAX = 64


class OperationLog(CounterReused):
    """Each machine numbers its operations for good, and an exchange carries the next few of each origin, in order.
    One that has been replaced travels as a no-op: it advances the vector and brings no key."""

    def missing(self, cursor: int, theirs: Vector, keys_max: int) -> Missing:
        batch = min(keys_max, _OPERATIONS_MAX)
        until = {origin: min(n, theirs.get(origin, 0) + batch) for origin, n in ahead(self.vector, theirs).items()}
        rows = tuple(
            (key, register)
            for _, key, register in (self.store.changes(0) if until else ())
            if any(theirs.get(stamp.origin, 0) < n <= until.get(stamp.origin, 0) for stamp, n, _ in register.versions)
        )
        return Missing(rows, until, cursor, 0)

    def absorb(self, rows: Iterable[tuple[str, Register]], vector: Vector | None) -> None:
        """An operation is taken only as its origin's next, so one that came first as a no-op is never filled in."""
        super().absorb([(key, register) for key, register in rows if not register.covered_by(self.vector)], vector)


class Rounds(Exchange):
    """More rounds follow while the peer still lacks operations."""

    def acknowledged(self) -> None:
        super().acknowledged()
        self._generation = -1


class FirstReachable(Holder):
    """After the grace, the first of the machines that a replica can reach takes over, with or without a replica.
    There is no stagger, no sync before acting, no hand-over, no fast takeover and no chosen home."""

    def sync(self) -> None:
        super().sync()
        self._cell.tell(self._cell.address, Sync(self._replica.bot, self._token), Sync)  # Answered unasked, at once.

    def hear(self, broadcast: Broadcast) -> None:
        if isinstance(broadcast.news, Beat):
            super().hear(broadcast)
        self._homesick = False

    def gone(self, peer: MachineId) -> None:
        pass

    def retire(self) -> None:
        self.awake = False
        super().retire()

    def _claim_time(self) -> tuple[float, Reason]:
        first = min({self._me} | (self._replica.reach.linked - {self.ballot.holder if self.ballot else ""}))
        return self._heard_s + self._timing.grace_s if first == self._me else inf, "silence"


class PinAsField(HighWaterMark):
    """Only the highest slot run is kept, and a pin is a field that each machine obeys as soon as it sees it."""

    def _move_pin(self, entry: Entry, wish: Wish) -> None:
        entry.grant = Grant(entry.grant.number, wish.stamp, wish.to or "", wish.to is not None)


ORIGINAL = Parts(
    ledger=OperationLog, exchange=Rounds, machine=BeatsNotRelayed, holder=FirstReachable, runner=PinAsField
)
