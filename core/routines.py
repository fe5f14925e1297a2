"""What a routine is, and which of its slots is due."""

from dataclasses import dataclass
from math import inf
from typing import Literal, Self, TypeAlias

from uberbot.core.errors import BadInput
from uberbot.core.schedules import Once, Schedule, Slot
from uberbot.core.stamps import MachineId

Action: TypeAlias = Literal["prompt", "remind"]
Mode: TypeAlias = Literal["unpinned", "pinned", "never-twice"]


@dataclass(frozen=True, slots=True)
class Routine:
    """The schedule, zone and voters never change, because claims and votes are ranges over the slots."""

    name: str
    schedule: Schedule
    action: Action
    text: str
    zone: str | None = None
    """None follows the person's zone."""
    voters: tuple[MachineId, ...] = ()
    """Only a never-twice routine has any."""
    too_late_s: float | None = None
    """A slot that cannot start within this long is missed."""

    def is_too_late(self, slot_s: float, now_s: float) -> bool:
        return self.too_late_s is not None and now_s - slot_s > self.too_late_s


def checked_too_late(too_late_s: float | None) -> float | None:
    if too_late_s is not None and too_late_s < 1:
        raise BadInput("no run could start within that long of its slot; allow 1s or more")
    return too_late_s


@dataclass(frozen=True, slots=True)
class Active:
    """The stretch in which slots fall due: from when the routine was made or resumed until it is paused."""

    since_s: float
    paused_s: float | None = None

    def admits(self, schedule: Schedule, slot: Slot) -> bool:
        # A one-time routine never expires, so a pause only puts it off.
        return slot.at_s > self.since_s or isinstance(schedule, Once)


@dataclass(frozen=True, slots=True)
class Window:
    """The stretch of time in which one slot is the latest."""

    zone: str
    latest: Slot | None
    until_s: float

    @classmethod
    def around(cls, schedule: Schedule, zone: str, now_s: float) -> Self:
        following = schedule.next(now_s, zone)
        return cls(zone, schedule.latest(now_s, zone), following.at_s if following else inf)

    def holds(self, zone: str, now_s: float) -> bool:
        return zone == self.zone and (self.latest.at_s if self.latest else -inf) <= now_s < self.until_s
