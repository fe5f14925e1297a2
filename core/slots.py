"""Sets of slots, and the claims on them.

"Already run" is membership in a set and never a high-water mark, so one wild clock cannot silence a routine.
Sets are kept as ranges, so their size follows the outages and not the runs. A range only ever grows.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal, TypeAlias

from uberbot.core.schedules import Schedule, Slot
from uberbot.core.stamps import Origin

Outcome: TypeAlias = Literal["running", "ran", "failed"]


@dataclass(frozen=True, slots=True, order=True)
class SlotRange:
    """Every slot that a schedule has in `zone`, from the id `first` to the id `last`."""

    first: int
    last: int
    zone: str

    def has(self, schedule: Schedule, slot_id: int) -> bool:
        if not self.first < slot_id < self.last:
            return slot_id in (self.first, self.last)
        slot = schedule.latest(schedule.instant_s(slot_id, self.zone), self.zone)
        return slot is not None and slot.id == slot_id

    def precedes(self, schedule: Schedule, slot_id: int, zone: str) -> bool:
        """Whether `slot_id` would extend this range with no gap."""
        if zone != self.zone or slot_id <= self.last:
            return False
        following = schedule.next(schedule.instant_s(self.last, zone), zone)
        return following is not None and following.id == slot_id

    def backwards(self, schedule: Schedule) -> Iterator[Slot]:
        slots = schedule.backwards(schedule.instant_s(self.last, self.zone), self.zone)
        return takewhile(lambda slot: slot.id >= self.first, slots)


@dataclass(frozen=True, slots=True)
class Claim:
    """Consecutive slots that one process took on. Only that process writes it."""

    origin: Origin
    slots: SlotRange
    late: bool
    """Of the first slot. A late run begins a claim of its own."""
    earlier: Outcome = "ran"
    """Of every slot but the last."""
    outcome: Outcome = "running"
    """Of the last slot."""


def claim(previous: Claim | None, schedule: Schedule, slot_id: int, zone: str, origin: Origin, *, late: bool) -> Claim:
    """Extends this process's `previous` claim where that loses no detail, or else begins a new one."""
    if (
        previous
        and not late
        and previous.outcome != "running"
        and (previous.slots.first == previous.slots.last or previous.earlier == previous.outcome)
        and previous.slots.precedes(schedule, slot_id, zone)
    ):
        return Claim(origin, replace(previous.slots, last=slot_id), previous.late, earlier=previous.outcome)
    return Claim(origin, SlotRange(slot_id, slot_id, zone), late)


def among(ranges: Iterable[SlotRange], schedule: Schedule, slot_id: int) -> bool:
    return any(slots.has(schedule, slot_id) for slots in ranges)
