"""A round is one whole exchange with every peer that answers. This is who waits for one, on the machine actor's behalf.

A replica waits before it acts on its lease, a client to know that the peers have its writes, and a stop until the
lease is handed over.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING

from uberbot.actors.addresses import link_address, replica_address
from uberbot.actors.messages import Call, Flush, Retire, Sync
from uberbot.actors.requests import Request, verb
from uberbot.core.timing import STOP_S

if TYPE_CHECKING:
    from uberbot.actors.machine import Machine


@dataclass(frozen=True, slots=True)
class Stop(Request["Machine", None]):
    """Answered once the lease is handed over and the peers have all that was written. The process may then end."""

    def serve(self, machine: Machine, call: Call, /) -> None:
        machine.rounds.stop(call)


@verb("sync")
@dataclass(frozen=True, slots=True)
class CatchUp(Request["Machine", None]):
    """Answered once everything has been exchanged with the peers that answer."""

    def serve(self, machine: Machine, call: Call, /) -> None:
        machine.rounds.wait(call)


class Rounds:
    def __init__(self, machine: Machine) -> None:
        self.latest = 0
        self._machine = machine
        self._cell = machine.cell
        self._waiting: dict[str | int, tuple[int, Sync | Call]] = {}
        """By bot or by call, each with the round that it needs."""
        self._stops: list[Call] = []
        self._unretired: set[str] = set()
        self._stop_s = inf

    @property
    def calls(self) -> list[Call]:
        """Those that have yet to be answered."""
        return [*(waiter for _, waiter in self._waiting.values() if isinstance(waiter, Call)), *self._stops]

    def begin(self) -> int:
        self.latest = self._cell.host.next_number()
        for peer in self._machine.links:
            self._cell.tell(link_address(peer), Flush(self.latest), Flush)
        return self.latest

    def wait(self, waiter: Sync | Call) -> None:
        if isinstance(waiter, Call) and self._cell.host.ailment:  # With no links there is nobody to wait for.
            self._cell.answer(waiter, None)
        else:
            self._waiting[waiter.id if isinstance(waiter, Call) else waiter.bot] = self.begin(), waiter

    def stop(self, call: Call) -> None:
        if self._cell.host.ailment:
            self.wait(call)
            return
        self._stops.append(call)
        patience_s = min(STOP_S, self._cell.host.timing.deadline_s)
        self._stop_s = min(self._stop_s, self._cell.clock.monotonic_s() + patience_s)
        self._unretired = set(self._machine.bots)
        self._machine.tell_replicas(Retire(), Retire)
        self.begin()

    def retired(self, bot: str) -> None:
        self._unretired.discard(bot)
        self.begin()

    def settle(self) -> float:
        if self._waiting:
            flushed = min((link.flushed for link in self._machine.links.values()), default=self.latest)
            for name in [name for name, (needed, _) in self._waiting.items() if flushed >= needed]:
                self._release(self._waiting.pop(name)[1])
        if self._stops:
            sent_all = all(link.flushed >= self.latest for link in self._machine.links.values() if link.up)
            if (sent_all and not self._unretired) or self._cell.clock.monotonic_s() >= self._stop_s:
                stops, self._stops, self._stop_s = self._stops, [], inf
                for call in stops:
                    self._release(call)
        return self._stop_s

    def _release(self, waiter: Sync | Call) -> None:
        if isinstance(waiter, Call):
            self._cell.answer(waiter, None)
        else:
            self._cell.tell(replica_address(waiter.bot), waiter, Sync)
