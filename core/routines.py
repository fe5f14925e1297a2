"""What a routine is, and which of its slots is due."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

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


@dataclass(frozen=True, slots=True)
class Active:
    """The stretch in which slots fall due: from when the routine was made or resumed until it is paused."""

    since_s: float
    paused_s: float | None = None

    def admits(self, schedule: Schedule, slot: Slot) -> bool:
        # A one-time routine never expires, so a pause only puts it off.
        return slot.at_s > self.since_s or isinstance(schedule, Once)


def due(schedule: Schedule, active: Active, zone: str, now_s: float) -> Slot | None:
    """The one slot that may run now. After downtime it is the latest; the earlier ones are missed."""
    slot = schedule.latest(now_s, zone)
    return slot if slot and active.paused_s is None and active.admits(schedule, slot) else None
