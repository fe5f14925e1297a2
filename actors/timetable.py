"""A bot's routines, each gathered from the several keys that make it up."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import TypeVar

from uberbot.actors.kinds import (
    ACTIVE,
    BID,
    CLAIM,
    CONSENT,
    DELETED,
    ENDED,
    GRANT,
    ROUTINE,
    VOTE,
    WISH,
    Kind,
    routine_scope,
)
from uberbot.actors.ledger import Ledger, Table
from uberbot.core import pins
from uberbot.core.errors import Refused, unknown
from uberbot.core.pins import Consent, Grant, Wish
from uberbot.core.routines import Active, Mode, Routine
from uberbot.core.slots import Claim, SlotRange
from uberbot.core.stamps import MachineId, Origin, machine_of
from uberbot.core.votes import Bid, Vote

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Records:
    """What the machines have written about one routine's slots."""

    scope: str
    claims: Table[Claim]
    consents: Table[Consent]
    bids: Table[Bid]
    votes: Table[Vote]

    @property
    def revision(self) -> int:
        return self.claims.revision + self.consents.revision + self.bids.revision + self.votes.revision


@dataclass(slots=True)
class Entry:
    id: str
    routine: Routine
    active: Active
    grant: Grant
    pending: Wish | None
    records: Records

    @property
    def mode(self) -> Mode:
        return "never-twice" if self.routine.voters else "pinned" if self.grant.pinned else "unpinned"

    @property
    def consents(self) -> dict[MachineId, Consent]:
        return pins.consents_to(self.grant, self.records.consents)

    def claimed(self) -> Iterator[SlotRange]:
        """Every slot known to be taken, latest claims first."""
        yield from (claim.slots for claim in reversed(self.records.claims.values()))
        yield from self.grant.claimed
        for consent in self.records.consents.values():
            yield from consent.claimed


class Timetable:
    def __init__(self, ledger: Ledger, bot: str) -> None:
        self.definitions = ledger.table(ROUTINE, bot)
        self.deleted = ledger.table(DELETED, bot)
        self.ended = ledger.table(ENDED, bot)
        self._ledger = ledger
        self._bot = bot
        self._active = ledger.table(ACTIVE, bot)
        self._wishes = ledger.table(WISH, bot)
        self._grants = ledger.table(GRANT, bot)
        self._records: dict[str, Records] = {}

    @property
    def revision(self) -> int:
        """Rises with any change but one to a routine's `Records`."""
        tables = self.definitions, self.deleted, self.ended, self._active, self._wishes, self._grants
        return sum(table.revision for table in tables)

    def entry(self, routine_id: str) -> Entry | None:
        """None for a routine that was deleted, which is final, or of which only some keys have arrived."""
        routine = self.definitions.get(routine_id)
        active, grant = self._active.get(routine_id), self._grants.get(routine_id)
        if not (routine and active and grant) or routine_id in self.deleted:
            return None
        pending = pins.pending(self._wishes.get(routine_id), grant)
        return Entry(routine_id, routine, active, grant, pending, self.records(routine_id))

    def entries(self) -> list[Entry]:
        return [entry for routine_id in sorted(self.definitions) if (entry := self.entry(routine_id))]

    def find(self, name: str) -> Entry:
        """By name, or by id where machines that were apart each made a routine of one name."""
        entries = self.entries()
        found = [entry for entry in entries if name in (entry.routine.name, entry.id)]
        if not found:
            raise Refused(unknown("routine", name, (entry.routine.name for entry in entries)))
        if len(found) > 1:
            ids = " or ".join(entry.id for entry in found)
            raise Refused(f"{len(found)} routines are named {name!r}; name the one you mean by its id, {ids}")
        return found[0]

    def is_over(self, origin: Origin, replicas: Container[MachineId]) -> bool:
        """Whether the runs that this process has left unfinished will stay so."""
        return origin in self.ended or machine_of(origin) not in replicas

    def records(self, routine_id: str) -> Records:
        if routine_id not in self._records:
            scope = routine_scope(self._bot, routine_id)

            def table(kind: Kind[T]) -> Table[T]:
                return self._ledger.table(kind, scope)

            self._records[routine_id] = Records(scope, table(CLAIM), table(CONSENT), table(BID), table(VOTE))
        return self._records[routine_id]
