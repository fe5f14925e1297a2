"""Hybrid logical clocks.

A stamp orders writes and never schedules anything. A new stamp is above every stamp that its machine has seen,
whatever the wall clock says, and no two writes share one.
"""

from typing import NamedTuple, TypeAlias

MachineId: TypeAlias = str
Origin: TypeAlias = str
"""One process of one machine. It is new at each start, so a restored disk never reuses a tag."""


class Stamp(NamedTuple):
    wall_ms: int
    tick: int
    origin: Origin

    def __str__(self) -> str:
        return f"{self.wall_ms}.{self.tick}.{self.origin}"


BEFORE_ALL = Stamp(0, 0, "")


def origin_of(machine: MachineId, incarnation: int) -> Origin:
    return f"{machine}.{incarnation:x}"


def machine_of(origin: Origin) -> MachineId:
    return origin.rpartition(".")[0]


def next_stamp(latest: Stamp, wall_s: float, origin: Origin) -> Stamp:
    wall_ms = int(wall_s * 1000)
    if wall_ms > latest.wall_ms:
        return Stamp(wall_ms, 0, origin)
    return Stamp(latest.wall_ms, latest.tick + 1, origin)
