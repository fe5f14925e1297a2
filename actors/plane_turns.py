"""A bot's turns as threads: one for its conversation, and one for each routine.

They are written in the commit that begins or ends the turn. They name the bot and the routine and quote no message,
because an ordinary bot's conversation stays on its machine.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from uberbot.actors.messages import RunRoutine
from uberbot.actors.threads import Threads
from uberbot.core.entries import clipped
from uberbot.core.limits import THREAD_DETAIL_CHARS_MAX
from uberbot.core.threads import Thread, failed, turn_id

if TYPE_CHECKING:
    from uberbot.actors.replica import Replica


class TurnThreads:
    def __init__(self, replica: Replica) -> None:
        self.shown: set[str] | None = None
        """The turns that the threads stand for. None if that has to be looked at, as after the actor has failed."""
        self._replica = replica
        self._threads = Threads(replica.ledger)

    def fail(self, run: RunRoutine | None, why: str) -> None:
        thread = self._thread(run)
        self._threads.write(failed(thread, thread.at_s, clipped(why, THREAD_DETAIL_CHARS_MAX)))
        self.shown = None

    def settle(self) -> None:
        replica, threads = self._replica, self._threads
        self.shown = set(replica.turns.running)
        live = {thread.id: thread for thread in (self._thread(turn.run) for turn in replica.turns.running.values())}
        for thread in list(threads.own.in_state["working"]):
            if (thread.part, thread.origin) == (replica.bot, replica.ledger.origin) and not live.pop(thread.id, None):
                threads.write(replace(thread, state="idle", at_s=replica.cell.clock.wall_s(), part="", origin=""))
        for thread in live.values():
            threads.write(thread)

    def _thread(self, run: RunRoutine | None) -> Thread:
        replica = self._replica
        return Thread(
            f"routine-{run.routine_id}" if run else turn_id(replica.bot),
            "working",
            replica.cell.clock.wall_s(),
            f"Routine: {run.routine.name}" if run else "Conversation",
            replica.roster.bot_name(replica.bot),
            part=replica.bot,
            origin=replica.ledger.origin,
        )
