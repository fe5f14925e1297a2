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

Outcome: TypeAlias = Literal["running", "ran", "failed", "interrupted"]
_FINISHED = frozenset({"ran", "failed"})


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
    earlier_runs: int = 0
    earlier_failures: int = 0

    @property
    def failures(self) -> int:
        return self.earlier_failures + (self.outcome == "failed")

    @property
    def successes(self) -> int:
        return self.earlier_runs - self.earlier_failures + (self.outcome == "ran")


def claim(previous: Claim | None, schedule: Schedule, slot_id: int, zone: str, origin: Origin, *, late: bool) -> Claim:
    """Extends this process's `previous` claim where that loses no detail, or else begins a new one."""
    if (
        previous
        and not late
        and previous.outcome in _FINISHED
        and (previous.slots.first == previous.slots.last or previous.earlier == previous.outcome)
        and previous.slots.precedes(schedule, slot_id, zone)
    ):
        extended = replace(previous.slots, last=slot_id)
        return Claim(
            origin, extended, previous.late, previous.outcome, "running", previous.earlier_runs + 1, previous.failures
        )
    return Claim(origin, SlotRange(slot_id, slot_id, zone), late)


def fold(older: Claim, newer: Claim, schedule: Schedule) -> Claim | None:
    """One claim for two that adjoin. It keeps their slots and their counts, but not which of the runs failed."""
    finished = {older.outcome, newer.outcome} <= _FINISHED
    if not (finished and older.slots.precedes(schedule, newer.slots.first, newer.slots.zone)):
        return None
    return replace(
        older,
        slots=replace(older.slots, last=newer.slots.last),
        outcome=newer.outcome,
        earlier_runs=older.earlier_runs + 1 + newer.earlier_runs,
        earlier_failures=older.failures + newer.earlier_failures,
    )


def among(ranges: Iterable[SlotRange], schedule: Schedule, slot_id: int) -> bool:
    return any(slots.has(schedule, slot_id) for slots in ranges)
