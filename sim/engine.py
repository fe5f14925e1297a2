"""The step engine: a plain loop that takes the next thing off the agenda and runs the actors that it wakes."""

from collections import deque
from heapq import heappop

from uberbot.actors.cell import Cell
from uberbot.sim.agenda import Agenda

SLACK_S = 1e-7
"""What is due at an instant still happens when rounding has put it a hair later."""


class StepEngine:
    """The `Scheduler` port."""

    def __init__(self, agenda: Agenda) -> None:
        self.agenda = agenda
        self.waiting: deque[Cell] = deque()

    def ready(self, cell: Cell) -> None:
        self.waiting.append(cell)

    def drain(self) -> None:
        """Runs the actors until none has work, with no time passing."""
        while self.waiting:
            self.waiting.popleft().run()

    def run(self, until_s: float) -> None:
        agenda, heap, waiting = self.agenda, self.agenda.heap, self.waiting
        last_s = until_s + SLACK_S
        while True:
            while waiting:
                waiting.popleft().run()
            if not heap or heap[0][0] > last_s:
                break
            agenda.now_s, _, happen, subject = heappop(heap)
            happen(subject)
        agenda.now_s = max(agenda.now_s, until_s)
