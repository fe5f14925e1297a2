"""What routines add to the conversation, and what of it is sent on to the person.

A notification is a job that starts after the commit of its entry, on the machine that wrote it, and is never retried:
so it is sent at most once, and a failure is shown instead.
"""

from __future__ import annotations

from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING

from uberbot.actors.conversation import Conversation
from uberbot.actors.kinds import CLAIM
from uberbot.actors.ledger import Ledger
from uberbot.actors.messages import Notified, Notify, RunRoutine
from uberbot.actors.timetable import Entry
from uberbot.core.accounts import duplicates
from uberbot.core.limits import TURNS_MAX
from uberbot.core.schedules import Slot
from uberbot.core.slots import Claim
from uberbot.core.timetext import format_duration, format_instant
from uberbot.core.timing import LATE_S

if TYPE_CHECKING:
    from uberbot.actors.replica import Replica


def _title(run: RunRoutine) -> str:
    late = f", {format_duration(round(run.late_s))} late" if run.late_s > LATE_S else ""
    return f"{'Reminder' if run.routine.action == 'remind' else 'Routine'} ({run.routine.name}{late})"


def tell_interrupted(conversation: Conversation, entry: Entry, claim: Claim) -> None:
    at_s = entry.routine.schedule.instant_s(claim.slots.last, claim.slots.zone)
    text = f"The run of {entry.routine.name} for {format_instant(at_s)} was interrupted, and is not repeated."
    conversation.add("interrupted", text)


def interrupt(ledger: Ledger, bot: str, entry: Entry, name: str) -> None:
    """Ends a claim of this process whose run will never report."""
    claim = entry.records.claims[name]
    ledger.write(CLAIM, entry.records.scope, name, replace(claim, outcome="interrupted"))
    tell_interrupted(Conversation(ledger, bot), entry, claim)


class Reporter:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._conversation = replica.conversation
        self._compared: dict[str, dict[tuple[str, int], int]] = {}
        """By routine, the last slot of each claim that has been searched for duplicates."""

    def start(self, run: RunRoutine) -> None:
        text = f"{_title(run)}: {run.routine.text}"
        if run.routine.action == "remind":
            self._conversation.add("reminder", text)
            self._notify(run, run.routine.text)
            return
        about = self._conversation.add("routine", text)
        if len(self._replica.turns.running) < TURNS_MAX:
            self._replica.turns.begin(about, text, run)
        else:
            why = f"No answer: {TURNS_MAX:,} turns are waiting for the model already."
            self._conversation.end(about, "failed", why)
            self.answered(run, why, failed=True)

    def answered(self, run: RunRoutine, text: str, *, failed: bool) -> None:
        self._replica.runner.finish(run, failed=failed)
        self._notify(run, text)

    def notified(self, notified: Notified) -> None:
        run = notified.job.run
        if notified.error is not None:
            self._conversation.add("note", f"{notified.job.title} could not be delivered: {notified.error}.")
        if run.routine.action == "remind":
            self._replica.runner.finish(run, failed=notified.error is not None)

    def skipped(self, entry: Entry, slot: Slot) -> None:
        limit = format_duration(entry.routine.too_late_s or 0)
        text = f"The run of {entry.routine.name} for {format_instant(slot.at_s)} was skipped: it was over {limit} late."
        self._conversation.note_once(slot.at_s, f"skipped.{entry.id}", text)

    def compare_claims(self, entry: Entry) -> None:
        """Notes each duplicate. Only the slots claimed since the last call can have made a new one."""
        claims = {(claim.origin, claim.slots.first): claim for claim in entry.records.claims.values()}
        compared = self._compared.get(entry.id, {})
        ends = self._compared[entry.id] = {name: claim.slots.last for name, claim in claims.items()}
        grown = [name for name in claims if compared.get(name) != ends[name]]
        low = min((compared.get(name, claims[name].slots.first) for name in grown), default=inf)
        for duplicate in duplicates(entry.routine.schedule, [claims[name] for name in claims if ends[name] >= low]):
            machines, at_s = " and ".join(map(self._replica.roster.name, duplicate.machines)), duplicate.slot.at_s
            text = f"A duplicate run: {entry.routine.name} ran for {format_instant(at_s)} on {machines}."
            self._conversation.note_once(at_s, f"duplicate.{entry.id}", text)

    def _notify(self, run: RunRoutine, text: str) -> None:
        cell = self._replica.cell
        cell.start(Notify(cell.host.next_number(), run, _title(run), text))
