"""A bot's memory, and its profile: name, look, persona, space and page."""

from dataclasses import dataclass
from itertools import islice
from typing import Literal

from uberbot.actors.kinds import MEMORY, PROFILE, PROFILE_FIELDS, ROUTINE, ProfileField
from uberbot.actors.replica import Replica
from uberbot.actors.requests import BotRequest, verb
from uberbot.core.errors import BadInput
from uberbot.core.limits import KEY_BYTES_MAX, MATCHES_LISTED, QUERY_WORDS_MAX, checked_name, checked_text
from uberbot.core.stamps import Stamp, machine_of
from uberbot.core.timetext import format_instant
from uberbot.core.words import sought


@dataclass(frozen=True, slots=True)
class Memory:
    key: str
    text: str
    at: str
    machine: str


@dataclass(frozen=True, slots=True)
class Conflict:
    kind: Literal["memory", "profile", "routine"]
    key: str
    shown: str | None
    others: list[str]


@verb("remember")
@dataclass(frozen=True, slots=True)
class Remember(BotRequest[Stamp]):
    key: str
    text: str

    def apply(self, replica: Replica, /) -> Stamp:
        key = checked_name("key", self.key, KEY_BYTES_MAX)
        return replica.ledger.write(MEMORY, replica.bot, key, checked_text("text", self.text))


@verb("forget")
@dataclass(frozen=True, slots=True)
class Forget(BotRequest[Stamp]):
    key: str

    def apply(self, replica: Replica, /) -> Stamp:
        return replica.ledger.write(MEMORY, replica.bot, checked_name("key", self.key, KEY_BYTES_MAX), None)


@dataclass(frozen=True, slots=True)
class SetProfile(BotRequest[Stamp]):
    field: ProfileField
    text: str

    def check(self) -> str:
        return (checked_name if self.field == "name" else checked_text)(self.field, self.text)

    def apply(self, replica: Replica, /) -> Stamp:
        return replica.ledger.write(PROFILE, replica.bot, self.field, self.check())


@verb("get")
@dataclass(frozen=True, slots=True)
class Get(BotRequest[str | None]):
    key: str

    def apply(self, replica: Replica, /) -> str | None:
        return replica.ledger.read(MEMORY, replica.bot, checked_name("key", self.key, KEY_BYTES_MAX))


@verb("recall")
@dataclass(frozen=True, slots=True)
class Recall(BotRequest[list[Memory]]):
    """The best matches first, by default `MATCHES_LISTED` of them. With no query, everything, by key."""

    query: str = ""
    limit: int | None = None

    def apply(self, replica: Replica, /) -> list[Memory]:
        if self.limit is not None and not 0 < self.limit < 1 << 32:
            raise BadInput("the limit must be a count of 1 or more")
        ledger, bot = replica.ledger, replica.bot
        registers = ledger.registers(MEMORY, bot)
        if checked_text("query", self.query).strip():
            registers = ledger.search(bot, sought(self.query)[:QUERY_WORDS_MAX], self.limit or MATCHES_LISTED)
        writers = {machine: replica.roster.name(machine) for machine in replica.roster.members}
        memories = (
            Memory(key, text, format_instant(stamp.wall_ms // 1000), writers.get(machine_of(stamp.origin), ""))
            for key, register in registers
            for stamp, _, text in register.versions[-1:]
            if text is not None
        )
        return list(islice(memories, self.limit))


@verb("conflicts")
@dataclass(frozen=True, slots=True)
class ListConflicts(BotRequest[list[Conflict]]):
    """What machines that were apart wrote differently. The next write to a key settles it."""

    def apply(self, replica: Replica, /) -> list[Conflict]:
        ledger, bot = replica.ledger, replica.bot
        prefix = MEMORY.key(bot)
        found = [
            Conflict("memory", key.removeprefix(prefix), register.shown, register.conflicts)
            for key, register in ledger.store.contested(prefix)
        ]
        for field in PROFILE_FIELDS:
            register = ledger.register(PROFILE, bot, field)
            found.append(Conflict("profile", field, register.shown, register.conflicts))
        for entry in replica.timetable.entries():
            others = filter(None, map(ROUTINE.decode, ledger.register(ROUTINE, bot, entry.id).conflicts))
            found.append(Conflict("routine", entry.routine.name, entry.routine.text, [other.text for other in others]))
        return [conflict for conflict in found if conflict.others]
