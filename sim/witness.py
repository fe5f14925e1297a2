"""Turns what one process does into history: what reached its disk, what it sent, and what it started."""

from collections.abc import Sequence
from typing import Protocol

from uberbot.actors.frames import Beat, Broadcast, Page
from uberbot.actors.kinds import (
    BALLOT,
    BID,
    CLAIM,
    ENTRY,
    MEMORY,
    OPEN,
    PROFILE,
    REPLICA,
    REVOKED,
    ROUTINE,
    SHARED,
    THREAD,
    VOTE,
    ZONE,
)
from uberbot.actors.ledger import Change, Ledger
from uberbot.actors.messages import DiskChanged, FoundCopy, Holding, LinkChanged, Note, Ran, RunRoutine
from uberbot.actors.ports import Store
from uberbot.core.lease import Ballot
from uberbot.core.registers import EMPTY, Register, Version
from uberbot.core.stamps import MachineId, Stamp, machine_of, origin_of
from uberbot.core.timetext import format_instant
from uberbot.core.timing import LATE_S

_BAIT = "bait"


class Recorder(Protocol):
    def record(self, event: str, /, **fields: object) -> None: ...


def bait(sender: MachineId) -> Page:
    """A page that shows in the history as `heard`, if a machine stores it."""
    register = Register((Version(Stamp(0, 0, origin_of(sender, 0)), 0, ""),))
    return Page(((f"{SHARED}/{_BAIT}/{sender}", register),), None)


def _ballot_fields(ballot: Ballot) -> dict[str, object]:
    return {"term": ballot.term, "holder": ballot.holder, "stamp": list(ballot.stamp)}


class Witness:
    """The `Witness` port. After `end` it records nothing: a dead process has no effects."""

    def __init__(self, machine: MachineId, bot: str, store: Store, recorder: Recorder) -> None:
        self.alive = True
        self.ledger: Ledger | None = None
        """The process's, once it has one."""
        self._machine = machine
        self._bot = bot
        self._store = store
        self._recorder = recorder
        self._held: Ballot | None = None
        self._slept_on: Ballot | None = None
        self._beaten: Ballot | None = None
        self._joined = False
        for key in (BALLOT.key(bot), ZONE.key(bot), REPLICA.key(SHARED, machine)):
            self._changed(Change(key, EMPTY, store.get(key) or EMPTY), loaded=True)
        rows = list(store.scan(prefix := REVOKED.key(SHARED)))
        self._revoked = {key.removeprefix(prefix) for key, register in rows if REVOKED.read(register)}
        if rows:
            self.record("revoked", peers=sorted(self._revoked))

    def record(self, event: str, /, **fields: object) -> None:
        if self.alive:
            self._recorder.record(event, machine=self._machine, **fields)

    def committed(self, changes: Sequence[Change]) -> None:
        for change in changes:
            self._changed(change)

    def noted(self, note: Note) -> None:
        match note:
            case Broadcast(news=Beat(ballot)) if ballot is not self._beaten and note.bot == self._bot:
                # A beat that repeats the one before, with nothing learnt in between, would tell a check nothing.
                self._beaten = ballot
                self.record("beat", **_ballot_fields(ballot))
            case Holding(ballot, True) if self._joined:
                self._held = ballot
                self.record("hold", term=ballot.term)
            case Holding(_, False):
                self.release()
            case LinkChanged(peer, up, why):
                self.record("link", peer=peer, up=up, why=why)
            case DiskChanged(fault):
                self.release()
                self.record("up" if fault is None else "down", how="disk")
            case FoundCopy(peer):
                self.record("copy", refused_by=peer)
            case RunRoutine(self._bot, _, routine, mode, slot, late_s):
                at = format_instant(slot.at_s)
                self.record("run", routine=routine.name, slot=at, late=late_s > LATE_S, slot_id=slot.id, mode=mode)
            case Ran(run, failed) if run.bot == self._bot:
                self.record("finish", routine=run.routine.name, slot_id=run.slot.id, failed=failed)

    def failed(self, address: str, error: Exception) -> None:
        if self.alive:
            error.add_note(f"in the {address} actor of {self._machine}")
            raise error

    def release(self) -> None:
        if self._held:
            self.record("release", term=self._held.term)
        self._held = self._beaten = None

    def sleep(self) -> None:
        self._slept_on = self._held
        self.release()

    def carry_on(self) -> None:
        """The process slept too briefly to notice, so it holds as it did."""
        if self._slept_on:
            self.noted(Holding(self._slept_on, True))

    def end(self) -> None:
        self.release()
        self.alive = False

    def _changed(self, change: Change, *, loaded: bool = False) -> None:
        key, before, after = change
        scope, kind, name = key.split("/", 2)
        if scope == SHARED:
            if kind == REPLICA.name and name == self._machine:
                self._joined = after.shown == self._bot
                if not self._joined:  # The replica is dismissed, perhaps with no turn in which to say so itself.
                    self.release()
                self.record("replica", joined=self._joined)
            elif kind == THREAD.name and name.rpartition("/")[0] == self._machine:
                self._thread_changed(before, after)
            elif kind == REVOKED.name:
                (self._revoked.add if REVOKED.read(after) else self._revoked.discard)(name)
                self.record("revoked", peers=sorted(self._revoked))
            elif kind == _BAIT:
                self.record("heard", peer=name)
        elif scope == self._bot:
            self._bot_changed(kind, name, before, after, loaded=loaded)
        elif scope.startswith(f"{self._bot}:") and machine_of(after.versions[-1].stamp.origin) == self._machine:
            self._slot_changed(scope.partition(":")[2], kind, before, after)

    def _thread_changed(self, before: Register, after: Register) -> None:
        if now := THREAD.read(after):
            fields = {"state": now.state, "title": now.title, "subject": now.subject, "in_process": bool(now.origin)}
            self.record("thread", thread=now.id, **fields)
        elif was := THREAD.read(before):
            self.record("thread", thread=was.id, state=None, title="", subject="", in_process=False)

    def _bot_changed(self, kind: str, name: str, before: Register, after: Register, *, loaded: bool) -> None:
        if kind in (MEMORY.name, PROFILE.name):
            self.record("store", kind=kind, key=name, texts={str(v.stamp): v.value for v in after.versions})
        elif kind == OPEN.name:
            self._turn_changed(name, after)
        elif kind == ENTRY.name and (entry := ENTRY.read(after)) and self._is_own(after):
            if entry.about and self._store.get(OPEN.key(self._bot, entry.about)):  # Routines have their own events.
                self.record("entry", message=entry.about, role=entry.role, text=entry.text)
        elif kind == ZONE.name:
            self.record("zone", zone=after.shown)
        elif kind == BALLOT.name and (ballot := BALLOT.read(after)) and ballot != BALLOT.read(before):
            self._beaten = None
            self.record("ballot", **_ballot_fields(ballot), reason=ballot.reason, loaded=loaded)

    def _is_own(self, register: Register) -> bool:
        """Written by this process, and not by an earlier one whose disk was rolled back."""
        return self.ledger is not None and register.versions[-1].stamp.origin == self.ledger.origin

    def _turn_changed(self, message: str, after: Register) -> None:
        if (state := OPEN.read(after)) and self.ledger and state.taker == self.ledger.origin:
            self.record("turn", message=message)
        elif not state or state.taker:
            self.record("taken", message=message)

    def _slot_changed(self, routine_id: str, kind: str, before: Register, after: Register) -> None:
        routine = ROUTINE.read(self._store.get(ROUTINE.key(self._bot, routine_id)) or EMPTY)
        if not routine:
            return
        if kind == CLAIM.name and (claim := CLAIM.read(after)):
            earlier = CLAIM.read(before)
            if claim.outcome == "running" and (not earlier or earlier.slots != claim.slots):
                self.record("claim", routine=routine.name, slot_id=claim.slots.last, origin=claim.origin)
        elif kind == BID.name and (bid := BID.read(after)):
            self.record("bid", routine=routine.name, slot_id=bid.slot_id)
        elif kind == VOTE.name and (vote := VOTE.read(after)):
            self.record("vote", routine=routine.name, slot_id=vote.slots.last, candidate=vote.candidate)
