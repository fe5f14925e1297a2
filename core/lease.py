"""Who runs the conversation.

A ballot only ever rises. Silence is measured on the monotonic clock, so no wall clock can cause a takeover.
"""

from collections.abc import Set
from dataclasses import dataclass
from typing import Literal, TypeAlias

from uberbot.core.stamps import MachineId, Stamp
from uberbot.core.timing import Timing

Reason: TypeAlias = Literal["promotion", "silence", "holder-gone", "request", "hand-over", "homecoming"]


@dataclass(frozen=True, slots=True, order=True)
class Ballot:
    term: int
    stamp: Stamp
    holder: MachineId
    reason: Reason


def patience_s(me: MachineId, holder: MachineId, replicas: Set[MachineId], timing: Timing, *, gone: bool) -> float:
    """How long `me` waits before it claims a term. Ranks take turns, so one claim arrives before a second is made.

    With evidence that the holder is `gone`, nobody waits out the grace.
    """
    rank = sum(other < me and other != holder for other in replicas)
    if gone:
        return rank * min(timing.stagger_s, 1.0)
    return timing.grace_s + rank * timing.stagger_s


def successor(
    candidates: Set[MachineId], chosen: MachineId | None, linked: Set[MachineId], reachable: Set[MachineId]
) -> MachineId | None:
    """Whom a departing holder hands over to: the chosen home, else a replica that it can see is alive."""
    return min(candidates & reachable, key=lambda other: (other != chosen, other not in linked, other), default=None)
