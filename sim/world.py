"""A scenario in motion: advance it, interfere with it, fork it, and have it judged."""

from collections import deque
from copy import deepcopy
from dataclasses import replace
from os import PathLike
from typing import Any, Self

from uberbot.core.errors import BadInput, unknown
from uberbot.core.limits import SIMULATED_S_MAX
from uberbot.core.timetext import parse_duration
from uberbot.sim import view
from uberbot.sim.bugs import parts_for
from uberbot.sim.checks import judge
from uberbot.sim.cluster import Cluster, EngineName
from uberbot.sim.history import Event
from uberbot.sim.result import Result
from uberbot.sim.scenario import Scenario
from uberbot.sim.steps import Action, Step
from uberbot.sim.validation import Story
from uberbot.sim.verbs import Verbs


class World(Verbs[None]):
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
        self._story = Story(given)
        self._ahead = deque(given.steps)
        self._taken: list[Step] = []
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
        return replace(
            self.cluster.scenario, duration=self.now_s, seed=self.seed, engine=self.engine, steps=tuple(self._taken)
        )

    def advance(self, duration: float | str) -> None:
        until_s = round(self.now_s + parse_duration(duration), 6)
        if until_s > SIMULATED_S_MAX:
            raise BadInput(f"{duration!r} would take the world past the limit of ten years")
        while self._ahead and self._ahead[0].at <= until_s:
            self.cluster.engine.run(self._ahead[0].at)
            self._take(self._ahead.popleft())
        self.cluster.engine.run(until_s)

    def do(self, action: Action) -> None:
        self._take(Step(self.now_s, action))
        self.advance(0)

    def fork(self) -> Self:
        """An independent world with the same past. Left alone, it has the same future too."""
        return deepcopy(self)

    def holders(self) -> dict[str, int]:
        """The machines that act as holder now, each with its term."""
        replicas = {name: view.replica_of(node) for name, node in self.cluster.nodes.items() if node.state == "up"}
        return {name: replica.holder.held.term for name, replica in replicas.items() if replica and replica.holder.held}

    def shown(self, machine: str) -> dict[str, Any]:
        """What a machine would show now: the fields of its `final` event, or of `member` if it has no replica."""
        if not (node := self.cluster.nodes.get(machine)):
            raise BadInput(unknown("machine", machine, self.cluster.nodes))
        if not node.process:
            raise BadInput(f"{machine} is down, so it shows nothing; restart it first")
        replica = view.replica_of(node)
        return view.shown(node, replica) if replica else view.stored(node)

    def result(self) -> Result:
        """Judges the run as if it ended now. The world can go on afterwards."""
        history = list(self.history)
        for name, node in self.cluster.nodes.items():
            if node.state == "up":
                history.append(
                    self.cluster.history.event("final" if view.replica_of(node) else "member", **self.shown(name))
                )
        scenario = self.scenario
        return Result(scenario, history, judge(scenario, history), self.cluster.network.deliveries)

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
