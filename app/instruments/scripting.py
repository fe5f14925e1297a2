"""The simulator's scripted model and routines, in real time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import trio

from uberbot.actors.host import Host
from uberbot.sim.cluster import Cluster
from uberbot.sim.scenario import Scenario
from uberbot.sim.script import Script
from uberbot.sim.witness import Recorder

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class _Stage:
    """What a script needs around it: a timer, and somewhere to record its prompts."""

    nursery: trio.Nursery
    recorder: Recorder | None
    machine: str

    def after(self, delay_s: float, happen: Callable[[T], None], subject: T) -> None:
        async def later() -> None:
            await trio.sleep(delay_s)
            happen(subject)

        self.nursery.start_soon(later)

    def record(self, event: str, /, **fields: object) -> None:
        if self.recorder:
            self.recorder.record(event, machine=self.machine, **fields)


def scripted(host: Host, nursery: trio.Nursery, recorder: Recorder | None, scenario: str) -> Script:
    stage, specs = _Stage(nursery, recorder, host.me), {spec.name: spec for spec in Scenario.load(scenario).routines}
    return Script(host, stage, stage, specs, Cluster.bot)
