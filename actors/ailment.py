"""A machine whose disk has failed a commit.

It can promise nothing, so to the others it is away: it has no links, holds no lease and runs nothing, and one of them
takes over. It still answers reads. Once a sizeable write goes through it begins again as a new process would, under a
new origin, because a commit that reported failure may have reached the disk after all.
"""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING

from uberbot.actors.addresses import MACHINE
from uberbot.actors.kinds import LOCAL, Kind
from uberbot.core.errors import Refused
from uberbot.core.limits import PAGE_BYTES_MAX
from uberbot.core.registers import Register, Version
from uberbot.core.stamps import BEFORE_ALL

if TYPE_CHECKING:
    from uberbot.actors.cell import Cell

_PROBE = Kind("probe", str, "latest")


class Ailment:
    def __init__(self, cause: Exception) -> None:
        self.cause = str(cause)
        self._probe_s: float | None = None

    def refusal(self) -> Refused:
        return Refused(
            f"the write was refused, because this machine cannot write to its disk ({self.cause});"
            " make room or mend the disk, and it will carry on by itself"
        )

    def settle(self, cell: Cell) -> float:
        """Stands in for every actor's own `settle`."""
        if cell.ledger.dirty:
            raise self.refusal()
        if cell.address != MACHINE:
            return inf
        now_s = cell.clock.monotonic_s()
        if self._probe_s is not None and now_s >= self._probe_s and self._has_room(cell) and cell.alive:
            cell.host.heal()
            return inf
        if self._probe_s is None or now_s >= self._probe_s:
            self._probe_s = now_s + cell.host.timing.deadline_s / 3
        return self._probe_s

    def _has_room(self, cell: Cell) -> bool:
        """A small write may fit where no page does, and the machine would then take the lease only to drop it again."""
        store = cell.ledger.store
        try:
            for padding in ("." * PAGE_BYTES_MAX, None):
                store.put(_PROBE.key(LOCAL), Register((Version(BEFORE_ALL, 0, padding),)))
                store.commit({}, cell.ledger.stamp())
        except store.failures:
            store.rollback()
            return False
        return True
