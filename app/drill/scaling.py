"""Shortens a scenario until it can be played in real time. Its story keeps its shape, measured in graces."""

import re
from dataclasses import replace
from datetime import timedelta
from itertools import count, islice
from math import ceil

from uberbot.app.drill.lag import Lag, settle_s
from uberbot.app.drill.steps import playable
from uberbot.core.timetext import parse_instant
from uberbot.sim.generator import generate
from uberbot.sim.routine_spec import RoutineSpec
from uberbot.sim.scenario import Scenario
from uberbot.sim.steps import Action, Step
from uberbot.sim.steps.machine_faults import Crash, Skew
from uberbot.sim.steps.network_faults import Degrade
from uberbot.sim.steps.routine_asks import OnRoutine
from uberbot.sim.steps.talk import Say

_LATENCY_S = (0.001, 0.01)
_GENERATED_MACHINES = range(2, 5)


def scaled(scenario: Scenario, grace_s: float) -> Scenario:
    """Steps that only the simulator can take are left out, and a death that waits for a moment strikes at once.

    The calm at the end is long enough for every check to apply: a link's deadline does not shrink with the grace.
    """
    factor, names = grace_s / scenario.grace, {spec.name for spec in scenario.routines}
    steps = [Step(round(step.at * factor, 3), _action(step.action, factor)) for step in scenario.steps]
    steps = [
        step
        for step in steps
        if playable(step.action) and not (isinstance(step.action, OnRoutine) and step.action.routine not in names)
    ]
    routines = tuple(_routine(scenario, spec, factor, grace_s) for spec in scenario.routines)
    short = replace(
        scenario, grace=grace_s, latency=_LATENCY_S, actor_delay=0, duration=None, routines=routines, steps=()
    )
    short = replace(short, steps=tuple(steps))
    calm_s = settle_s(Lag(short).applied()) + max(grace_s, short.timing.deadline_s) + 2
    return replace(short, duration=ceil(max((step.at for step in steps), default=0) + calm_s))


def generated(first_seed: int, seeds: int, grace_s: float) -> list[Scenario]:
    """The simulator's random scenarios, skipping those with one machine or more than four."""
    fitting = (s for s in map(generate, count(first_seed)) if len(s.machines) in _GENERATED_MACHINES)
    return [scaled(scenario, grace_s) for scenario in islice(fitting, seeds)]


def _action(action: Action, factor: float) -> Action:
    match action:
        case Crash():
            return replace(action, on=None)
        case Degrade(latency=(least_s, most_s)):
            return replace(action, latency=(least_s * factor, max(most_s * factor, _LATENCY_S[1])))
        case Say(_, text) if pondered := re.match(r"ponder (\d{1,8})\b", text):
            return replace(action, text=f"ponder {round(int(pondered[1]) * factor)}{text[pondered.end() :]}")
        case Skew(_, by_s) if abs(by_s) < 86400:
            return replace(action, by=round(by_s * factor, 3))
    return action


def _routine(scenario: Scenario, spec: RoutineSpec, factor: float, grace_s: float) -> RoutineSpec:
    too_late = spec.too_late and max(1, round(spec.too_late * factor, 3))
    spec = replace(spec, takes=round(spec.takes * factor, 3), too_late=too_late)
    if spec.at is not None:
        after_s = parse_instant(spec.at, spec.zone or scenario.zone) - scenario.start_s
        return replace(spec, at=scenario.start + timedelta(seconds=ceil(after_s * factor)))
    return replace(spec, cron=None, every=ceil(spec.every * factor if spec.every else grace_s))
