"""A scenario in motion: advance it, interfere with it, fork it, and have it judged."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from math import ceil, inf
from os import PathLike
from typing import Any, Self

from uberbot.core.errors import BadInput, Refused, unknown
from uberbot.core.limits import SIMULATED_S_MAX
from uberbot.core.timetext import format_duration, parse_duration
from uberbot.sim import view
from uberbot.sim.bugs import parts_for
from uberbot.sim.checks import judge
from uberbot.sim.cluster import Cluster, EngineName
from uberbot.sim.copying import copied
from uberbot.sim.display import summaries
from uberbot.sim.display.markup import Table
from uberbot.sim.exploring import Explorable
from uberbot.sim.history import Event
from uberbot.sim.log import Log
from uberbot.sim.node import Node
from uberbot.sim.result import Result
from uberbot.sim.scenario import Scenario, When
from uberbot.sim.snapshot import Snapshot
from uberbot.sim.steps import Action, Step
from uberbot.sim.validation import Story
from uberbot.sim.verbs import Verbs


class World(Verbs[None], Explorable):
    """The scenario's own steps happen as time reaches them. A verb such as `crash("desk")` happens at once."""

    def __init__(
        self,
        scenario: Scenario | str | PathLike[str],
        seed: int | None = None,
        *,
        engine: EngineName | None = None,
        rules: str | None = None,
        plant: str | None = None,
    ) -> None:
        given = scenario if isinstance(scenario, Scenario) else Scenario.load(scenario)
        self.seed = given.seed if seed is None else seed
        self.engine = engine or given.engine or "step"
        if self.engine not in ("step", "trio"):
            raise BadInput(unknown("engine", self.engine, ("step", "trio")))
        self.cluster = Cluster(given, self.seed, self.engine, parts_for(rules, plant))
        self._rules, self._plant = rules, plant
        self._story = Story(given)
        self._ahead = deque(given.steps)
        self._taken = Log[Step]()
        self.advance(0)

    @property
    def now_s(self) -> float:
        """True seconds since the start."""
        return round(self.cluster.agenda.now_s, 6)

    @property
    def history(self) -> list[Event]:
        return self.cluster.history.events

    @property
    def scenario(self) -> Scenario:
        """The story so far, with what was done by hand. Running it gives this world's history."""
        steps = tuple(self._taken.entries())
        return replace(self.cluster.scenario, duration=self.now_s, seed=self.seed, engine=self.engine, steps=steps)

    def advance(self, duration: float | str) -> None:
        until_s = round(self.now_s + parse_duration(duration), 6)
        if until_s > SIMULATED_S_MAX:
            raise BadInput(f"{duration!r} would take the world past the limit of ten years")
        while self._ahead and self._ahead[0].at <= until_s:
            self.cluster.engine.run(self._ahead[0].at)
            self._take(self._ahead.popleft())
        self.cluster.engine.run(until_s)

    def advance_to(self, when: When) -> None:
        """`when` is a duration since the start, or an instant."""
        if (until_s := self.cluster.scenario.seconds(when, "when")) < self.now_s:
            raise BadInput(f"{when} has passed, as {format_duration(self.now_s)} have gone by; to go back, keep a fork")
        self.advance(until_s - self.now_s)

    def run_until(self, condition: Callable[[Self], object], within: float | str = "1d") -> float:
        """Stops at the first event after which `condition(world)` is true, and returns the seconds that it took."""
        since_s, heap = self.now_s, self.cluster.agenda.heap
        last_s = round(since_s + parse_duration(within), 6)
        while not condition(self):
            if self.now_s >= last_s:
                raise Refused(f"the condition is still false after {within}; to wait longer, raise `within`")
            # A scenario counts in microseconds, so stopping between two would make a world that no file replays.
            event_s = max(ceil(heap[0][0] * 1e6) / 1e6, self.now_s + 1e-6) if heap else inf
            self.advance(min(event_s, self._ahead[0].at if self._ahead else inf, last_s) - self.now_s)
        return round(self.now_s - since_s, 6)

    def do(self, action: Action) -> None:
        self._take(Step(self.now_s, action))
        self.advance(0)

    def fork(self) -> Self:
        """An independent world with the same past. Left alone, it has the same future too."""
        return copied(self, {id(self._ahead): self._ahead.copy()})  # Steps never change.

    def holders(self) -> dict[str, int]:
        """The machines that act as holder now, each with its term."""
        replicas = {name: view.replica_of(node) for name, node in self.cluster.nodes.items() if node.state == "up"}
        return {name: replica.holder.held.term for name, replica in replicas.items() if replica and replica.holder.held}

    def machine(self, name: str) -> Snapshot:
        """Its state, clock, lease, memory and mailboxes as they are now."""
        return Snapshot.of(self._node(name))

    def compare(self, other: "World", names: tuple[str, str] = ("this", "other")) -> Table:
        """Where the machines of two worlds differ now, in state, lease or memory."""
        machines = self.cluster.scenario.machines
        if set(machines) != set(other.cluster.scenario.machines):
            raise BadInput("these worlds have different machines; compare a world with a fork of it")
        return summaries.differences(list(map(self.machine, machines)), list(map(other.machine, machines)), names)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a scenario file that replays this world, with what was done by hand."""
        self.scenario.save(path)

    def shown(self, machine: str) -> dict[str, Any]:
        """What a machine would show now: the fields of its `final` event, or of `member` if it has no replica."""
        if not (process := self._node(machine).process):
            raise BadInput(f"{machine} is down, so it shows nothing; restart it first")
        return view.shown(process.host, self.cluster.bot)

    def result(self) -> Result:
        """Judges the run as if it ended now. The world can go on afterwards."""
        history = list(self.history)
        for name, node in self.cluster.nodes.items():
            if node.serves:
                shown = self.shown(name)
                history.append(self.cluster.history.event(view.event_of(shown), **shown))
        scenario = self.scenario
        deliveries = self.cluster.network.deliveries
        return Result(scenario, history, judge(scenario, history), deliveries, self._rules, self._plant)

    def __repr__(self) -> str:
        return f"<World at {format_duration(self.now_s)}, holders {self.holders()}>"

    def _repr_html_(self) -> str:
        return summaries.of_world(self)

    def _judged(self) -> Result:
        return self.result()

    def _node(self, name: str) -> Node:
        if name not in self.cluster.nodes:
            raise BadInput(unknown("machine", name, self.cluster.nodes))
        return self.cluster.nodes[name]

    def _take(self, step: Step) -> None:
        self._story.admit(step)
        self._taken.append(step)
        self.cluster.history.record("step", **step.to_event())
        step.action.apply(self.cluster)


def run(
    scenario: Scenario | str | PathLike[str],
    seed: int | None = None,
    *,
    engine: EngineName | None = None,
    rules: str | None = None,
    plant: str | None = None,
) -> Result:
    """Plays a scenario to its end, and judges it. One scenario, seed and engine always give one history."""
    world = World(scenario, seed, engine=engine, rules=rules, plant=plant)
    world.advance(world.cluster.scenario.end_s)
    return world.result()
