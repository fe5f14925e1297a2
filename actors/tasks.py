"""Runs each actor as a trio task, on a real machine and in the simulator's trio engine alike."""

from collections.abc import Callable

import trio

from uberbot.actors.cell import Cell


class Tasks:
    """The `Scheduler` port. A task lives as long as its cell, and sleeps while the mailbox is empty."""

    def __init__(self, nursery: trio.Nursery, on_idle: Callable[[], None] = lambda: None) -> None:
        self.busy = 0
        """How many actors have work waiting."""
        self._nursery = nursery
        self._on_idle = on_idle
        self._asleep: dict[Cell, trio.lowlevel.Task | None] = {}
        self._again: set[Cell] = set()
        """Those that became ready during their own batch."""

    def ready(self, cell: Cell) -> None:
        self.busy += 1
        if cell not in self._asleep:
            self._asleep[cell] = None
            self._nursery.start_soon(self._serve, cell, name=f"{cell.host.ledger.origin} {cell.address}")
        elif task := self._asleep[cell]:
            self._asleep[cell] = None
            trio.lowlevel.reschedule(task)
        else:
            self._again.add(cell)

    async def _serve(self, cell: Cell) -> None:
        task = trio.lowlevel.current_task()

        def abort(_: object) -> trio.lowlevel.Abort:
            self._asleep[cell] = None
            return trio.lowlevel.Abort.SUCCEEDED

        while True:
            cell.run()
            self.busy -= 1
            if not self.busy:
                self._on_idle()
            if cell in self._again:
                self._again.remove(cell)
                await trio.lowlevel.checkpoint()
            elif cell.alive:
                self._asleep[cell] = task
                await trio.lowlevel.wait_task_rescheduled(abort)
            else:
                del self._asleep[cell]
                return
