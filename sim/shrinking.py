"""Finds the smallest story that still fails the same check.

Each pass proposes simpler scenarios, and the first that still fails is kept. Every proposal is strictly simpler,
so shrinking ends; it is deterministic, so one failure always shrinks to one file.
"""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from itertools import combinations, pairwise
from math import ceil
from os import PathLike
from typing import Any, TypeAlias

from uberbot.core.errors import BadInput, Refused
from uberbot.core.limits import PAGE_KEYS_MAX
from uberbot.sim.bugs import BUGS, parts_for
from uberbot.sim.checks import Verdict
from uberbot.sim.cluster import EngineName
from uberbot.sim.scenario import Scenario
from uberbot.sim.steps import Step
from uberbot.sim.steps.bot_asks import Forget, Join, Remember
from uberbot.sim.steps.machine_faults import Crash, Restart, Restore
from uberbot.sim.steps.network_faults import Partition
from uberbot.sim.steps.routine_asks import Add, OnRoutine, Pin
from uberbot.sim.trial import Trial

_Changes: TypeAlias = Iterator[dict[str, Any]]
_FEW_STEPS = 4
"""Past this many, it is worth trying the costly passes."""


def shrink(
    scenario: Scenario | str | PathLike[str],
    seed: int | None = None,
    *,
    engine: EngineName | None = None,
    rules: str | None = None,
    plant: str | None = None,
) -> Scenario:
    """The result names its seed and engine, and its `about` says how it fails."""
    given = scenario if isinstance(scenario, Scenario) else Scenario.load(scenario)
    given = replace(given, seed=given.seed if seed is None else seed)
    parts_for(rules, plant)
    trial = Trial(engine or given.engine or "step", rules, plant)
    if not (failures := trial.play(given)[1]):
        raise Refused(f"every check passes with seed {given.seed}, so there is nothing to shrink")
    return Shrinker(given, trial, failures).shrunk()


class Shrinker:
    def __init__(self, scenario: Scenario, trial: Trial, failures: list[Verdict]) -> None:
        intended = BUGS[trial.plant].check if trial.plant else None
        self.failure = next((failure for failure in failures if failure.name == intended), failures[0])
        self._best = replace(scenario, duration=scenario.end_s, engine=trial.engine)
        self._trial = trial
        self._tried = {self._best}

    def shrunk(self) -> Scenario:
        self._exhaust(self._earlier_end)
        cheap = (_fewer_machines, _fewer_steps, _fewer_routines, _plainer, self._earlier_end)
        while True:
            while sum(map(self._exhaust, cheap)):
                pass
            if len(self._best.steps) <= _FEW_STEPS or not any(
                map(self._improve, (_head_start, _at_once, _smaller_pages, _fewer_pairs, _reseeded))
            ):
                break
        self._exhaust(_sooner)
        self._exhaust(self._earlier_end)
        how = "".join(f" {word}" for word in self._trial.options)
        return replace(self._best, about=f"Fails {self.failure.name}{how and f' with{how}'}: {self.failure.detail}.")

    def _exhaust(self, proposals: Callable[[Scenario], _Changes]) -> bool:
        improved = False
        while self._improve(proposals):
            improved = True
        return improved

    def _improve(self, proposals: Callable[[Scenario], _Changes]) -> bool:
        for changes in proposals(self._best):
            try:
                candidate = replace(self._best, **changes)
            except BadInput:
                continue
            if candidate in self._tried:
                continue
            self._tried.add(candidate)
            for failure in self._trial.play(candidate)[1]:
                if failure.name == self.failure.name:
                    self._best, self.failure = candidate, failure
                    return True
        return False

    def _earlier_end(self, scenario: Scenario) -> _Changes:
        last_s = max((step.at for step in scenario.steps), default=0)
        calm_s = 3 * scenario.timing.heartbeat_s + scenario.timing.deadline_s
        for end_s in sorted({(self.failure.t or 0) + 1, (self.failure.t or 0) + calm_s, last_s + calm_s}):
            if (end_s := _round_up(end_s, scenario)) < scenario.end_s:
                yield {"duration": end_s, "steps": tuple(step for step in scenario.steps if step.at <= end_s)}


def _round_up(t: float, scenario: Scenario) -> float:
    return ceil(t / scenario.timing.heartbeat_s) * scenario.timing.heartbeat_s


def _replaced(scenario: Scenario, index: int, step: Step) -> dict[str, Any]:
    return {"steps": (*scenario.steps[:index], step, *scenario.steps[index + 1 :])}


def _fewer_steps(scenario: Scenario) -> _Changes:
    steps, size = scenario.steps, len(scenario.steps)
    while size:
        for start in range(0, len(steps), size):
            yield {"steps": steps[:start] + steps[start + size :]}
        size //= 2


def _fewer_pairs(scenario: Scenario) -> _Changes:
    """A fault and its recovery can often go only together."""
    for pair in combinations(range(len(scenario.steps)), 2):
        yield {"steps": tuple(step for index, step in enumerate(scenario.steps) if index not in pair)}


def _at_once(scenario: Scenario) -> _Changes:
    """Steps may be needed only to keep a sync going until a later one, which could as well come straight away."""
    for index, (before, step) in enumerate(pairwise(scenario.steps), 1):
        if before.at < step.at:
            yield _replaced(scenario, index, Step(before.at, step.action))


def _smaller_pages(scenario: Scenario) -> _Changes:
    """A write may be needed only to fill a page."""
    if 1 < scenario.page_keys < PAGE_KEYS_MAX:
        for changes in _fewer_steps(scenario):
            yield changes | {"page_keys": 1}


def _reseeded(scenario: Scenario) -> _Changes:
    """A step may be needed only because it nudges the latencies that this seed draws."""
    for seed in range(3):
        for changes in _fewer_steps(scenario):
            yield changes | {"seed": seed}


def _fewer_routines(scenario: Scenario) -> _Changes:
    for spec in scenario.all_routines:
        yield {
            "routines": tuple(other for other in scenario.routines if other != spec),
            "steps": tuple(step for step in scenario.steps if _routine_of(step) != spec.name),
        }


def _routine_of(step: Step) -> str | None:
    action = step.action
    return action.routine.name if isinstance(action, Add) else action.routine if isinstance(action, OnRoutine) else None


def _fewer_machines(scenario: Scenario) -> _Changes:
    for gone in reversed(scenario.machines):
        steps = []
        for step in scenario.steps:
            if isinstance(step.action, Partition):
                groups = (tuple(machine for machine in group if machine != gone) for group in step.action.groups)
                steps.append(Step(step.at, Partition(tuple(filter(None, groups)))))
            elif all(machine != gone for _, machine in step.action.machines()):
                steps.append(step)
        machines = [machine for machine in scenario.machines if machine != gone]
        kept = [link for link in scenario.links or () if gone not in link]
        neighbours = [machine for link in scenario.links or () if gone in link for machine in link if machine != gone]
        bridged = kept + [(a, b) for a, b in combinations(neighbours, 2) if (a, b) not in kept and (b, a) not in kept]
        for links in [None] if scenario.links is None else [kept, bridged]:
            yield {
                "machines": sorted(machines, key=lambda machine: machine in scenario.no_replica),
                "links": links,
                "no_replica": tuple(machine for machine in scenario.no_replica if machine != gone),
                "routines": tuple(replace(spec, pin=None) if spec.pin == gone else spec for spec in scenario.routines),
                "steps": tuple(steps),
            }


def _head_start(scenario: Scenario) -> _Changes:
    """Begins in the state that some steps were there to bring about."""
    for index, step in enumerate(scenario.steps):
        action, rest = step.action, scenario.steps[:index] + scenario.steps[index + 1 :]
        if isinstance(action, Join):
            yield {"steps": rest, "no_replica": [other for other in scenario.no_replica if other != action.machine]}
        elif isinstance(action, Add):
            yield {"steps": rest, "routines": (*scenario.routines, action.routine)}
        elif isinstance(action, Pin):
            pinned = (
                replace(spec, pin=action.to or None) if spec.name == action.routine else spec
                for spec in scenario.routines
            )
            yield {"steps": rest, "routines": tuple(pinned)}
    for first in scenario.replicas[1:]:
        machines = (first, *(machine for machine in scenario.machines if machine != first))
        for changes in _fewer_steps(scenario):
            yield changes | {"machines": machines}


def _plainer(scenario: Scenario) -> _Changes:
    for field in fields(scenario):
        if field.name in ("wire", "links", "no_replica", "latency", "actor_delay", "page_keys", "zone", "start"):
            yield {field.name: field.default}
    for index, spec in enumerate(scenario.routines):
        for plain in (replace(spec, takes=1.0, fails=False, zone=None), replace(spec, pin=None, never_twice=False)):
            yield {"routines": (*scenario.routines[:index], plain, *scenario.routines[index + 1 :])}
    for index, step in enumerate(scenario.steps):
        if isinstance(step.action, Crash):
            yield _replaced(scenario, index, Step(step.at, replace(step.action, on=None)))
        elif isinstance(step.action, Restore):
            yield _replaced(scenario, index, Step(step.at, Restart(step.action.machine)))
        elif isinstance(step.action, Forget):  # It shows only after an earlier write, which can then go.
            yield _replaced(scenario, index, Step(step.at, Remember(step.action.machine, step.action.key, "text")))


def _sooner(scenario: Scenario) -> _Changes:
    """Closes the gap before each step, moving all that follows with it, and then rounds the times down."""
    steps, beat_s = scenario.steps, scenario.timing.heartbeat_s
    periods_s = [spec.every for spec in scenario.routines if spec.every]
    for index, step in enumerate(steps):
        gap_s = step.at - (steps[index - 1].at if index else 0)
        cuts_s = {gap_s * share // unit_s * unit_s for unit_s in (beat_s, *periods_s) for share in (0.999, 0.5)}
        for cut_s in sorted(cuts_s - {0}, reverse=True):
            moved = (Step(round(later.at - cut_s, 3), later.action) for later in steps[index:])
            yield {"steps": (*steps[:index], *moved), "duration": scenario.end_s - cut_s}
    for unit_s in (60, 1):
        yield {"steps": tuple(Step(step.at // unit_s * unit_s, step.action) for step in steps)}
        for index, step in enumerate(steps):
            yield _replaced(scenario, index, Step(step.at // unit_s * unit_s, step.action))
