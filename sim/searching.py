"""Explores every order in which a small scenario's deliveries, timers and faults can happen.

Frames take no time here, so all that is due in an instant competes: the next frame of each connection, each timer,
and the scenario's next step, which may also come up to a heartbeat early. A point with several of these is a
choice. Past `depth` choices a run goes on in one fixed order, so every run reaches its end and is judged in full.

Two worlds are merged when their machines, frames in flight and histories are equal, however they got there.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from heapq import heapify
from os import PathLike
from typing import Any

from uberbot.core.errors import BadInput
from uberbot.sim.agenda import Stream
from uberbot.sim.clock import is_spent
from uberbot.sim.fingerprint import fingerprint
from uberbot.sim.network import End
from uberbot.sim.result import Result
from uberbot.sim.scenario import Scenario
from uberbot.sim.steps import Step
from uberbot.sim.world import World

_STEP = -1
"""The choice of the scenario's next step. Any other choice is the number of an entry on the agenda."""


@dataclass(frozen=True, slots=True)
class Search:
    states: int
    depth: int
    """The most choices in any run."""
    exhausted: bool
    """Every order was explored."""
    failure: Result | None

    @property
    def ok(self) -> bool:
        return self.failure is None

    def to_json(self) -> dict[str, Any]:
        failed = [check for check in self.failure.checks if not check.ok] if self.failure else []
        return {
            "ok": self.ok,
            "states": self.states,
            "depth": self.depth,
            "exhausted": self.exhausted,
            "failures": [{"check": check.name, "detail": check.detail} for check in failed],
        }


class _FixedJitter(Stream):
    """A machine's back-offs come out alike in every order, so that worlds can meet again. Incarnations are counted."""

    jitter = 0.0
    count = 0

    def random(self) -> float:
        return self.jitter

    def getrandbits(self, k: int, /) -> int:
        self.count += 1
        return self.count

    def __deepcopy__(self, memo: object) -> "_FixedJitter":
        twin = _FixedJitter(0)
        twin.jitter, twin.count = self.jitter, self.count
        return twin


class _Branch(World):
    """A world that is told what happens next, one event at a time."""

    def begin(self) -> None:
        self.cluster.network.instant = True
        self.cluster.network.refresh()
        for node in self.cluster.nodes.values():
            vars(node.stream)["jitter"] = node.stream.random()
            node.stream.__class__ = _FixedJitter  # In place, since the running process holds it too.

    def choices(self) -> list[int]:
        scenario, heap = self.cluster.scenario, self.cluster.agenda.heap
        step_s = self._ahead[0].at if self._ahead else None
        next_s = min(heap[0][0] if heap else scenario.end_s, scenario.end_s if step_s is None else step_s)
        firsts: dict[object, int] = {}
        for _, number, happen, _ in sorted(entry for entry in heap if entry[0] <= next_s):
            owner = getattr(happen, "__self__", None)
            firsts.setdefault(owner if isinstance(owner, End) else number, number)
        early = step_s is not None and step_s - scenario.timing.heartbeat_s < next_s
        return [*firsts.values(), *([_STEP] if early else [])]

    def choose(self, choice: int) -> None:
        agenda = self.cluster.agenda
        if choice == _STEP:
            step = self._ahead.popleft()
            agenda.now_s = min([step.at, *(entry[0] for entry in agenda.heap[:1])])
            self._take(Step(self.now_s, step.action))
        else:
            entry = next(entry for entry in agenda.heap if entry[1] == choice)
            agenda.heap.remove(entry)
            heapify(agenda.heap)
            agenda.now_s, _, happen, subject = entry
            happen(subject)
        self.cluster.engine.drain()
        agenda.heap[:] = sorted(entry for entry in agenda.heap if not is_spent(entry[3]))

    def finish(self) -> Result:
        self.advance(max(0.0, self.cluster.scenario.end_s - self.now_s))
        return self.result()


def search(
    scenario: Scenario | str | PathLike[str],
    depth: int,
    *,
    rules: str | None = None,
    plant: str | None = None,
    progress: Callable[[int], None] = lambda _: None,
) -> Search:
    """Stops at the first run that fails a check. Ctrl-C stops it too, with what it has covered."""
    given = scenario if isinstance(scenario, Scenario) else Scenario.load(scenario)
    if depth < 0:
        raise BadInput(f"depth: {depth} is negative")
    root = _Branch(replace(given, duration=given.end_s, wire=False), engine="step", rules=rules, plant=plant)
    root.begin()
    seen: dict[bytes, int] = {}
    stack, deepest, exhausted = [(root, 0)], 0, True
    try:
        while stack:
            world, made = stack.pop()
            while len(choices := world.choices()) == 1:
                world.choose(choices[0])
            state = fingerprint(world.cluster)
            # Met again with more choices to spare, a state may lead further than it did.
            if state in seen and (exhausted or not choices or seen[state] <= made):
                continue
            seen[state], deepest = made, max(deepest, made)
            progress(len(seen))
            if choices and made < depth:
                for choice, branch in zip(choices, [*(world.fork() for _ in choices[1:]), world], strict=True):
                    branch.choose(choice)
                    stack.append((branch, made + 1))
                continue
            exhausted &= not choices
            if not (result := world.finish()).ok:
                return Search(len(seen), deepest, False, result)
    except KeyboardInterrupt:
        exhausted = False
    return Search(len(seen), deepest, exhausted, None)
