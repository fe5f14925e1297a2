"""The shape of a deployment, for the simulator. No memory, prompt, reminder text, address or key is part of it."""

from dataclasses import dataclass

from uberbot.actors.kinds import LINKS, SHARED, ZONE
from uberbot.actors.machine import Machine
from uberbot.actors.requests import MachineRequest, verb
from uberbot.actors.timetable import Timetable
from uberbot.actors.verbs.home import home_of
from uberbot.core.schedules import Schedule


@dataclass(frozen=True, slots=True)
class RoutineShape:
    name: str
    schedule: Schedule
    zone: str | None
    pin: str | None
    never_twice: bool
    too_late_s: float | None
    paused: bool


@dataclass(frozen=True, slots=True)
class Deployment:
    """As one machine knows it. Machines go by their names."""

    machine: str
    now_s: float
    grace_s: float
    zone: str
    machines: list[str]
    links: list[tuple[str, str]]
    """Those that either end last said were up, so a machine that is away keeps the links that it had."""
    replicas: list[str]
    holder: str | None
    chosen: str | None
    routines: list[RoutineShape]


@verb("deployment")
@dataclass(frozen=True, slots=True)
class ShowDeployment(MachineRequest[Deployment]):
    def apply(self, machine: Machine, /) -> Deployment:
        ledger, roster = machine.cell.ledger, machine.roster
        names, keepers = roster.names(), roster.keepers()
        # A machine that has not joined the uberbot still stores all of its keys.
        uid = roster.uberbot or min(keepers.values(), default=None)
        home = home_of(ledger, roster, uid) if uid else None
        linked = {**ledger.table(LINKS, SHARED), machine.me: tuple(machine.reach.linked)}
        links = {(names[a], names[b]) for a in names for b in linked.get(a, ()) if b in names}
        routines = [
            RoutineShape(
                entry.routine.name,
                entry.routine.schedule,
                entry.routine.zone,
                roster.name(entry.grant.owner) if entry.grant.pinned else None,
                bool(entry.routine.voters),
                entry.routine.too_late_s,
                entry.active.paused_s is not None,
            )
            for entry in (Timetable(ledger, uid).entries() if uid else ())
        ]
        return Deployment(
            names[machine.me],
            machine.cell.clock.wall_s(),
            machine.cell.host.timing.grace_s,
            (uid and ledger.read(ZONE, uid)) or "UTC",
            sorted(names.values()),
            sorted({(min(link), max(link)) for link in links}),
            sorted(name for member, name in names.items() if uid and keepers.get(member) == uid),
            home.holder if home else None,
            home.chosen if home else None,
            routines,
        )
