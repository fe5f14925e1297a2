"""Routines in people's terms: schedules as they are typed, machines by name, and instants as text."""

from dataclasses import dataclass
from itertools import islice
from math import ceil

from uberbot.actors.kinds import ZONE
from uberbot.actors.ledger import Ledger
from uberbot.actors.replica import Replica
from uberbot.actors.requests import BotRequest, verb
from uberbot.actors.roster import Roster
from uberbot.actors.timetable import Entry, Timetable
from uberbot.actors.verbs.routines import AddRoutine, PinRoutine, runs
from uberbot.core.accounts import State
from uberbot.core.errors import BadInput
from uberbot.core.limits import RUNS_LISTED_MAX
from uberbot.core.plane_rows import RoutineRow
from uberbot.core.schedules import Cron, Every, Once, Schedule
from uberbot.core.timetext import format_instant, parse_duration, parse_zone
from uberbot.core.when import parse_when

_NEXT_SHOWN = 3


@dataclass(frozen=True, slots=True)
class RunRow:
    slot: str
    machine: str | None
    state: State
    late: bool
    duplicate: bool


def row_of(ledger: Ledger, roster: Roster, bot: str, entry: Entry, now_s: float) -> RoutineRow:
    routine, paused = entry.routine, entry.active.paused_s is not None
    zone = routine.zone or ledger.read(ZONE, bot) or "UTC"
    timetable, replicas = Timetable(ledger, bot), roster.replicas(bot)
    running = any(
        claim.outcome == "running" and not timetable.is_over(claim.origin, replicas)
        for claim in entry.records.claims.values()
    )
    done = isinstance(routine.schedule, Once) and (
        any(entry.claimed()) or routine.is_too_late(routine.schedule.at_s, now_s)
    )
    slots = [] if paused or done else islice(routine.schedule.forwards(now_s, zone), _NEXT_SHOWN)
    return RoutineRow(
        entry.id,
        routine.name,
        roster.bot_name(bot),
        str(routine.schedule),
        zone,
        routine.action,
        routine.text,
        entry.mode,
        roster.name(entry.grant.owner) if entry.grant.pinned else None,
        (roster.name(entry.pending.to) if entry.pending.to else "none") if entry.pending else None,
        "running" if running else "done" if done else "paused" if paused else "waiting",
        [format_instant(slot.at_s) for slot in slots],
        sum(claim.successes for claim in entry.records.claims.values()),
        sum(claim.failures for claim in entry.records.claims.values()),
    )


def _row(replica: Replica, entry: Entry) -> RoutineRow:
    return row_of(replica.ledger, replica.roster, replica.bot, entry, replica.cell.clock.wall_s())


@verb("add_routine")
@dataclass(frozen=True, slots=True)
class PlanRoutine(BotRequest[RoutineRow]):
    name: str
    cron: str | None = None
    every: str | None = None
    at: str | None = None
    prompt: str | None = None
    remind: str | None = None
    zone: str | None = None
    pin: str | None = None
    never_twice: bool = False
    too_late: str | None = None

    def apply(self, replica: Replica, /) -> RoutineRow:
        if (self.prompt is None) == (self.remind is None):
            raise BadInput("say what the routine does with exactly one of --prompt and --remind")
        zone = None if self.zone is None else parse_zone(self.zone)
        routine_id = AddRoutine(
            self.name,
            self._schedule(replica.cell.clock.wall_s(), zone or replica.zone),
            "remind" if self.prompt is None else "prompt",
            self.prompt or self.remind or "",
            zone,
            None if self.pin is None else replica.roster.find_machine(self.pin),
            self.never_twice,
            None if self.too_late is None else parse_duration(self.too_late),
        ).apply(replica)
        return _row(replica, replica.timetable.find(routine_id))

    def _schedule(self, now_s: float, zone: str) -> Schedule:
        match self.cron, self.every, self.at:
            case str(cron), None, None:
                return Cron.parse(cron)
            case None, str(every), None:
                return Every.starting(parse_duration(every), now_s)
            case None, None, str(at):
                return Once(ceil(parse_when(at, now_s, zone)))
        raise BadInput("say when the routine runs with exactly one of --cron, --every and --at")


@verb("pin_routine")
@dataclass(frozen=True, slots=True)
class MovePin(BotRequest[RoutineRow]):
    """`to` is a machine's name, "here" or "none"."""

    name: str
    to: str
    force: bool = False

    def apply(self, replica: Replica, /) -> RoutineRow:
        to = None if self.to in ("none", "") else replica.roster.find_machine(self.to)
        PinRoutine(self.name, to, self.force).apply(replica)
        return _row(replica, replica.timetable.find(self.name))


@verb("routines")
@dataclass(frozen=True, slots=True)
class ListRoutines(BotRequest[list[RoutineRow]]):
    def apply(self, replica: Replica, /) -> list[RoutineRow]:
        return sorted((_row(replica, entry) for entry in replica.timetable.entries()), key=lambda row: row.name)


@verb("runs")
@dataclass(frozen=True, slots=True)
class ListRuns(BotRequest[list[RunRow]]):
    name: str
    count: int = RUNS_LISTED_MAX

    def apply(self, replica: Replica, /) -> list[RunRow]:
        if not 1 <= self.count <= RUNS_LISTED_MAX:
            raise BadInput(f"the count must be from 1 to {RUNS_LISTED_MAX:,}")
        return [
            RunRow(
                format_instant(run.slot.at_s),
                run.machine and replica.roster.name(run.machine),
                run.state,
                run.late,
                run.duplicate,
            )
            for run in runs(replica, replica.timetable.find(self.name), self.count)
        ]
