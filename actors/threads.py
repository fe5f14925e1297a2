"""Every machine's threads as this one has them, and the writing of its own.

A thread's key is named `machine/place`, and only that machine writes it. The person's answer goes in a key of the same
name, from any machine, and the thread's machine acts on it.
"""

from collections.abc import Iterator
from copy import copy, deepcopy
from typing import Any, Self

from uberbot.actors.kinds import ANSWER, SHARED, THREAD, Kind
from uberbot.actors.ledger import Ledger, Table
from uberbot.core.registers import Register
from uberbot.core.stamps import MachineId, machine_of
from uberbot.core.threads import Answer, Desk, Thread


class _Desks(Table[Thread]):
    """Files each thread on its machine's desk, and keeps none by name."""

    def __init__(self, kind: Kind[Thread], scope: str) -> None:
        super().__init__(kind, scope)
        self.desks: dict[MachineId, Desk] = {}

    def take(self, name: str, register: Register) -> None:
        self.revision += 1
        machine, _, place = name.rpartition("/")
        if place.isdecimal():
            if machine not in self.desks:
                self.desks[machine] = Desk()
            self.desks[machine].put(int(place), register.versions[-1].stamp, self.kind.read(register))

    def clear(self) -> None:
        self.desks.clear()

    def __deepcopy__(self, memo: Any) -> Self:
        twin = copy(self)
        twin.desks = deepcopy(self.desks, memo)
        return twin


class Threads:
    def __init__(self, ledger: Ledger) -> None:
        table = ledger.table(THREAD, SHARED, _Desks)
        assert isinstance(table, _Desks)
        self.desks = table.desks
        self.answers = ledger.table(ANSWER, SHARED)
        self.me = machine_of(ledger.origin)
        self._ledger = ledger

    @property
    def own(self) -> Desk:
        return self.desks.get(self.me) or Desk()

    def write(self, thread: Thread) -> None:
        place, *strays = self.own.places(thread.id) or (self.own.vacancy(),)
        for stray in strays:
            self._ledger.write(THREAD, SHARED, f"{self.me}/{stray}", None)
        self._ledger.write(THREAD, SHARED, f"{self.me}/{place}", thread)

    def erase(self, thread_id: str) -> None:
        for place in self.own.places(thread_id):
            self._ledger.write(THREAD, SHARED, f"{self.me}/{place}", None)

    def answer(self, machine: MachineId, thread: Thread, answer: Answer) -> None:
        self._ledger.write(ANSWER, SHARED, f"{machine}/{self.desks[machine].places(thread.id)[0]}", answer)

    def own_answers(self) -> Iterator[Answer]:
        return (answer for name, answer in self.answers.items() if name.rpartition("/")[0] == self.me)
