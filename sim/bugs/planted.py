"""Planted bugs. Each is a subclass of one part of a machine, and its docstring is its summary."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from math import inf
from typing import Any, TypeVar

from uberbot.actors.addresses import replica_address
from uberbot.actors.cell import Cell
from uberbot.actors.exchange import Exchange
from uberbot.actors.frames import Broadcast, Page
from uberbot.actors.holder import Holder
from uberbot.actors.host import Parts
from uberbot.actors.kinds import CLAIM, REVOKED, THREAD, Kind
from uberbot.actors.ledger import Ledger, Missing, Table
from uberbot.actors.machine import Machine
from uberbot.actors.messages import Call, Note, RunRoutine
from uberbot.actors.plane_upkeep import Upkeep
from uberbot.actors.runner import Runner
from uberbot.actors.timetable import Entry
from uberbot.actors.turns import Turns
from uberbot.core.entries import Ending
from uberbot.core.lease import Reason
from uberbot.core.pins import Wish
from uberbot.core.registers import Register
from uberbot.core.schedules import Slot
from uberbot.core.stamps import MachineId, Stamp, machine_of, origin_of
from uberbot.core.vectors import Vector

T = TypeVar("T")
C = TypeVar("C", bound=type)


@dataclass(frozen=True, slots=True)
class Bug:
    name: str
    check: str
    """The check that is there to catch it. Others may fail too."""
    summary: str
    part: str
    substitute: Any


BUGS: dict[str, Bug] = {}


def bug(name: str, check: str) -> Callable[[C], C]:
    def plant(cls: C) -> C:
        part = next(field.name for field in fields(Parts) if issubclass(cls, getattr(Parts(), field.name)))
        BUGS[name] = Bug(name, check, str(cls.__doc__), part, cls)
        return cls

    return plant


@bug("ack-before-commit", "durability")
class AckBeforeCommit(Cell):
    """A write is acknowledged before it is on the disk."""

    def answer(self, call: Call, result: object) -> None:
        self.host.ports.clients.answer(call, result)


@bug("last-writer-wins", "durability")
class LastWriterWins(Ledger):
    """Of two concurrent writes, the earlier is thrown away and not kept as a conflict."""

    def _merge(self, ours: Register, theirs: Register) -> Register:
        merged = super()._merge(ours, theirs)
        return merged._replace(versions=merged.versions[-1:])


@bug("counter-reused", "convergence")
class CounterReused(Ledger):
    """Writes are numbered for each machine and not each process, so a restored disk uses a number again."""

    def write(self, kind: Kind[T], scope: str, name: str, value: T | None) -> Stamp:
        process, self.origin = self.origin, origin_of(machine_of(self.origin), 0)
        stamp = super().write(kind, scope, name, value)
        self.origin = process
        return stamp


@bug("dropped-tombstone", "convergence")
class DroppedTombstone(Ledger):
    """A forgotten key is left out of exchanges, as if it had been deleted."""

    def missing(self, cursor: int, theirs: Vector, keys_max: int) -> Missing:
        page = super().missing(cursor, theirs, keys_max)
        return page._replace(rows=tuple(row for row in page.rows if row[1].shown is not None))


@bug("vector-before-rows", "convergence")
class VectorBeforeRows(Exchange):
    """A peer's vector is merged with its first page, so a sync cut short vouches for keys that never arrived."""

    def receive(self, page: Page) -> None:
        super().receive(page)
        self._cell.ledger.absorb((), self.hello.vector)


@bug("no-deadline", "convergence")
class NoDeadline(Exchange):
    """A page may wait for ever for its acknowledgement, so a dead peer is never noticed."""

    def push(self, now_s: float, ask: int) -> float:
        due_s = super().push(now_s, ask)
        if self.deadline_s == inf:
            return due_s
        self.deadline_s = 1e18
        return inf


@bug("no-step-down", "single-holder")
class NoStepDown(Holder):
    """A holder ignores a higher ballot."""

    def _follow(self) -> None:
        if not self.held:
            super()._follow()


@bug("first-rank-only", "takeover")
class FirstRankOnly(Holder):
    """Only the first replica in order ever takes over, even when it is away itself."""

    def _claim_time(self) -> tuple[float, Reason]:
        first = min(self._replica.replicas - {self.ballot.holder if self.ballot else ""})
        return super()._claim_time() if first == self._me else (inf, "silence")


@bug("wall-clock-silence", "stability")
class WallClockSilence(Holder):
    """Silence is measured on the wall clock, so a jump looks like an outage."""

    def _now_s(self) -> float:
        return self._cell.clock.wall_s()

    def hear(self, broadcast: Broadcast) -> None:
        if self.awake and not self._is_mine():
            self._listen()
        super().hear(broadcast)

    def _listen(self) -> float:
        return self._cell.clock.monotonic_s() + max(super()._listen() - self._now_s(), 0.001)


@bug("beats-not-relayed", "stability")
class BeatsNotRelayed(Machine):
    """A beat reaches only the holder's own neighbours."""

    def _relay(self, broadcast: Broadcast, source: MachineId) -> None:
        self.cell.tell(replica_address(broadcast.bot), broadcast)


@bug("run-before-claim", "slot-once")
class RunBeforeClaim(Cell):
    """A routine starts before its claim is on the disk."""

    def note(self, note: Note) -> None:
        (self.host.ports.witness.noted if isinstance(note, RunRoutine) else super().note)(note)


@bug("high-water-mark", "slot-once")
class HighWaterMark(Runner):
    """A slot counts as run if any later one was, so one jump of a clock silences the routine."""

    def _is_claimed(self, entry: Entry, slot: Slot) -> bool:
        return any(slots.last >= slot.id for slots in entry.claimed())


@bug("never-too-late", "slot-once")
class NeverTooLate(Runner):
    """A slot runs however long ago it fell due, though its routine sets a limit."""

    def _is_too_late(self, entry: Entry, slot: Slot, wall_s: float) -> bool:
        return False


@bug("pin-without-release", "slot-once")
class PinWithoutRelease(Runner):
    """A pin's new machine grants itself permission, without waiting for the old one to stop."""

    def _may_grant(self, entry: Entry, wish: Wish) -> bool:
        return wish.to == self._me if wish.to else super()._may_grant(entry, wish)


@bug("vote-forgotten", "slot-once")
class VoteForgotten(Runner):
    """A voter does not remember its vote when the holder changes, and votes again for the same slot."""

    def _tally(self, entry: Entry, slot_id: int) -> dict[MachineId, MachineId]:
        holder = ballot.holder if (ballot := self._replica.holder.ballot) else None
        votes = [vote for vote in entry.records.votes.values() if vote.candidate == holder]
        return {
            machine_of(vote.origin): vote.candidate for vote in votes if vote.slots.has(entry.routine.schedule, slot_id)
        }


@bug("interrupted-as-ran", "accounting")
class InterruptedAsRan(Runner):
    """After a restart, a run that was cut off is recorded as having run."""

    def _close_interrupted(self, entry: Entry) -> None:
        for name, claim in list(entry.records.claims.items()):
            if (
                claim.outcome == "running"
                and machine_of(claim.origin) == self._me
                and claim.origin != self._ledger.origin
            ):
                self._ledger.write(CLAIM, entry.records.scope, name, replace(claim, outcome="ran"))


@bug("revoked-stays-linked", "access")
class RevokedStaysLinked(Ledger):
    """A revocation is stored and passed on, but the running machine does not act on it."""

    def table(self, kind: Kind[T], scope: str, form: type[Table[T]] = Table) -> Table[T]:
        return self._fill(Table(kind, scope)) if kind is REVOKED else super().table(kind, scope, form)


@bug("turn-repeated", "conversation")
class TurnRepeated(Turns):
    """A new holder begins an interrupted turn again, and so repeats its tool calls."""

    def _taker(self, message: str) -> str | None:
        return None


@bug("turn-dropped", "conversation")
class TurnDropped(Turns):
    """An interrupted turn is closed without a word, so its message is left unanswered."""

    def cut_short(self, message: str, ending: Ending, why: str) -> None:
        self._conversation.close(message)


@bug("first-report-only", "plane")
class FirstReportOnly(Ledger):
    """Another machine's thread is taken in once, and its later reports are ignored."""

    def absorb(self, rows: Iterable[tuple[str, Register]], vector: Vector | None) -> None:
        super().absorb([row for row in rows if not (f"/{THREAD.name}/" in row[0] and self.store.get(row[0]))], vector)


@bug("answer-unheard", "plane")
class AnswerUnheard(Upkeep):
    """A machine stores the person's answer to one of its threads, and does not act on it."""

    def _heed(self) -> None:
        return


@bug("dead-turn-works-on", "plane")
class DeadTurnWorksOn(Upkeep):
    """After a restart, what the last process left waiting is still shown as it was."""

    def _round(self) -> None:
        self._round_s = inf
