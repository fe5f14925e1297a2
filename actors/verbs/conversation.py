"""Talking to a bot, from any machine. None of these waits: `app/following.py` does the waiting."""

from dataclasses import dataclass
from itertools import islice
from zlib import crc32

from uberbot.actors.kinds import ENTRY, MODEL, SHARED
from uberbot.actors.machine import Machine
from uberbot.actors.replica import Replica
from uberbot.actors.requests import BotRequest, MachineRequest, verb
from uberbot.core.entries import Entry, Role, written_s
from uberbot.core.errors import BadInput, Refused
from uberbot.core.limits import LISTED_MAX, MESSAGE_BYTES_MAX, OPEN_MESSAGES_MAX, checked_count, checked_text
from uberbot.core.stamps import machine_of
from uberbot.core.timetext import format_duration, format_instant


@dataclass(frozen=True, slots=True)
class EntryRow:
    id: str
    """Entries are in the order of their ids."""
    role: Role
    text: str
    machine: str
    at: str
    about: str | None
    """The id of the message or routine entry whose turn it belongs to."""


@dataclass(frozen=True, slots=True)
class Pending:
    """A message whose turn has not ended."""

    id: str
    machine: str | None
    """Where it is being answered, once it is."""
    draft: str
    """The answer so far. It grows, and goes back if the model has to start again."""
    why: str | None
    """What it is waiting for, unless that is just the model."""


@dataclass(frozen=True, slots=True)
class Feed:
    cursor: str
    """Differs from the one given if anything is new. It means nothing on another machine."""
    entries: list[EntryRow]
    pending: list[Pending]


@dataclass(frozen=True, slots=True)
class Said:
    id: str
    cursor: str
    """A feed from here has all that follows the message."""


def _rows(replica: Replica, entries: list[tuple[str, Entry]]) -> list[EntryRow]:
    names = {machine: replica.roster.name(machine) for machine in {entry.machine for _, entry in entries}}
    return [
        EntryRow(name, e.role, e.text, names[e.machine], format_instant(written_s(name)), e.about or None)
        for name, e in entries
    ]


@verb("say")
@dataclass(frozen=True, slots=True)
class Say(BotRequest[Said]):
    """Answered once the message is on this machine's disk."""

    text: str

    def apply(self, replica: Replica, /) -> Said:
        if not checked_text("message", self.text, MESSAGE_BYTES_MAX).strip():
            raise BadInput("the message is empty; give some text")
        if len(replica.conversation.open) >= OPEN_MESSAGES_MAX:
            raise Refused(f"{OPEN_MESSAGES_MAX} messages are waiting, which is the limit; wait, or `uberbot cancel`")
        return Said(replica.conversation.say(self.text), str(replica.ledger.store.head()))


@verb("cancel")
@dataclass(frozen=True, slots=True)
class Cancel(BotRequest[list[str]]):
    """Ends one message's turn, or else every open one. Answers with the ids of those that had not ended."""

    id: str | None = None

    def apply(self, replica: Replica, /) -> list[str]:
        conversation = replica.conversation
        messages = [m for m in sorted(conversation.open) if self.id in (None, m) and not conversation.has_ended(m)]
        for message in messages:
            replica.turns.cut_short(message, "cancelled", "You cancelled this turn.")
        return messages


@verb("transcript")
@dataclass(frozen=True, slots=True)
class Transcript(BotRequest[list[EntryRow]]):
    """The latest entries, or those `before` an id, oldest first."""

    count: int = 100
    before: str | None = None

    def apply(self, replica: Replica, /) -> list[EntryRow]:
        entries = islice(replica.conversation.before(checked_text("id", self.before or "")), checked_count(self.count))
        return _rows(replica, list(entries)[::-1])


@verb("feed")
@dataclass(frozen=True, slots=True)
class ReadFeed(BotRequest[Feed]):
    """The entries that have reached this machine since `cursor`, as they came; with none, the latest `count`."""

    cursor: str | None = None
    count: int = 100

    def apply(self, replica: Replica, /) -> Feed:
        if self.cursor is None:
            position, entries = replica.ledger.store.head(), Transcript(self.count).apply(replica)
        else:
            position, entries = _arrivals(replica, self.cursor)
        pending = [_pending(replica, message) for message in sorted(replica.conversation.open)]
        return Feed(f"{position}:{crc32(repr(pending).encode()):x}", entries, pending)


def _arrivals(replica: Replica, cursor: str) -> tuple[int, list[EntryRow]]:
    """The position moves only for an entry or a long stretch with none, so that other writes wake no follower."""
    digits = cursor.partition(":")[0]
    if not (digits.isascii() and digits.isdigit() and len(digits) < 19):
        raise BadInput(f"{cursor!r} is not a cursor; give the last feed's, or none")
    prefix, store, entries = ENTRY.key(replica.bot), replica.ledger.store, []
    position = min(int(digits), store.head())
    for count, (at, key, register) in enumerate(islice(store.changes(position), LISTED_MAX), 1):
        if key.startswith(prefix) and (entry := ENTRY.read(register)):
            entries.append((key.removeprefix(prefix), entry))
            position = at
        elif count >= LISTED_MAX // 10:
            position = at
    return position, _rows(replica, entries)


def _pending(replica: Replica, message: str) -> Pending:
    taker, ballot = replica.conversation.open[message].taker, replica.holder.ballot
    holder = ballot.holder if ballot else replica.me
    name, why = replica.roster.name(holder), replica.turns.delay(message)
    if holder not in replica.reach.reachable:
        grace = format_duration(replica.cell.host.timing.grace_s)
        why = (
            f"{name}, the holder, is not answering. The message is stored, and waits until {name} is back or another"
            f" machine takes over, after {grace} of silence. `uberbot home here` takes over now"
        )
    elif not taker:
        first = message == min(replica.conversation.open)
        why = f"{name}, the holder, has yet to take the message" if first else "an earlier message is being answered"
    machine = replica.roster.name(machine_of(taker)) if taker else None
    return Pending(message, machine, replica.models.draft(message), why)


@dataclass(frozen=True, slots=True)
class OfferModel(MachineRequest[None]):
    """Tells the members that this machine has a model, by a label with no secret in it, or has none."""

    label: str | None

    def apply(self, machine: Machine, /) -> None:
        if machine.cell.ledger.read(MODEL, SHARED, machine.me) != self.label:
            machine.cell.ledger.write(MODEL, SHARED, machine.me, self.label)
