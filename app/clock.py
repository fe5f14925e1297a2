"""The `Clock` port, which also notices that the process was not running.

A closed lid stops the monotonic clock while the time since boot goes on. A stopped process finds an alarm overdue.
Either may have cost it the lease, so the check comes before every batch of every actor, whatever began the batch.
A process can also be stopped within a batch. So a batch keeps the wall time from before its check, and no slot that
came due during such a sleep looks due to it.
"""

import sys
import time
from collections.abc import Callable
from math import inf
from typing import NoReturn, cast

import trio

from uberbot.actors.cell import Cell


def _since_boot_s() -> float:
    """Counts through a sleep, as the wall clock does, but cannot be set: a wrong clock must not look like a sleep."""
    return time.clock_gettime(time.CLOCK_BOOTTIME if sys.platform == "linux" else time.CLOCK_MONOTONIC)


class RealClock:
    def __init__(self, gap_s: float, since_boot_s: Callable[[], float] = _since_boot_s) -> None:
        """An absence of more than `gap_s` counts as a sleep."""
        self._gap_s = gap_s
        self.read_wall_s: Callable[[], float] = time.time
        self.batch_wall_s: float | None = None
        self._since_boot_s = since_boot_s
        self._alarms: dict[Cell, float] = {}
        self._next_s = inf
        self._waiting = trio.CancelScope()
        self._checked_s = trio.current_time()
        self._offset_s = since_boot_s() - self._checked_s

    def wall_s(self) -> float:
        return self.read_wall_s() if self.batch_wall_s is None else self.batch_wall_s

    def monotonic_s(self) -> float:
        return trio.current_time()

    def alarm(self, at_s: float, cell: Cell) -> None:
        self._alarms[cell] = at_s
        self._next_s = self._waiting.deadline = min(self._alarms.values())

    def slept(self) -> bool:
        """Whether the process was absent since the last call."""
        now_s = trio.current_time()
        offset_s = self._since_boot_s() - now_s
        gap_s = max(offset_s - self._offset_s, now_s - max(self._next_s, self._checked_s))
        self._checked_s, self._offset_s = now_s, offset_s
        return gap_s > self._gap_s

    async def run(self) -> NoReturn:
        while True:
            with trio.CancelScope(deadline=self._next_s) as self._waiting:
                await trio.sleep_forever()
            now_s = trio.current_time()
            due = [cell for cell, at_s in self._alarms.items() if at_s <= now_s]
            # An overdue alarm is the evidence, so look before it is cleared.
            if due and self.slept():
                due[0].host.wake()
            for cell in due:
                del self._alarms[cell]
                cell.ring()
            self._next_s = min(self._alarms.values(), default=inf)


class WatchfulCell(Cell):
    def run(self) -> None:
        clock = cast(RealClock, self.clock)
        clock.batch_wall_s = clock.read_wall_s()
        try:
            if clock.slept():
                self.host.wake()
            super().run()
        finally:
            clock.batch_wall_s = None
