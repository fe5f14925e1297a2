"""The mistakes that only show when a scenario's fields are read together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from uberbot.core.errors import BadInput, unknown
from uberbot.core.limits import DURATION_S_MAX, MACHINES_MAX, PAGE_KEYS_MAX, ROUTINES_MAX, SIMULATED_S_MAX
from uberbot.core.timetext import format_duration, format_instant, parse_instant
from uberbot.sim.fields import within
from uberbot.sim.hesitation import WAITS_PER_HOP
from uberbot.sim.routine_spec import RoutineSpec
from uberbot.sim.steps import Step
from uberbot.sim.steps.machine_faults import Backup, Restore, Skew
from uberbot.sim.steps.network_faults import OnPath, Partition
from uberbot.sim.steps.routine_asks import Add, OnRoutine, Pin

if TYPE_CHECKING:
    from uberbot.sim.scenario import Scenario


def validate(scenario: Scenario) -> None:
    _machines(scenario)
    _times(scenario)
    with within("routine: name"):
        _distinct(spec.name for spec in scenario.all_routines)
    if len(scenario.all_routines) > ROUTINES_MAX:
        raise BadInput(f"routine: {len(scenario.all_routines)} routines are over the limit of {ROUTINES_MAX}")
    for number, spec in enumerate(scenario.routines, 1):
        with within(f"routine {number}"):
            _routine(scenario, spec)
            if spec.pin and spec.pin not in scenario.replicas:
                _known("pin", spec.pin, scenario)
                raise BadInput(f"pin: {spec.pin!r} is in no_replica, so it can run no routine")
    story = Story(scenario)
    for number, step in sorted(enumerate(scenario.steps, 1), key=lambda numbered: numbered[1].at):
        with within(f"step {number}"):
            if step.at > scenario.end_s if scenario.duration is not None else step.at > SIMULATED_S_MAX:
                end = format_duration(min(scenario.end_s, SIMULATED_S_MAX))
                raise BadInput(f"at: {step.typed_at or format_duration(step.at)} is after the end; duration is {end}")
            story.admit(step)


class Story:
    """Judges steps in the order that they apply, from a file or by hand."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._specs = {spec.name: spec for spec in scenario.all_routines}
        self._backed_up: set[str] = set()
        self._skews_s: dict[str, float] = {}

    def admit(self, step: Step) -> None:
        scenario, action = self._scenario, step.action
        for label, machine in action.machines():
            _known(label, machine, scenario)
        match action:
            case Partition():
                with within("groups"):
                    named = _distinct(machine for _, machine in action.machines())
                    if left_out := [machine for machine in scenario.machines if machine not in named]:
                        raise BadInput(f"{left_out[0]!r} is in no group; a partition names every machine")
            case OnPath(a, b) if a == b or not (scenario.links is None or {(a, b), (b, a)} & set(scenario.links)):
                raise BadInput(f"to: there is no path between {a!r} and {b!r}; see links")
            case Backup(machine):
                self._backed_up.add(machine)
            case Restore(machine) if machine not in self._backed_up:
                raise BadInput(f"machine: {machine!r} has no backup to restore; add a backup step before this one")
            case Skew(machine, by_s):
                if abs(total_s := self._skews_s.get(machine, 0) + by_s) > DURATION_S_MAX:
                    raise BadInput(f"by: {format_duration(by_s)} puts the clock out by more than the limit, 200 years")
                self._skews_s[machine] = total_s
            case Add(_, spec):
                _routine(scenario, spec)
                if self._specs.setdefault(spec.name, spec) is not spec:
                    raise BadInput(f"routine: name: {spec.name!r} is given twice")
            case OnRoutine(_, name) if name not in self._specs:
                raise BadInput(f"routine: {unknown('routine', name, self._specs)}")
            case Pin(_, name, to) if to and self._specs[name].never_twice:
                raise BadInput(f"routine: {name!r} is never_twice, so it cannot be pinned")


def _distinct(names: Iterable[str]) -> Counter[str]:
    counts = Counter(names)
    for name, count in counts.items():
        if count > 1:
            raise BadInput(f"{name!r} is given twice")
    return counts


def _known(label: str, machine: str, scenario: Scenario) -> None:
    if machine not in scenario.machines:
        raise BadInput(f"{label}: {unknown('machine', machine, scenario.machines)}")


def _machines(scenario: Scenario) -> None:
    if not 1 <= len(scenario.machines) <= MACHINES_MAX:
        raise BadInput(f"machines: there are {len(scenario.machines)}; name from 1 to {MACHINES_MAX}")
    with within("machines"):
        _distinct(scenario.machines)
    for a, b in scenario.links or ():
        _known("links", a, scenario)
        _known("links", b, scenario)
        if a == b:
            raise BadInput(f"links: {a!r} is linked to itself")
    for machine in scenario.no_replica:
        _known("no_replica", machine, scenario)
    if scenario.machines[0] in scenario.no_replica:
        raise BadInput(f"no_replica: {scenario.machines[0]!r} holds term 1; list a replica first in machines")
    if not 1 <= scenario.page_keys <= PAGE_KEYS_MAX:
        raise BadInput(f"page_keys: {scenario.page_keys} is not between 1 and {PAGE_KEYS_MAX}")


def _times(scenario: Scenario) -> None:
    with within("start"):
        parse_instant(scenario.start, scenario.zone)
    if scenario.duration is not None and scenario.duration > SIMULATED_S_MAX:
        raise BadInput(f"duration: {format_duration(scenario.duration)} is over the limit of ten years")
    if scenario.grace < 1:
        raise BadInput(f"grace: {format_duration(scenario.grace)} is too short; the least is 1s")
    if 2 * scenario.latency[1] >= scenario.timing.deadline_s:
        raise BadInput(
            f"latency: at {format_duration(scenario.latency[1])} each way no link could ever open, as a round trip"
            f" must take under {format_duration(scenario.timing.deadline_s)}; to slow one path, use a degrade step"
        )
    if scenario.actor_delay >= (most_s := (scenario.timing.deadline_s / 2 - scenario.latency[1]) / WAITS_PER_HOP):
        raise BadInput(
            f"actor_delay: at {format_duration(scenario.actor_delay)} a link could miss its deadline; with this grace"
            f" and latency, keep it under {format_duration(round(most_s, 3))}"
        )


def _routine(scenario: Scenario, spec: RoutineSpec) -> None:
    if spec.at is None:
        return
    with within("at"):
        at_s = parse_instant(spec.at, spec.zone or scenario.zone)
        if at_s <= scenario.start_s:
            raise BadInput(f"{format_instant(at_s)} is not after the start, {format_instant(scenario.start_s)}")
