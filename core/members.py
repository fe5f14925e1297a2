"""The person's machines, and which of them can be reached."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from uberbot.core.errors import BadInput
from uberbot.core.limits import checked_name
from uberbot.core.stamps import MachineId


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    address: str
    """Where to dial it. Empty for a machine that only dials out."""
    certificate: str = ""


def checked_machine_name(name: str) -> str:
    if name in ("here", "none", "auto") or "~" in name or name != name.strip():
        raise BadInput(
            f"a machine cannot be named {name!r}: here, none, auto and ~ mean something else in commands,"
            " and spaces at either end are invisible; choose another name"
        )
    return checked_name("machine name", name)


def reachable(
    me: MachineId, linked: Iterable[MachineId], published: Mapping[MachineId, Iterable[MachineId]]
) -> frozenset[MachineId]:
    """`me`, its live links, and theirs. A machine's published links count only once it is itself reached,
    so the stale word of an absent machine misleads nobody."""
    frontier = set(linked)
    reached = {me} | frontier
    while frontier:
        frontier = {peer for machine in frontier for peer in published.get(machine, ())} - reached
        reached |= frontier
    return frozenset(reached)
