"""A real machine's actors with their real ports, and the one way in for every face: `Station.submit`."""

from __future__ import annotations

import logging
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any, Generic, TypeVar, cast

import trio

from uberbot.actors.cell import Cell
from uberbot.actors.host import Host, Parts, Settings
from uberbot.actors.messages import Call
from uberbot.actors.ports import Ports
from uberbot.actors.requests import Request
from uberbot.actors.roster import Card, Roster
from uberbot.actors.tasks import Tasks
from uberbot.actors.verbs.members import Admit
from uberbot.app.clock import RealClock, WatchfulCell
from uberbot.app.folder import Folder
from uberbot.app.jobs import RealJobs
from uberbot.app.store import SqliteStore
from uberbot.app.web.door import Door
from uberbot.app.witness import LogWitness
from uberbot.core.errors import BadInput, Refused
from uberbot.core.stamps import MachineId
from uberbot.core.timing import Timing
from uberbot.transport.identity import Identity
from uberbot.transport.network import TlsNetwork

R = TypeVar("R")

_log = logging.getLogger(__name__)


class Errand(ABC, Generic[R]):
    """A verb that needs files or the network between its requests. It runs to its end even if its client goes."""

    __slots__ = ()

    @abstractmethod
    async def run(self, station: Station, /) -> R: ...


class Station:
    def __init__(
        self,
        nursery: trio.Nursery,
        folder: Folder,
        identity: Identity,
        store: SqliteStore,
        timing: Timing,
        detours: Mapping[str, str],
    ) -> None:
        """`detours` are addresses to dial in place of the advertised ones, by machine name."""
        self.folder = folder
        self.identity = identity
        self.door: Door | None = None
        """The web page's, if one is served."""
        self.bots_lock = trio.Lock()
        """Held by an errand from its first look at a bot until its folder has followed."""
        self.network = TlsNetwork(nursery, identity, self, lambda peer: detours.get(self.roster.name(peer)))
        self.witness = LogWitness(lambda machine: self.roster.name(machine))
        self._nursery = nursery
        self._ids = count()
        self._replies: dict[int, Callable[[object], None]] = {}
        clock = RealClock(timing.unnoticed_s)
        self.jobs = jobs = RealJobs(nursery, folder, lambda report: self.host.report(report))
        ports = Ports(clock, self.network, store, random.SystemRandom(), jobs, Tasks(nursery), self, self.witness)
        self.host: Host = Host(identity.id, ports, Settings(timing, parts=Parts(cell=WatchfulCell)))
        self.roster: Roster = Roster(self.host.ledger, identity.id)
        """For reading. Batches never yield, so outside one it shows only what is committed."""
        nursery.start_soon(clock.run)

    def submit(self, verb: Request[Any, Any] | Errand[Any], reply: Callable[[object], None]) -> None:
        """`reply` gets the result or the exception, once. It may be called within a batch, so it must not block."""
        if isinstance(verb, Errand):
            self._nursery.start_soon(self._run, verb, reply)
        else:
            call = Call(next(self._ids), verb)
            self._replies[call.id] = reply
            self.host.call(call)

    async def ask(self, verb: Request[Any, R] | Errand[R]) -> R:
        replies, reply = trio.open_memory_channel[object](1)
        self.submit(verb, replies.send_nowait)
        if isinstance(result := await reply.receive(), Exception):
            raise result
        return cast(R, result)

    async def _run(self, errand: Errand[Any], reply: Callable[[object], None]) -> None:
        try:
            result = await errand.run(self)
        except (BadInput, Refused) as refusal:
            result = refusal
        except Exception as error:
            _log.exception("%s failed", type(errand).__name__)
            result = Refused(f"this machine failed part-way: {error}; see `uberbot status` and the machine's log")
        reply(result)

    # The `Clients` port.

    def answer(self, call: Call, result: object) -> None:
        self._replies.pop(call.id)(result)

    # The network's `Door`.

    def link(self, peer: MachineId) -> Cell | None:
        return None if peer in self.roster.revoked else self.host.link(peer)

    def certificates(self) -> tuple[str, ...]:
        return tuple(member.certificate for member in self.roster.members.values())

    async def admit(self, digest: str, card: Card) -> Card:
        return await self.ask(Admit(digest, card))
