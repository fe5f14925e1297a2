"""A machine's two clocks: a wall clock that can be wrong, and a monotonic one that stops while it sleeps."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, nextafter
from typing import Any, TypeAlias, TypeVar

from uberbot.actors.cell import Cell
from uberbot.sim.agenda import Agenda

T = TypeVar("T")
_Timer: TypeAlias = tuple[float, Callable[[Any], None], Any]


@dataclass(frozen=True, slots=True)
class Wall:
    """Reads `start_s + t + error_s` at the true time `since_s`, and gains `drift` seconds a second from then."""

    start_s: float
    error_s: float = 0.0
    drift: float = 0.0
    since_s: float = 0.0

    def read_s(self, t: float) -> float:
        return self.start_s + t + self.error_s + self.drift * (t - self.since_s)

    def skewed(self, t: float, by_s: float, drift: float | None) -> "Wall":
        error_s = self.error_s + self.drift * (t - self.since_s) + by_s
        return Wall(self.start_s, error_s, self.drift if drift is None else drift, t)


class VirtualClock:
    """The `Clock` port."""

    def __init__(self, agenda: Agenda, start_s: float) -> None:
        self.wall = Wall(start_s)
        self._agenda = agenda
        self._slept_s = 0.0
        self._asleep_since_s: float | None = None
        self._overslept: list[_Timer] = []

    def wall_s(self) -> float:
        return self.wall.read_s(self._agenda.now_s)

    def monotonic_s(self) -> float:
        return self._agenda.now_s - self._slept_s

    def alarm(self, at_s: float, cell: Cell) -> None:
        self._plan((at_s, _ring, (cell, at_s)))

    def after(self, delay_s: float, happen: Callable[[T], None], subject: T) -> None:
        self._plan((self.monotonic_s() + delay_s, happen, subject))

    def sleep(self) -> None:
        self._asleep_since_s = self._agenda.now_s

    def wake(self) -> float:
        """Returns how long it slept."""
        nap_s = 0.0 if self._asleep_since_s is None else self._agenda.now_s - self._asleep_since_s
        self._slept_s, self._asleep_since_s = self._slept_s + nap_s, None
        while self._overslept:
            self._plan(self._overslept.pop(0))
        return nap_s

    def _plan(self, timer: _Timer) -> None:
        true_s = timer[0] + self._slept_s
        while true_s - self._slept_s < timer[0]:  # Rounding must not make a timer early.
            true_s = nextafter(true_s, inf)
        self._agenda.plan(max(true_s, self._agenda.now_s), self._expire, timer)

    def _expire(self, timer: _Timer) -> None:
        if self._asleep_since_s is not None:
            self._overslept.append(timer)
        elif self._agenda.now_s - self._slept_s < timer[0]:
            self._plan(timer)
        else:
            timer[1](timer[2])


def _ring(alarm: tuple[Cell, float]) -> None:
    cell, at_s = alarm
    if cell.alive and cell.alarm_s == at_s:
        cell.ring()


def is_spent(subject: object) -> bool:
    """Whether an entry on the agenda is an alarm that has since been replaced."""
    match subject:
        case (_, _, (Cell() as cell, at_s)):
            return not cell.alive or cell.alarm_s != at_s
    return False
