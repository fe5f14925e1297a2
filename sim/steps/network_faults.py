"""The steps that break and mend paths."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from uberbot.sim.fields import Latency, Name, between
from uberbot.sim.steps import Action
from uberbot.sim.topology import Topology

if TYPE_CHECKING:
    from uberbot.sim.cluster import Cluster


class Reshape(Action):
    def reshape(self, topology: Topology) -> None:
        raise NotImplementedError

    def apply(self, cluster: Cluster) -> None:
        self.reshape(cluster.network.topology)
        cluster.network.refresh()


@dataclass(frozen=True)
class Partition(Reshape):
    sentence = "the network splits: "
    groups: tuple[tuple[Name, ...], ...]

    def machines(self) -> Iterator[tuple[str, str]]:
        return (("groups", machine) for group in self.groups for machine in group)

    def reshape(self, topology: Topology) -> None:
        topology.partition(self.groups)

    def __str__(self) -> str:
        return self.sentence + " | ".join(", ".join(group) for group in self.groups)


@dataclass(frozen=True)
class OnPath(Reshape):
    from_: Name = field(metadata={"label": "from"})
    to: Name

    def machines(self) -> Iterator[tuple[str, str]]:
        return iter([("from", self.from_), ("to", self.to)])


class Cut(OnPath):
    sentence = "traffic from {from_} to {to} vanishes"

    def reshape(self, topology: Topology) -> None:
        topology.cut(self.from_, self.to)


@dataclass(frozen=True)
class Degrade(OnPath):
    sentence = "the path between {from_} and {to} degrades"
    latency: Latency | None = None
    resets: Annotated[float, between(0, 1)] = 0.0

    def reshape(self, topology: Topology) -> None:
        topology.degrade(self.from_, self.to, self.latency, self.resets)


class Heal(Reshape):
    sentence = "the network heals"

    def reshape(self, topology: Topology) -> None:
        topology.heal()
