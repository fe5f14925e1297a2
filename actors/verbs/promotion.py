"""How a bot becomes the uberbot, and how a machine gives the uberbot up.

Each is one commit. A bot's routines move together with their claims, so no slot runs again in the new scope. A machine
that departs first passes on its lease and its pins, and changes nothing else that the other replicas keep.
"""

from dataclasses import dataclass, replace

from uberbot.actors.kinds import (
    ACTIVE,
    BOT,
    CARRIED,
    CHOSEN,
    CLAIM,
    GRANT,
    LOCAL,
    OPEN,
    REPLICA,
    ROUTINE,
    SHARED,
    WISH,
    ZONE,
    routine_scope,
)
from uberbot.actors.ledger import Ledger
from uberbot.actors.machine import Machine
from uberbot.actors.replica import Replica
from uberbot.actors.reporter import interrupt
from uberbot.actors.requests import BotRequest, MachineRequest
from uberbot.actors.roster import Roster, is_ordinary
from uberbot.actors.timetable import Timetable
from uberbot.actors.verbs.bots import erase, find_ordinary, fresh_id
from uberbot.actors.verbs.uberbot import found
from uberbot.core import pins
from uberbot.core.entries import Open
from uberbot.core.errors import Refused
from uberbot.core.pins import Grant, Wish
from uberbot.core.stamps import MachineId


@dataclass(frozen=True, slots=True)
class Departure:
    uid: str
    name: str
    bot: str | None
    """The id of the ordinary bot that the replica became."""
    unpinned: list[str]
    """The routines that were pinned to this machine."""
    paused: list[str]
    """The ordinary bot's routines that were paused, because the uberbot goes on running them elsewhere."""


def promotable(roster: Roster, name: str) -> str:
    if uid := roster.uberbot:
        raise Refused(f"{roster.bot_name(uid)!r} is already this machine's uberbot; run `uberbot demote` first")
    return find_ordinary(roster, name)


def uberbot_of(roster: Roster) -> str:
    if not roster.uberbot:
        raise Refused("this machine has no uberbot; run `uberbot promote BOT`, or `uberbot join` if one is offered")
    return roster.uberbot


def _interrupt_runs(ledger: Ledger, bot: str) -> None:
    """A run whose replica is going will never report its end."""
    for entry in Timetable(ledger, bot).entries():
        for name, claim in list(entry.records.claims.items()):
            if claim.outcome == "running" and claim.origin == ledger.origin:
                interrupt(ledger, bot, entry, name)


def _copy(ledger: Ledger, me: MachineId, source: str, target: str, *, pause_s: float | None = None) -> None:
    for kind in CARRIED:
        for name, register in list(ledger.registers(kind, source)):
            if (value := kind.read(register)) is not None:
                ledger.write(kind, target, name, value)
    for message in ledger.table(OPEN, source):  # As taken: the copy must not answer what the original may.
        ledger.write(OPEN, target, message, Open(ledger.origin))
    for entry in Timetable(ledger, source).entries():
        voters = (me,) if entry.routine.voters else ()
        ledger.write(ROUTINE, target, entry.id, replace(entry.routine, voters=voters))
        ledger.write(ACTIVE, target, entry.id, replace(entry.active, paused_s=entry.active.paused_s or pause_s))
        pinned = entry.grant.pinned and entry.grant.owner == me
        ledger.write(GRANT, target, entry.id, Grant(1, ledger.stamp(), me, pinned, entry.grant.claimed))
        for name, claim in entry.records.claims.items():
            ledger.write(CLAIM, routine_scope(target, entry.id), name, claim)


@dataclass(frozen=True, slots=True)
class Promote(MachineRequest[str]):
    """Answers with the new uid. A real machine backs the bot up first."""

    name: str

    def apply(self, machine: Machine, /) -> str:
        ledger, bot, uid = machine.cell.ledger, promotable(machine.roster, self.name), fresh_id(machine)
        _interrupt_runs(ledger, bot)
        _copy(ledger, machine.me, bot, uid)
        found(ledger, machine.me, uid, machine.roster.bot_name(bot), ledger.read(ZONE, bot) or "UTC")
        erase(ledger, bot)
        return uid


@dataclass(frozen=True, slots=True)
class Depart(BotRequest[Departure]):
    """With `keep`, the replica stays as an ordinary bot: that is demoting. Without, it is leaving."""

    keep: bool

    def apply(self, replica: Replica, /) -> Departure:
        ledger, roster, me = replica.ledger, replica.roster, replica.me
        uid = uberbot_of(roster)
        if is_ordinary(replica.bot):
            raise Refused("that bot is not the uberbot")
        name, entries = roster.bot_name(uid), replica.timetable.entries()
        _interrupt_runs(ledger, uid)
        bot, paused = None, []
        if self.keep:
            bot, shared = LOCAL + fresh_id(replica), len(replica.replicas) > 1
            paused = [entry.routine.name for entry in entries if shared and entry.active.paused_s is None]
            _copy(ledger, me, uid, bot, pause_s=replica.cell.clock.wall_s() if shared else None)
            ledger.write(BOT, LOCAL, bot, True)
        if replica.holder.chosen == me:
            ledger.write(CHOSEN, uid, "", None)
        replica.holder.retire()
        unpinned = []
        for entry in entries:
            if entry.grant.pinned and entry.grant.owner == me:
                wish = Wish(ledger.stamp(), None)
                ledger.write(WISH, uid, entry.id, wish)
                ledger.write(GRANT, uid, entry.id, pins.next_grant(me, wish, entry.grant, entry.claimed()))
                unpinned.append(entry.routine.name)
        ledger.write(REPLICA, SHARED, me, None)
        # With any other member, one may have joined unheard, and erasing the keys would erase its bot.
        if roster.members.keys() <= {me}:
            erase(ledger, uid)
        return Departure(uid, name, bot, unpinned, paused)
