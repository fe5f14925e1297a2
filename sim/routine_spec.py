"""A routine as a scenario describes it."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from typing import Annotated

from uberbot.core.errors import BadInput
from uberbot.core.routines import Action, Routine, checked_too_late
from uberbot.core.schedules import Cron, Every, Once, Schedule
from uberbot.core.stamps import MachineId
from uberbot.core.timetext import parse_instant
from uberbot.sim.fields import Duration, Fields, Instant, Name, Read, Text, Zone, within


@dataclass(frozen=True)
class RoutineSpec(Fields):
    name: Name
    cron: Annotated[str, Read(lambda text: Cron.parse(str(text)).cron)] | None = None
    every: Duration | None = None
    at: Instant | None = None
    zone: Zone | None = None
    pin: Name | None = None
    never_twice: bool = False
    too_late: Duration | None = None
    remind: Text | None = None
    takes: Duration = 1.0
    fails: bool = False

    def __post_init__(self) -> None:
        if self.pin == "":
            object.__setattr__(self, "pin", None)
        super().__post_init__()
        if sum(when is not None for when in (self.cron, self.every, self.at)) != 1:
            raise BadInput(f"{self.name!r} needs exactly one of cron, every and at")
        if self.pin and self.never_twice:
            raise BadInput(f"pin = {self.pin!r} and never_twice = true exclude each other; keep one")
        with within("too_late"):
            checked_too_late(self.too_late)
        with within("every"):
            self.schedule(0)

    @property
    def task(self) -> tuple[Action, str]:
        return ("prompt", self.name) if self.remind is None else ("remind", self.remind)

    def routine(self, made_s: float, replicas: Iterable[MachineId]) -> Routine:
        voters = tuple(sorted(replicas)) if self.never_twice else ()
        return Routine(self.name, self.schedule(made_s), *self.task, self.zone, voters, self.too_late)

    def schedule(self, made_s: float) -> Schedule:
        if self.cron is not None:
            return Cron(self.cron)
        if self.every is not None:
            return Every.starting(self.every, made_s)
        return Once(ceil(parse_instant(self.at)))
