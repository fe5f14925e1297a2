"""How a pin moves without any slot running twice.

The person's `Wish` changes nothing by itself. Permission to run is a numbered `Grant`, and only a grant's owner
writes the next one, so grants form one chain and each carries the slots claimed under the ones before.

Any replica may be running an unpinned routine, so pinning one takes two rounds. First each replica says that it
has seen the wish, while the routine runs on: an absent machine leaves the pin pending but stops nothing. Once all
have, each says that it has stopped. Then the owner grants.
"""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass

from uberbot.core.slots import SlotRange
from uberbot.core.stamps import MachineId, Stamp


@dataclass(frozen=True, slots=True)
class Wish:
    stamp: Stamp
    to: MachineId | None


@dataclass(frozen=True, slots=True, order=True)
class Grant:
    number: int
    wish: Stamp
    """The wish that this grant fulfils."""
    owner: MachineId
    pinned: bool
    claimed: tuple[SlotRange, ...] = ()


@dataclass(frozen=True, slots=True)
class Consent:
    """One replica's part in ending the unpinned grant of this number."""

    number: int
    stopped: bool
    claimed: tuple[SlotRange, ...] = ()


def pending(wish: Wish | None, grant: Grant) -> Wish | None:
    return wish if wish and wish.stamp > grant.wish else None


def consents_to(grant: Grant, consents: Mapping[MachineId, Consent]) -> dict[MachineId, Consent]:
    return {machine: consent for machine, consent in consents.items() if consent.number == grant.number}


def may_grant(
    me: MachineId, wish: Wish, grant: Grant, consents: Mapping[MachineId, Consent], replicas: Set[MachineId]
) -> bool:
    if grant.pinned:
        return me == grant.owner
    steward = grant.owner if grant.owner in replicas else min(replicas)
    stopped = {machine for machine, consent in consents.items() if consent.stopped}
    return me == steward and (wish.to is None or stopped >= replicas)


def next_grant(me: MachineId, wish: Wish, grant: Grant, claimed: Iterable[SlotRange]) -> Grant:
    return Grant(grant.number + 1, wish.stamp, wish.to or me, wish.to is not None, compact(claimed))


def compact(ranges: Iterable[SlotRange]) -> tuple[SlotRange, ...]:
    """Drops each range that another has grown out of."""
    return tuple({(slots.first, slots.zone): slots for slots in sorted(ranges)}.values())
