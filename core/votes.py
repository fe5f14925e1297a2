"""How a never-twice routine gets a majority for a slot.

A voter votes once for each slot, durably, so two candidates cannot both have a majority. The candidate votes last:
a holder that is cut off spends no vote, and the slot can still run when the machines meet.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from uberbot.core.routines import Routine
from uberbot.core.slots import SlotRange
from uberbot.core.stamps import MachineId, Origin, machine_of


@dataclass(frozen=True, slots=True)
class Bid:
    slot_id: int
    zone: str


@dataclass(frozen=True, slots=True)
class Vote:
    origin: Origin
    candidate: MachineId
    slots: SlotRange


def tally(routine: Routine, votes: Iterable[Vote], slot_id: int) -> dict[MachineId, MachineId]:
    """Whom each voter has voted for."""
    return {machine_of(vote.origin): vote.candidate for vote in votes if vote.slots.has(routine.schedule, slot_id)}


def lacking(routine: Routine, cast: Mapping[MachineId, MachineId], candidate: MachineId) -> int:
    """How many more votes `candidate` needs."""
    return len(routine.voters) // 2 + 1 - sum(choice == candidate for choice in cast.values())


def should_vote(me: MachineId, routine: Routine, cast: Mapping[MachineId, MachineId], candidate: MachineId) -> bool:
    return me in routine.voters and me not in cast and (me != candidate or lacking(routine, cast, me) <= 1)


def deadlocked(routine: Routine, cast: Mapping[MachineId, MachineId]) -> bool:
    """Whether the votes are so split that nobody can reach a majority."""
    leader = max(Counter(cast.values()).values(), default=0)
    return leader + len(routine.voters) - len(cast) <= len(routine.voters) // 2
