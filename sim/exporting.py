"""A real deployment as a scenario with no faults in it yet. Whatever had to be assumed is said in its `about`."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from math import comb, floor

from uberbot.actors.verbs.deployment import Deployment, RoutineShape
from uberbot.core.schedules import Cron, Every, Once
from uberbot.sim.checks.facts import components, listed
from uberbot.sim.routine_spec import RoutineSpec
from uberbot.sim.scenario import Scenario


def scenario_of(deployment: Deployment, duration: float | str) -> Scenario:
    notes = [f"The deployment as {deployment.machine} knew it at the start."]
    if not (replicas := deployment.replicas):
        replicas = deployment.machines
        notes.append("It has no uberbot yet, so every machine is taken to join one.")
    links = list(deployment.links)
    for apart in components(deployment.machines, links):
        if deployment.machine not in apart:
            links.append((deployment.machine, min(apart)))
            notes.append(f"No path to {listed(apart)} is known, so one from {deployment.machine} is assumed.")
    first = next(name for name in (deployment.holder, deployment.machine, *replicas) if name in replicas)
    specs, paused = [], []
    for shape in _named_apart(deployment.routines):
        if shape.pin and shape.pin not in replicas:
            notes.append(f"{shape.name} is left out: it is pinned to {shape.pin}, which has no replica.")
        elif not (isinstance(shape.schedule, Once) and shape.schedule.at_s <= deployment.now_s):
            specs.append(_spec(shape))
            paused += [shape.name] * shape.paused
    scenario = Scenario.from_table(
        {
            "machines": sorted(deployment.machines, key=lambda name: name != first),
            "duration": duration,
            "about": " ".join(notes),
            "start": datetime.fromtimestamp(floor(deployment.now_s), UTC),
            "zone": deployment.zone,
            "grace": deployment.grace_s,
            "links": None if len(links) == comb(len(deployment.machines), 2) else links,
            "no_replica": [name for name in deployment.machines if name not in replicas],
            "routine": specs,
        }
    )
    if deployment.chosen in replicas:
        scenario = scenario.at(0).home(deployment.chosen)
    for name in paused:
        scenario = scenario.at(0).pause(first, name)
    return scenario


def _named_apart(shapes: list[RoutineShape]) -> Iterator[RoutineShape]:
    """Machines that were apart may each have made a routine of one name, which a scenario does not allow."""
    given, used = {shape.name for shape in shapes}, set[str]()
    for shape in shapes:
        name = shape.name
        if name in used:
            name = next(other for n in count(2) if (other := f"{name[:40]}-{n}") not in given | used)
        used.add(name)
        yield replace(shape, name=name)


def _spec(shape: RoutineShape) -> RoutineSpec:
    schedule = shape.schedule
    return RoutineSpec(
        shape.name,
        cron=schedule.cron if isinstance(schedule, Cron) else None,
        every=schedule.every_s if isinstance(schedule, Every) else None,
        at=datetime.fromtimestamp(schedule.at_s, UTC) if isinstance(schedule, Once) else None,
        zone=shape.zone,
        pin=shape.pin,
        never_twice=shape.never_twice,
        too_late=shape.too_late_s,
    )
