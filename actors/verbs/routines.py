"""Making, changing and reading routines."""

from dataclasses import dataclass, replace

from uberbot.actors.kinds import ACTIVE, DELETED, GRANT, ROUTINE, WISH
from uberbot.actors.ledger import Ledger
from uberbot.actors.replica import Replica
from uberbot.actors.requests import BotRequest, verb
from uberbot.actors.timetable import Entry
from uberbot.core import accounts, pins, votes
from uberbot.core.accounts import Run, State
from uberbot.core.errors import BadInput, Refused
from uberbot.core.limits import ROUTINES_MAX, RUNS_LISTED_MAX, checked_name, checked_text
from uberbot.core.pins import Grant, Wish
from uberbot.core.routines import Action, Active, Routine, checked_too_late
from uberbot.core.schedules import Once, Schedule
from uberbot.core.stamps import MachineId, Origin, machine_of
from uberbot.core.timetext import format_instant, parse_zone


def create(ledger: Ledger, bot: str, routine: Routine, pin: MachineId | None, now_s: float) -> str:
    """Writes a routine's first keys, and returns its id. One that is born pinned needs nobody's consent."""
    stamp = ledger.stamp()
    routine_id = f"{stamp.wall_ms:x}-{stamp.tick:x}-{stamp.origin[-6:]}"
    ledger.write(ROUTINE, bot, routine_id, routine)
    ledger.write(ACTIVE, bot, routine_id, Active(now_s))
    ledger.write(GRANT, bot, routine_id, Grant(1, stamp, pin or machine_of(stamp.origin), pin is not None))
    return routine_id


def _check_pin(replica: Replica, to: MachineId | None, *, never_twice: bool) -> None:
    if to is not None and never_twice:
        raise BadInput("a never-twice routine cannot be pinned; a pin already runs each slot at most once")
    if to is not None and to not in replica.replicas:
        raise Refused("that machine has no replica of the bot; join the bot there first")


@dataclass(frozen=True, slots=True)
class AddRoutine(BotRequest[str]):
    name: str
    schedule: Schedule
    action: Action
    text: str
    zone: str | None = None
    pin: MachineId | None = None
    never_twice: bool = False
    too_late_s: float | None = None

    def apply(self, replica: Replica, /) -> str:
        now_s, entries = replica.cell.clock.wall_s(), replica.timetable.entries()
        if len(entries) >= ROUTINES_MAX:
            raise Refused(f"the bot has {ROUTINES_MAX} routines, which is the limit; remove one first")
        if any(entry.routine.name == self.name for entry in entries):
            raise Refused(f"there is already a routine named {self.name!r}; remove it or choose another name")
        if isinstance(self.schedule, Once) and self.schedule.at_s <= now_s:
            raise BadInput(f"{format_instant(self.schedule.at_s)} has passed; choose a time in the future")
        _check_pin(replica, self.pin, never_twice=self.never_twice)
        routine = Routine(
            checked_name("routine name", self.name),
            self.schedule,
            self.action,
            checked_text("routine text", self.text),
            self.zone and parse_zone(self.zone),
            tuple(sorted(replica.replicas)) if self.never_twice else (),
            checked_too_late(self.too_late_s),
        )
        return create(replica.ledger, replica.bot, routine, self.pin, now_s)


@verb("reword_routine")
@dataclass(frozen=True, slots=True)
class RewordRoutine(BotRequest[None]):
    name: str
    text: str

    def apply(self, replica: Replica, /) -> None:
        entry = replica.timetable.find(self.name)
        routine = replace(entry.routine, text=checked_text("routine text", self.text))
        replica.ledger.write(ROUTINE, replica.bot, entry.id, routine)


@verb("pause_routine")
@dataclass(frozen=True, slots=True)
class PauseRoutine(BotRequest[None]):
    name: str

    def apply(self, replica: Replica, /) -> None:
        entry = replica.timetable.find(self.name)
        paused_s = entry.active.paused_s or replica.cell.clock.wall_s()
        replica.ledger.write(ACTIVE, replica.bot, entry.id, replace(entry.active, paused_s=paused_s))


@verb("resume_routine")
@dataclass(frozen=True, slots=True)
class ResumeRoutine(BotRequest[None]):
    name: str

    def apply(self, replica: Replica, /) -> None:
        entry = replica.timetable.find(self.name)
        active = entry.active if entry.active.paused_s is None else Active(replica.cell.clock.wall_s())
        replica.ledger.write(ACTIVE, replica.bot, entry.id, active)


@verb("remove_routine")
@dataclass(frozen=True, slots=True)
class RemoveRoutine(BotRequest[None]):
    name: str

    def apply(self, replica: Replica, /) -> None:
        entry = replica.timetable.find(self.name)
        replica.ledger.write(DELETED, replica.bot, entry.id, True)
        replica.ledger.write(ROUTINE, replica.bot, entry.id, None)


@dataclass(frozen=True, slots=True)
class PinRoutine(BotRequest[None]):
    """`to` None unpins. `force` does not wait for the machines that may still be running it."""

    name: str
    to: MachineId | None
    force: bool = False

    def apply(self, replica: Replica, /) -> None:
        entry, ledger = replica.timetable.find(self.name), replica.ledger
        _check_pin(replica, self.to, never_twice=bool(entry.routine.voters))
        wish = Wish(ledger.stamp(), self.to)
        ledger.write(WISH, replica.bot, entry.id, wish)
        if self.force:
            ledger.write(GRANT, replica.bot, entry.id, pins.next_grant(replica.me, wish, entry.grant, entry.claimed()))


def runs(replica: Replica, entry: Entry, count: int = RUNS_LISTED_MAX) -> list[Run]:
    """What became of a routine's latest slots, as this machine knows it."""
    zone, now_s = entry.routine.zone or replica.zone, replica.cell.clock.wall_s()

    def unfinished(origin: Origin) -> State:
        if replica.timetable.is_over(origin, replica.replicas):
            return "interrupted"
        return "running" if machine_of(origin) in replica.reach.reachable else "away"

    def refused(slot_id: int) -> bool:
        if entry.routine.is_too_late(entry.routine.schedule.instant_s(slot_id, zone), now_s):
            return True
        cast = votes.tally(entry.routine, entry.records.votes.values(), slot_id)
        return bool(cast) and votes.deadlocked(entry.routine, cast)

    return accounts.runs(
        entry.routine.schedule,
        entry.active,
        entry.records.claims.values(),
        zone,
        now_s,
        unfinished=unfinished,
        refused=refused,
        count=count,
    )
