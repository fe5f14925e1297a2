"""What a machine knows of the whole: its peers, the offer, the home, the bots and their routines."""

from dataclasses import dataclass, replace

from uberbot.actors.machine import Machine
from uberbot.actors.requests import MachineRequest, verb
from uberbot.actors.timetable import Timetable
from uberbot.actors.verbs.bots import Bot, ListBots
from uberbot.actors.verbs.home import Home, home_of
from uberbot.actors.verbs.planning import RoutineRow, row_of
from uberbot.actors.verbs.uberbot import Offer, offers


@dataclass(frozen=True, slots=True)
class MachineRow:
    name: str
    away: bool
    id: str
    address: str
    direct: bool
    """It is this machine, or linked to it with no relay."""
    replica: bool
    problem: str | None
    """Why there is no direct link, if that is known."""


@dataclass(frozen=True, slots=True)
class Uberbot:
    uid: str
    name: str


@dataclass(frozen=True, slots=True)
class Status:
    machine: str
    uberbot: Uberbot | None
    offer: Offer | None
    offers: list[Offer]
    home: Home | None
    machines: list[MachineRow]
    bots: list[Bot]
    routines: list[RoutineRow]


@verb("status")
@dataclass(frozen=True, slots=True)
class ShowStatus(MachineRequest[Status]):
    def apply(self, machine: Machine, /) -> Status:
        ledger, roster, reach = machine.cell.ledger, machine.roster, machine.reach
        uid, now_s = roster.uberbot, machine.cell.clock.wall_s()
        offered = [replace(offer, machine=roster.name(offer.machine)) for offer in offers(machine)]
        machines = [
            MachineRow(
                name,
                away=member not in reach.reachable,
                id=member,
                address=roster.members[member].address,
                direct=member == machine.me or member in reach.linked,
                replica=uid is not None and member in roster.replicas(uid),
                problem=machine.problem(member),
            )
            for member, name in roster.names().items()
        ]
        routines = [
            row_of(ledger, roster, bot, entry, now_s)
            for bot in roster.bots
            for entry in Timetable(ledger, bot).entries()
        ]
        return Status(
            roster.name(machine.me),
            Uberbot(uid, roster.bot_name(uid)) if uid else None,
            offered[0] if offered else None,
            offered,
            home_of(ledger, roster, uid) if uid else None,
            sorted(machines, key=lambda row: row.name),
            ListBots().apply(machine),
            sorted(routines, key=lambda row: (row.state != "running", not row.next, row.next[:1], row.name)),
        )
