"""One process of one machine: its actors, their shared ledger, and the door through which the ports reach them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVarTuple

from uberbot.actors.addresses import MACHINE, link_address, replica_address
from uberbot.actors.ailment import Ailment
from uberbot.actors.cell import Actor, Cell
from uberbot.actors.dialer import Dialer
from uberbot.actors.exchange import Exchange
from uberbot.actors.holder import Holder
from uberbot.actors.ledger import Ledger
from uberbot.actors.link import Link
from uberbot.actors.machine import Machine
from uberbot.actors.messages import Call, DiskChanged, Opened, Report, Restarted, Woke
from uberbot.actors.plane_upkeep import Upkeep
from uberbot.actors.ports import Ports
from uberbot.actors.replica import Replica
from uberbot.actors.requests import BotRequest
from uberbot.actors.runner import Runner
from uberbot.actors.turns import Turns
from uberbot.core.errors import Refused
from uberbot.core.limits import PAGE_KEYS_MAX
from uberbot.core.stamps import MachineId, Origin, origin_of
from uberbot.core.timing import Timing

Args = TypeVarTuple("Args")


@dataclass(frozen=True, slots=True)
class Parts:
    """The classes that a machine is built from. The simulator substitutes faulty ones to test its checks."""

    cell: type[Cell] = Cell
    ledger: type[Ledger] = Ledger
    machine: type[Machine] = Machine
    upkeep: type[Upkeep] = Upkeep
    link: type[Link] = Link
    dialer: type[Dialer] = Dialer
    exchange: type[Exchange] = Exchange
    replica: type[Replica] = Replica
    holder: type[Holder] = Holder
    runner: type[Runner] = Runner
    turns: type[Turns] = Turns


@dataclass(frozen=True, slots=True)
class Settings:
    timing: Timing = field(default_factory=Timing)
    page_keys_max: int = PAGE_KEYS_MAX
    parts: Parts = field(default_factory=Parts)


class Host:
    def __init__(self, me: MachineId, ports: Ports, settings: Settings) -> None:
        self.me = me
        self.ports = ports
        self.settings = settings
        self.timing = settings.timing
        self.parts = settings.parts
        self.ledger = self.parts.ledger(ports.store, ports.clock, self._new_origin())
        self.ailment: Ailment | None = None
        self.cells: dict[str, Cell] = {}
        self._held: list[tuple[Callable[..., object], tuple[Any, ...]]] = []
        self._announced = (self.ledger.generation, self.ledger.revision)
        self._number = 0
        self.machine = self.parts.machine.of(self.spawn(MACHINE, self.parts.machine, me))

    # For the ports.

    def link(self, peer: MachineId) -> Cell | None:
        """Where a connection's events go. None if `peer` is no member."""
        return self.cells.get(link_address(peer))

    def call(self, call: Call) -> None:
        """Has a request answered, once, through the `Clients` port."""
        try:
            request = call.request
            address = replica_address(self.machine.find(request.bot)) if isinstance(request, BotRequest) else MACHINE
            if address not in self.cells or not self.cells[address].offer(call):
                raise Refused("this machine is too busy to take the request; try again in a moment")
        except Refused as refusal:
            self.ports.clients.answer(call, refusal)

    def report(self, report: Report) -> None:
        """While the disk is failing no outcome can be stored, so the work counts as interrupted."""
        if not self.ailment and (cell := self.cells.get(replica_address(report.bot))):
            cell.update((type(report).__name__, report.number), report)

    def wake(self) -> None:
        """What has waited in a mailbox through the sleep must not be acted on under the lease of before."""
        for cell in self.cells.values():
            cell.update_first(Woke, Woke())

    def halt(self) -> None:
        for address in list(self.cells):
            self.dismiss(address)

    # For the machine actor.

    def next_number(self) -> int:
        """Rises for the life of the process, even if the actor that asks is restarted."""
        self._number += 1
        return self._number

    def spawn(self, address: str, build: Callable[[Cell, str], Actor], subject: str) -> Cell:
        cell = self.cells[address] = self.parts.cell(self, address, build, subject)
        cell.nudge()
        return cell

    def dismiss(self, address: str) -> None:
        cell = self.cells.pop(address)
        cell.alive = False
        cell.nudge()
        for message in cell.queue:
            if isinstance(message, Call):
                self.ports.clients.answer(message, Refused("the bot stopped on this machine before it could answer"))
            elif isinstance(message, Opened):
                message.connection.close()

    # For the cells.

    def after_commit(self, effect: Callable[[*Args], object], *args: *Args) -> None:
        if self.ledger.dirty:
            self._held.append((effect, args))
        else:
            effect(*args)

    def commit(self, writer: Cell) -> None:
        ledger = self.ledger
        self.ports.witness.committed(ledger.commit())
        generation, revision = self._announced
        self._announced = (ledger.generation, ledger.revision)
        # Links are woken before any job starts, so a claim is on its way before its run begins.
        for cell in self.cells.values():
            if isinstance(cell.actor, Link):
                if ledger.generation != generation and cell is not writer and cell.actor.up:
                    cell.nudge()
            elif ledger.revision != revision:
                cell.nudge()
        held, self._held = self._held, []
        for effect, args in held:
            effect(*args)

    def recover(self, cell: Cell, message: object, error: Exception) -> None:
        """Discards the failed batch, refuses its requests, and starts that one actor afresh."""
        sickened = not self.ailment and isinstance(error, self.ports.store.failures)
        if sickened:
            self.ailment = Ailment(error)
        elif not self.ailment:
            self.ports.witness.failed(cell.address, error)
        self.ledger.rollback()
        refusal = (
            self.ailment.refusal()
            if self.ailment
            else Refused(f"nothing was changed, because this machine failed: {error}")
        )
        held, self._held = self._held, []
        for call in [*(args[0] for _, args in held if args), message]:
            if isinstance(call, Call):
                self.ports.clients.answer(call, refusal)
        if sickened:
            self._withdraw(str(error))
        else:
            self._restart(cell)

    def heal(self) -> None:
        self.ailment = None
        self.halt()
        self.ledger.origin = self._new_origin()
        self.ports.witness.noted(DiskChanged(None))
        self.machine = self.parts.machine.of(self.spawn(MACHINE, self.parts.machine, self.me))

    def _new_origin(self) -> Origin:
        return origin_of(self.me, self.ports.randomness.getrandbits(48))

    def _withdraw(self, fault: str) -> None:
        """The reports that wait in a mailbox go the way of those that come later."""
        self.ports.witness.noted(DiskChanged(fault))
        for cell in list(self.cells.values()):
            cell.topics = {topic: news for topic, news in cell.topics.items() if not isinstance(news, Report)}
            self._restart(cell)
            if isinstance(cell.actor, Link):
                self.dismiss(cell.address)

    def _restart(self, cell: Cell) -> None:
        if isinstance(cell.actor, Link):
            cell.actor.hang_up()
        cell.rebuild()
        if cell.address == MACHINE:
            waiting, self.machine = self.machine.rounds.calls, self.parts.machine.of(cell)
            for call in waiting:
                self.call(call)
        for other in self.cells.values():
            if other is not cell:
                other.update(cell.address, Restarted(cell.address))
        # Not at once: an actor that fails whenever it settles must not spin.
        cell.alarm_s = cell.clock.monotonic_s() + self.timing.deadline_s / 3
        cell.clock.alarm(cell.alarm_s, cell)
