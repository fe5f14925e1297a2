"""What became of each slot. All of it is derived from the claims, so "missed" is never stored or contradicted."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Literal, TypeAlias

from uberbot.core.routines import Active
from uberbot.core.schedules import Schedule, Slot
from uberbot.core.slots import Claim, SlotRange
from uberbot.core.stamps import MachineId, Origin, machine_of

State: TypeAlias = Literal["due", "running", "ran", "failed", "interrupted", "away", "missed"]


@dataclass(frozen=True, slots=True)
class Run:
    slot: Slot
    machine: MachineId | None
    state: State
    late: bool = False
    duplicate: bool = False


@dataclass(frozen=True, slots=True)
class Duplicate:
    slot: Slot
    machines: tuple[MachineId, ...]


def duplicates(schedule: Schedule, claims: Collection[Claim]) -> list[Duplicate]:
    """The slots with more than one claim, in order."""
    origins: dict[int, set[Origin]] = defaultdict(set)
    instants_s: dict[int, int] = {}
    open_claims: list[Claim] = []
    for claim in sorted(claims, key=lambda claim: (claim.slots, claim.origin)):
        open_claims = [other for other in open_claims if other.slots.last >= claim.slots.first]
        # One origin overlaps itself only while half of a fold has arrived.
        for other in (other for other in open_claims if other.origin != claim.origin):
            shorter, longer = sorted([claim.slots, other.slots], key=lambda slots: slots.last)
            for slot in SlotRange(claim.slots.first, shorter.last, shorter.zone).backwards(schedule):
                if longer.has(schedule, slot.id):
                    origins[slot.id] |= {claim.origin, other.origin}
                    instants_s.setdefault(slot.id, slot.at_s)
        open_claims.append(claim)
    return [
        Duplicate(Slot(slot_id, instants_s[slot_id]), tuple(sorted(map(machine_of, origins[slot_id]))))
        for slot_id in sorted(origins)
    ]


def runs(
    schedule: Schedule,
    active: Active,
    claims: Collection[Claim],
    zone: str,
    now_s: float,
    *,
    unfinished: Callable[[Origin], State],
    refused: Callable[[int], bool],
    count: int,
) -> list[Run]:
    """The latest `count` runs and misses, oldest first.

    `unfinished` gives the state of a run that an origin began and has not ended. `refused` says whether a slot
    has been refused its majority, or is too late to run.
    """
    doubled = {duplicate.slot.id for duplicate in duplicates(schedule, claims)}

    def claimed(claim: Claim) -> Iterator[Run]:
        for slot in claim.slots.backwards(schedule):
            outcome = claim.outcome if slot.id == claim.slots.last else claim.earlier
            state = unfinished(claim.origin) if outcome == "running" else outcome
            late = claim.late and slot.id == claim.slots.first
            yield Run(slot, machine_of(claim.origin), state, late, slot.id in doubled)

    def unclaimed() -> Iterator[Run]:
        ranges = sorted(claim.slots for claim in claims)
        until_s = now_s if active.paused_s is None else min(now_s, active.paused_s)
        current = schedule.latest(now_s, zone) if active.paused_s is None else None
        slots = takewhile(lambda slot: active.admits(schedule, slot), schedule.backwards(until_s, zone))
        for slot in islice(slots, count):
            if not any(claimed.first <= slot.id <= claimed.last for claimed in ranges):
                yield Run(slot, None, "due" if slot == current and not refused(slot.id) else "missed")

    streams = [claimed(claim) for claim in sorted(claims, key=lambda claim: claim.origin, reverse=True)]
    newest_first = heapq.merge(*streams, unclaimed(), key=lambda run: run.slot.id, reverse=True)
    return list(islice(newest_first, count))[::-1]
