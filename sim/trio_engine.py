"""The trio engine: the actors run as the tasks that a real machine runs, in virtual time and a seeded order.

Timers and frames stay on the agenda, since a trio task or sleep for each would cost several times as much. The last
actor to fall idle takes the next thing off it. All state is in the cells, so the tasks end with each `run`, and a
world can be forked between runs.

This is the one module that touches trio's private names.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from heapq import heappop
from typing import Any

import trio
from trio._core import _run

from uberbot.actors.cell import Cell
from uberbot.actors.tasks import Tasks
from uberbot.sim.agenda import Agenda, Stream
from uberbot.sim.engine import SLACK_S, StepEngine


class _Clock(trio.abc.Clock):
    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda

    def start_clock(self) -> None:
        pass

    def current_time(self) -> float:
        return self._agenda.now_s

    def deadline_to_sleep_time(self, deadline: float) -> float:
        return 0.0


class TrioEngine(StepEngine):
    def __init__(self, agenda: Agenda, stream: Stream) -> None:
        super().__init__(agenda)
        self._stream = stream
        self._tasks: Tasks | None = None

    def ready(self, cell: Cell) -> None:
        if self._tasks:
            self._tasks.ready(cell)
        else:
            self.waiting.append(cell)

    def run(self, until_s: float) -> None:
        with self._seeded():
            try:
                trio.run(self._serve, until_s + SLACK_S, clock=_Clock(self.agenda))
            except BaseExceptionGroup as group:
                raise group.exceptions[0] from None
        self.agenda.now_s = max(self.agenda.now_s, until_s)

    def shuffle(self, batch: list[trio.lowlevel.Task]) -> None:
        """Orders the runnable tasks for trio. Going by name makes the order the same however a run is divided."""
        if len(batch) > 1 and self._tasks:
            batch.sort(key=lambda task: task.name)
            self._stream.shuffle(batch)

    async def _serve(self, last_s: float) -> None:
        agenda, heap = self.agenda, self.agenda.heap
        done = trio.Event()

        def proceed() -> None:
            while not tasks.busy:
                if not heap or heap[0][0] > last_s:
                    self._tasks = None
                    done.set()
                    return
                agenda.now_s, _, happen, subject = heappop(heap)
                happen(subject)

        await trio.lowlevel.checkpoint()  # trio's own tasks start up, and stay out of the seeded order.
        try:
            async with trio.open_nursery() as nursery:
                tasks = self._tasks = Tasks(nursery, proceed)
                while self.waiting:
                    tasks.ready(self.waiting.popleft())
                proceed()
                await done.wait()
                nursery.cancel_scope.cancel()
        finally:
            self._tasks = None

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        private: Any = _run
        saved = private._ALLOW_DETERMINISTIC_SCHEDULING, private._r
        private._ALLOW_DETERMINISTIC_SCHEDULING, private._r = True, self
        try:
            yield
        finally:
            private._ALLOW_DETERMINISTIC_SCHEDULING, private._r = saved
