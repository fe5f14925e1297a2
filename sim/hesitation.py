"""A busy processor: an actor that has work may have to wait for its turn.

An engine alone empties every mailbox after each delivery. On a real machine messages pile up meanwhile, and one actor
overtakes another, which is how a beat comes to wait while a link commits a higher ballot.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from uberbot.actors.cell import Cell

if TYPE_CHECKING:
    from uberbot.sim.node import Node

WAITS_PER_HOP = 4
"""The most actors that a message passes through on one machine: a link, the machine, a replica, and a link again."""


class Hesitation:
    """The `Scheduler` port of a machine in a scenario with an `actor_delay`. Half of the turns come at once."""

    def __init__(self, node: Node) -> None:
        self._node = node

    def ready(self, cell: Cell) -> None:
        node, cluster = self._node, self._node.cluster
        if cluster.network.instant or (share := node.stream.uniform(-1, 1)) <= 0:
            cluster.engine.ready(cell)
        else:
            node.clock.after(share * cluster.scenario.actor_delay, cluster.engine.ready, cell)
