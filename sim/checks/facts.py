"""What the checks share: who was connected to whom when, who held, and how long things may take."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import TypeAlias

import networkx as nx

from uberbot.sim.checks.refusals import Refusals
from uberbot.sim.clock import Wall
from uberbot.sim.hesitation import WAITS_PER_HOP
from uberbot.sim.history import Event, by_kind
from uberbot.sim.scenario import Scenario
from uberbot.sim.steps import Action
from uberbot.sim.steps.machine_faults import Skew
from uberbot.sim.steps.network_faults import Reshape
from uberbot.sim.topology import Topology

Group: TypeAlias = frozenset[str]
Path: TypeAlias = tuple[str, str]


class Broken(Exception):
    def __init__(self, t: float, machines: Iterable[str], what: str) -> None:
        self.t, self.machines, self.what = t, set(machines), what


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(machines: Iterable[str]) -> str:
    *others, last = sorted(machines)
    return f"{', '.join(others)} and {last}" if others else last


def components(machines: Iterable[str], paths: Iterable[Path]) -> list[Group]:
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(sorted(machines))
    graph.add_edges_from(paths)
    return [frozenset(component) for component in nx.connected_components(graph)]


@dataclass
class Era:
    """A stretch with no fault, heal, start, wake or change of membership in it."""

    start_s: float
    end_s: float
    awake: Group
    replicas: Group
    paths: frozenset[Path]
    """Those that work, between machines that are awake."""
    flaky: frozenset[Path]
    """Those that may or may not: they reset connections, are too slow for a link's deadline, or lead only to a copy."""
    walls: dict[str, Wall]
    latency_s: float
    """The worst that any frame still in flight may have."""

    @cached_property
    def groups(self) -> list[Group]:
        """The connected groups. One that a flaky path joins to others is left out: nothing is promised of it."""
        sure = components(self.awake, self.paths)
        return [group for group in sure if all((a in group) == (b in group) for a, b in self.flaky)]


@dataclass(frozen=True, slots=True)
class Tenure:
    machine: str
    term: int
    start_s: float
    end_s: float


class Facts:
    def __init__(self, scenario: Scenario, history: Sequence[Event]) -> None:
        self.scenario = scenario
        self.history = history
        self.timing = scenario.timing
        self.end_s = scenario.end_s
        self.events = by_kind(history)
        self.steps = [
            (event["t"], step.action) for event, step in zip(self.events["step"], scenario.steps, strict=True)
        ]
        self.finals = {event["machine"]: event for event in self.events["final"]}
        self.views = self.finals | {event["machine"]: event for event in self.events["member"]}
        self.eras = list(self._eras())
        self._starts_s = [era.start_s for era in self.eras]
        self._pages = max((view["keys"] for view in self.views.values()), default=0) // scenario.page_keys

    def era(self, t: float) -> Era:
        return self.eras[bisect_right(self._starts_s, t) - 1]

    def during(self, start_s: float, end_s: float) -> list[Era]:
        """Every era that touches the interval, even for an instant."""
        first = max(bisect_right(self._starts_s, start_s - 1e-6) - 1, 0)
        return self.eras[first : bisect_right(self._starts_s, end_s)]

    def relay_s(self, era: Era) -> float:
        """For a link to open, and one frame to cross the longest chain. A dial can outlast a very short heartbeat."""
        overrun_s = max(0.0, self.timing.deadline_s - self.timing.redial_s)
        return (len(self.scenario.machines) + 6) * era.latency_s + overrun_s + 0.01

    def sync_s(self, era: Era) -> float:
        """For every key to cross the longest chain, a page at a time."""
        return self.relay_s(era) + len(self.scenario.machines) * (
            (self._pages + 2) * 2 * era.latency_s + self.timing.second_hand_s
        )

    def settle_s(self, era: Era) -> float:
        return 2 * self.timing.heartbeat_s + self.sync_s(era)

    def calm_groups(self) -> list[Group]:
        """The groups at the end, if the last fault is long enough ago for them to have converged."""
        last = self.eras[-1]
        return last.groups if self.end_s - last.start_s >= self.settle_s(last) else []

    @cached_property
    def knows_who_is_away(self) -> bool:
        """By the end, every stalled link has had time to show itself."""
        last = self.eras[-1]
        return not last.flaky and self.end_s - last.start_s >= self.settle_s(last) + self.timing.deadline_s + 1

    def settled(self, era: Era, group: Group) -> Iterator[tuple[float, float]]:
        """The stretches of an era in which the group has seen no change of ballot for long enough."""
        changes_s = [
            event["t"]
            for event in self.events["ballot"]
            if era.start_s <= event["t"] <= era.end_s and event["machine"] in group
        ]
        for start_s, end_s in zip([era.start_s, *changes_s], [*changes_s, era.end_s], strict=True):
            if start_s + self.settle_s(era) < end_s:
                yield start_s + self.settle_s(era), end_s

    def restored(self, machine: str, since_s: float = -inf, until_s: float = inf) -> bool:
        return any(
            event["how"] == "restore" and event["machine"] == machine and since_s <= event["t"] <= until_s
            for event in self.events["up"]
        )

    def departures_s(self, machine: str) -> list[float]:
        """When it left or demoted the bot."""
        return [b.start_s for a, b in pairwise(self.eras) if machine in a.replicas - b.replicas]

    @cached_property
    def tenures(self) -> list[Tenure]:
        tenures, holding = [], {}
        for event in self.history:
            if event["event"] == "hold":
                holding[event["machine"]] = event
            elif event["event"] == "release":
                tenures.append(Tenure(event["machine"], event["term"], holding.pop(event["machine"])["t"], event["t"]))
        tenures += [Tenure(hold["machine"], hold["term"], hold["t"], inf) for hold in holding.values()]
        return sorted(tenures, key=lambda tenure: tenure.start_s)

    def _eras(self) -> Iterator[Era]:
        scenario = self.scenario
        topology, actions = scenario.topology(), (action for _, action in self.steps)
        walls = dict.fromkeys(scenario.machines, Wall(scenario.start_s))
        replicas, refusals = set(scenario.replicas), Refusals()
        era = self._era(0.0, topology, replicas, refusals, walls, 0.0)
        for event in self.history:
            action: Action | None = next(actions) if event["event"] == "step" else None
            paths_moved = refusals.follow(event)
            if isinstance(action, Reshape):
                action.reshape(topology)
            elif isinstance(action, Skew):
                walls[action.machine] = walls[action.machine].skewed(event["t"], action.by, action.drift)
            elif event["event"] == "replica" and event["joined"] != (event["machine"] in replicas):
                replicas ^= {event["machine"]}
            elif not paths_moved:
                continue
            era.end_s = event["t"]
            yield era
            era = self._era(event["t"], topology, replicas, refusals, walls, era.latency_s)
        yield era

    def _era(
        self,
        t: float,
        topology: Topology,
        replicas: set[str],
        refusals: Refusals,
        walls: dict[str, Wall],
        slowest_s: float,
    ) -> Era:
        paths = frozenset(
            (a, b)
            for a, b in topology.graph.edges
            if refusals.may_welcome(a, b) and refusals.may_welcome(b, a) and topology.carries(a, b)
        )
        waits_s = WAITS_PER_HOP * self.scenario.actor_delay
        flaky = frozenset(
            (a, b)
            for a, b in paths
            if (quality := topology.quality(a, b)).resets
            or 2 * (quality.latency_s[1] + waits_s) >= self.timing.deadline_s
            or not (refusals.welcomes(a, b) and refusals.welcomes(b, a))
        )
        latency_s = max(slowest_s, *(q.latency_s[1] + waits_s for q in (topology.normal, *topology.degraded.values())))
        awake = frozenset(filter(refusals.serves, self.scenario.machines))
        return Era(t, self.end_s, awake, frozenset(replicas), paths - flaky, flaky, dict(walls), latency_s)
