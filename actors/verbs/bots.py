"""A machine's ordinary bots, and the profile that every bot has."""

from dataclasses import dataclass
from itertools import chain

from uberbot.actors.kinds import BOT, LOCAL, PROFILE, PROFILE_FIELDS, ZONE
from uberbot.actors.ledger import Ledger
from uberbot.actors.machine import Machine
from uberbot.actors.plane_upkeep import list_bots
from uberbot.actors.replica import Replica
from uberbot.actors.requests import BotRequest, MachineRequest, verb
from uberbot.actors.roster import Roster, is_ordinary
from uberbot.actors.verbs.memory import SetProfile
from uberbot.core.errors import BadInput, Refused
from uberbot.core.limits import BOTS_MAX, checked_name, checked_text
from uberbot.core.registers import Register
from uberbot.core.timetext import parse_zone


@dataclass(frozen=True, slots=True)
class Bot:
    id: str
    name: str
    look: str
    persona: str


@dataclass(frozen=True, slots=True)
class Profile(Bot):
    space: str
    page: str


@dataclass(frozen=True, slots=True)
class Records:
    """Every key of one bot, as a backup keeps them."""

    bot: str
    name: str
    rows: list[tuple[str, Register]]


def fresh_id(actor: Machine | Replica) -> str:
    return f"{actor.cell.host.ports.randomness.getrandbits(64):016x}"


def rows_of(ledger: Ledger, bot: str) -> list[tuple[str, Register]]:
    return list(chain(ledger.store.scan(f"{bot}/"), ledger.store.scan(f"{bot}:")))


def describe(ledger: Ledger, bot: str) -> Bot:
    return Bot(bot, *(ledger.read(PROFILE, bot, field) or "" for field in ("name", "look", "persona")))


def erase(ledger: Ledger, bot: str) -> None:
    ledger.erase(key for key, _ in rows_of(ledger, bot))
    if is_ordinary(bot):
        ledger.write(BOT, LOCAL, bot, None)


def find_ordinary(roster: Roster, name: str) -> str:
    bot = roster.find_bot(name)
    if not is_ordinary(bot):
        raise Refused(f"{name!r} is the uberbot; `uberbot demote` makes it an ordinary bot, `uberbot leave` removes it")
    return bot


@dataclass(frozen=True, slots=True)
class NewBot(MachineRequest[Bot]):
    name: str
    zone: str
    look: str = ""
    persona: str = ""

    def apply(self, machine: Machine, /) -> Bot:
        ledger, zone = machine.cell.ledger, parse_zone(self.zone)
        profile = {
            "name": checked_name("bot name", self.name),
            "look": checked_text("look", self.look),
            "persona": checked_text("persona", self.persona),
        }
        machine.roster.check_bot_name_is_free(self.name)
        if len(machine.roster.ordinary) >= BOTS_MAX:
            raise Refused(f"this machine has {BOTS_MAX} bots, which is the limit; remove one first")
        bot = LOCAL + fresh_id(machine)
        for field, text in profile.items():
            ledger.write(PROFILE, bot, field, text)
        ledger.write(ZONE, bot, "", zone)
        ledger.write(BOT, LOCAL, bot, True)
        return describe(ledger, bot)


@verb("bots")
@dataclass(frozen=True, slots=True)
class ListBots(MachineRequest[list[Bot]]):
    def apply(self, machine: Machine, /) -> list[Bot]:
        return sorted((describe(machine.cell.ledger, bot) for bot in machine.roster.ordinary), key=lambda bot: bot.name)


@verb("profile")
@dataclass(frozen=True, slots=True)
class ShowBot(BotRequest[Profile]):
    def apply(self, replica: Replica, /) -> Profile:
        return Profile(replica.bot, *(replica.ledger.read(PROFILE, replica.bot, name) or "" for name in PROFILE_FIELDS))


@verb("edit_bot")
@dataclass(frozen=True, slots=True)
class EditBot(BotRequest[Profile]):
    """Changes all the fields that are given, or none."""

    name: str | None = None
    look: str | None = None
    persona: str | None = None
    space: str | None = None
    page: str | None = None

    def apply(self, replica: Replica, /) -> Profile:
        edits = [SetProfile(field, text) for field in PROFILE_FIELDS if (text := getattr(self, field)) is not None]
        if not edits:
            raise BadInput(f"nothing to change; give at least one of {', '.join(PROFILE_FIELDS)}")
        for edit in edits:
            edit.check()
        if self.name is not None:
            replica.roster.check_bot_name_is_free(self.name, but_for=replica.bot)
        for edit in edits:
            edit.apply(replica)
        list_bots(replica.ledger, replica.roster)
        return ShowBot().apply(replica)


@dataclass(frozen=True, slots=True)
class ExportBot(MachineRequest[Records]):
    bot: str

    def apply(self, machine: Machine, /) -> Records:
        return Records(self.bot, machine.roster.bot_name(self.bot), rows_of(machine.cell.ledger, self.bot))


@dataclass(frozen=True, slots=True)
class RemoveBot(MachineRequest[None]):
    name: str

    def apply(self, machine: Machine, /) -> None:
        erase(machine.cell.ledger, find_ordinary(machine.roster, self.name))
