"""When each machine was away, and when the network was impaired."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property

from uberbot.sim.checks.facts import Facts, Group, components
from uberbot.sim.history import Event
from uberbot.sim.steps.network_faults import Reshape
from uberbot.sim.topology import Topology


@dataclass(frozen=True, slots=True)
class Absence:
    machine: str
    how: str
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Weather:
    """The condition of the network from one step that changes it until the next."""

    start_s: float
    end_s: float
    topology: Topology

    @cached_property
    def sides(self) -> list[Group]:
        """Who could reach whom if all were awake."""
        graph = self.topology.graph
        return components(graph, (path for path in graph.edges if self.topology.carries(*path)))

    @property
    def cut_off(self) -> set[str]:
        """The machines that a fault keeps from the largest side. If none is the largest, that is all of them."""
        cut_off: set[str] = set()
        for whole in components(self.topology.graph, self.topology.graph.edges):
            largest, *others = sorted((side for side in self.sides if side <= whole), key=len, reverse=True)
            cut_off |= whole if others and len(others[0]) == len(largest) else whole - largest
        return cut_off


def absences(facts: Facts) -> Iterator[Absence]:
    """One that lasts to the end of the run ends at infinity, as a tenure does."""
    away: dict[str, Event] = {}
    for event in facts.history:
        if event["event"] in ("up", "down"):
            if down := away.pop(event["machine"], None):
                yield Absence(down["machine"], down["how"], down["t"], event["t"])
            if event["event"] == "down":
                away[event["machine"]] = event
    yield from (Absence(down["machine"], down["how"], down["t"], float("inf")) for down in away.values())


def weathers(facts: Facts) -> Iterator[Weather]:
    topology, since_s = facts.scenario.topology(), 0.0
    for t, action in facts.steps:
        if isinstance(action, Reshape):
            if t > since_s:
                yield Weather(since_s, t, deepcopy(topology))
            action.reshape(topology)
            since_s = t
    yield Weather(since_s, float("inf"), topology)
