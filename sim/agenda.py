"""True time, and everything that is due to happen in it: alarms, frames in flight and jobs, in one heap."""

from collections.abc import Callable
from heapq import heappush
from random import Random
from typing import Any, Self, TypeVar

T = TypeVar("T")


class Agenda:
    def __init__(self) -> None:
        self.now_s = 0.0
        self.heap: list[tuple[float, int, Callable[[Any], None], Any]] = []
        self.count = 0
        """Breaks ties, so that what is due at one instant happens in the order it was planned."""

    def plan(self, at_s: float, happen: Callable[[T], None], subject: T) -> None:
        self.count += 1
        heappush(self.heap, (at_s, self.count, happen, subject))


class Stream(Random):
    """One named source of chance. Each part of a world has its own, so removing a fault reshuffles little else."""

    @classmethod
    def named(cls, seed: int, name: str) -> Self:
        return cls(f"{seed} {name}")

    def __deepcopy__(self, memo: object) -> Self:
        twin = type(self)(0)
        twin.setstate(self.getstate())
        return twin
