"""A replica's part in routines: moving pins, voting, and claiming and running the slots that are its to run.

A run starts only after its claim is durable, and a claimed slot is never run again, whatever became of it.
Each step is derived from the stored keys, so a restart at any point carries on where it left off.
"""

from __future__ import annotations

from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING

from uberbot.actors.kinds import ACTIVE, BID, CLAIM, CONSENT, ENDED, GRANT, VOTE
from uberbot.actors.messages import Ran, RunRoutine
from uberbot.actors.reporter import interrupt, tell_interrupted
from uberbot.actors.timetable import Entry
from uberbot.core import pins, slots, votes
from uberbot.core.limits import RUNS_LISTED_MAX
from uberbot.core.pins import Consent, Wish
from uberbot.core.routines import Active, Window
from uberbot.core.schedules import Slot
from uberbot.core.slots import SlotRange
from uberbot.core.stamps import MachineId, machine_of
from uberbot.core.timing import LATE_S
from uberbot.core.votes import Bid, Vote

if TYPE_CHECKING:
    from uberbot.actors.replica import Replica


class Runner:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._ledger = replica.ledger
        self._me = replica.me
        self._last_claim: dict[str, str] = {}
        self._last_vote: dict[str, str] = {}
        self._windows: dict[str, Window] = {}
        self._running: set[tuple[str, str]] = set()
        self._seen: object = None
        self._common: object = None
        self._tended: dict[str, tuple[int, float]] = {}
        """For each routine, the revision of its records when it was last tended, and its next slot here."""
        self._from_s = self._until_s = inf
        """While the wall clock stays between these and nothing else changes, there is nothing to do."""

    def settle(self, now_s: float) -> float:
        holder = self._replica.holder
        if not holder.awake:
            return inf
        wall_s = self._replica.cell.clock.wall_s()
        seen = (self._ledger.revision, holder.leads)
        timely = self._from_s <= wall_s < self._until_s
        if seen != self._seen or not timely:
            self._seen, self._from_s = seen, wall_s
            if self._ledger.origin in self._replica.timetable.ended:  # A copy of this home folder took us for dead.
                self._ledger.write(ENDED, self._replica.bot, self._ledger.origin, None)
            self._until_s = self._tend_changed(wall_s, timely=timely)
        if self._until_s == inf:
            return inf
        # Alarms follow the monotonic clock, so a jump of the wall clock is noticed only by looking.
        wait_s = min(self._until_s - wall_s, self._replica.cell.host.timing.heartbeat_s)
        return max(round(now_s + wait_s, 3), now_s + 0.001)

    def finish(self, run: RunRoutine, *, failed: bool) -> None:
        self._replica.cell.host.ports.witness.noted(Ran(run, failed))
        self._running.discard((run.routine_id, run.claim))
        records = self._replica.timetable.records(run.routine_id)
        if claim := records.claims.get(run.claim):
            self._ledger.write(CLAIM, records.scope, run.claim, replace(claim, outcome="failed" if failed else "ran"))

    def _tend_changed(self, wall_s: float, *, timely: bool) -> float:
        """Most changes are one routine's claim or vote, and leave the other routines as they were."""
        replica, timetable = self._replica, self._replica.timetable
        common = (timetable.revision, replica.holder.leads, replica.holder.ballot, replica.zone, replica.replicas)
        tended = self._tended if timely and common == self._common else {}
        self._common, self._tended = common, tended
        for routine_id in sorted(timetable.definitions):
            revision = timetable.records(routine_id).revision
            if routine_id not in tended or tended[routine_id][0] != revision:
                entry = timetable.entry(routine_id)
                tended[routine_id] = revision, self._tend(entry, wall_s) if entry else inf
        return min((until_s for _, until_s in tended.values()), default=inf)

    def _tend(self, entry: Entry, wall_s: float) -> float:
        """Does this machine's part for one routine, and returns the instant of the next slot that is its to run."""
        self._close_interrupted(entry)
        if self._replica.holder.leads and len(entry.records.claims) > 1:
            self._replica.reporter.compare_claims(entry)
        if entry.pending:
            self._move_pin(entry, entry.pending)
        if entry.routine.voters and (ballot := self._replica.holder.ballot):
            self._vote(entry, ballot.holder)
        if entry.active.paused_s is not None or not self._is_mine(entry):
            return inf
        if entry.active.since_s > wall_s + LATE_S:
            entry.active = Active(wall_s)
            self._ledger.write(ACTIVE, self._replica.bot, entry.id, entry.active)
        zone = entry.routine.zone or self._replica.zone
        window = self._windows.get(entry.id)
        if not window or not window.holds(zone, wall_s):
            window = self._windows[entry.id] = Window.around(entry.routine.schedule, zone, wall_s)
        # After downtime only the latest slot runs. The earlier ones are missed.
        slot = window.latest
        due = slot and entry.active.admits(entry.routine.schedule, slot) and not self._is_claimed(entry, slot)
        if slot and due and self._is_too_late(entry, slot, wall_s):
            self._replica.reporter.skipped(entry, slot)
        elif slot and due and self._is_elected(entry, slot, zone):
            self._run(entry, slot, zone, wall_s)
        # Even with no slot ahead, a clock that is set back may bring one.
        return min(window.until_s, wall_s + 86400)

    def _is_mine(self, entry: Entry) -> bool:
        if entry.grant.pinned:
            return entry.grant.owner == self._me
        consent = entry.consents.get(self._me)
        return self._replica.holder.leads and not (consent and consent.stopped)

    def _is_claimed(self, entry: Entry, slot: Slot) -> bool:
        return slots.among(entry.claimed(), entry.routine.schedule, slot.id)

    def _is_too_late(self, entry: Entry, slot: Slot, wall_s: float) -> bool:
        return entry.routine.is_too_late(slot.at_s, wall_s)

    def _run(self, entry: Entry, slot: Slot, zone: str, wall_s: float) -> None:
        origin, late_s = self._ledger.origin, wall_s - slot.at_s
        previous = entry.records.claims.get(self._last_claim.get(entry.id, ""))
        claim = slots.claim(previous, entry.routine.schedule, slot.id, zone, origin, late=late_s > LATE_S)
        if not previous or previous.slots.first != claim.slots.first:
            self._last_claim[entry.id] = self._freed_name(entry) or f"{origin}/{slot.id}"
        name = self._last_claim[entry.id]
        self._ledger.write(CLAIM, entry.records.scope, name, claim)
        self._running.add((entry.id, name))
        run = RunRoutine(self._replica.bot, entry.id, entry.routine, entry.mode, slot, late_s, name)
        self._replica.cell.note(run)
        self._replica.reporter.start(run)

    def _freed_name(self, entry: Entry) -> str | None:
        """Folds a claim that is too old to be listed into the one before, and reuses its key: removing it would leave
        a tombstone."""
        claims = entry.records.claims
        own = sorted((claim.slots, name) for name, claim in claims.items() if claim.origin == self._ledger.origin)
        if len(own) < RUNS_LISTED_MAX + 2:
            return None
        (_, kept), (_, freed) = own[-RUNS_LISTED_MAX - 2 : -RUNS_LISTED_MAX]
        if folded := slots.fold(claims[kept], claims[freed], entry.routine.schedule):
            self._ledger.write(CLAIM, entry.records.scope, kept, folded)
        return freed if folded else None

    def _close_interrupted(self, entry: Entry) -> None:
        timetable = self._replica.timetable
        for name, claim in list(entry.records.claims.items()):
            if claim.outcome != "running" or machine_of(claim.origin) != self._me or claim.origin in timetable.ended:
                continue
            if claim.origin != self._ledger.origin:
                self._ledger.write(ENDED, self._replica.bot, claim.origin, True)
                for routine in timetable.entries():
                    for lost in routine.records.claims.values():
                        if lost.origin == claim.origin and lost.outcome == "running":
                            tell_interrupted(self._replica.conversation, routine, lost)
            elif (entry.id, name) not in self._running:  # This actor failed, and its turns went with it.
                interrupt(self._ledger, self._replica.bot, entry, name)

    def _move_pin(self, entry: Entry, wish: Wish) -> None:
        replicas, grant = self._replica.replicas, entry.grant
        if not grant.pinned and wish.to is not None:
            mine = entry.consents.get(self._me)
            stop = entry.consents.keys() | {self._me} >= replicas
            if mine is None or (stop and not mine.stopped):
                consent = Consent(grant.number, stop, pins.compact(entry.claimed()) if stop else ())
                self._ledger.write(CONSENT, entry.records.scope, self._me, consent)
        if self._may_grant(entry, wish):
            entry.grant = pins.next_grant(self._me, wish, grant, entry.claimed())
            self._ledger.write(GRANT, self._replica.bot, entry.id, entry.grant)

    def _may_grant(self, entry: Entry, wish: Wish) -> bool:
        return pins.may_grant(self._me, wish, entry.grant, entry.consents, self._replica.replicas)

    def _tally(self, entry: Entry, slot_id: int) -> dict[MachineId, MachineId]:
        return votes.tally(entry.routine, entry.records.votes.values(), slot_id)

    def _is_elected(self, entry: Entry, slot: Slot, zone: str) -> bool:
        if not entry.routine.voters:
            return True
        if entry.records.bids.get(self._me) != (bid := Bid(slot.id, zone)):
            self._ledger.write(BID, entry.records.scope, self._me, bid)
            self._vote(entry, self._me)
        return votes.lacking(entry.routine, self._tally(entry, slot.id), self._me) <= 0

    def _vote(self, entry: Entry, candidate: MachineId) -> None:
        bid = entry.records.bids.get(candidate)
        if not bid or not votes.should_vote(self._me, entry.routine, self._tally(entry, bid.slot_id), candidate):
            return
        last = entry.records.votes.get(self._last_vote.get(entry.id, ""))
        if last and last.candidate == candidate and last.slots.precedes(entry.routine.schedule, bid.slot_id, bid.zone):
            voted = replace(last.slots, last=bid.slot_id)
        else:
            voted = SlotRange(bid.slot_id, bid.slot_id, bid.zone)
        name = self._last_vote[entry.id] = f"{self._ledger.origin}/{voted.first}"
        self._ledger.write(VOTE, entry.records.scope, name, Vote(self._ledger.origin, candidate, voted))
