"""The steps that add and change routines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from uberbot.actors.verbs import routines
from uberbot.sim.fields import Name, Read, Text
from uberbot.sim.node import Node
from uberbot.sim.routine_spec import RoutineSpec
from uberbot.sim.steps import Ask


@dataclass(frozen=True)
class Add(Ask):
    sentence = "{machine} adds the routine {routine.name}"
    routine: Annotated[RoutineSpec, Read(RoutineSpec.from_table, RoutineSpec.to_table)]

    def machines(self) -> Iterator[tuple[str, str]]:
        yield from super().machines()
        if self.routine.pin:
            yield "pin", self.routine.pin

    def request(self, node: Node) -> routines.AddRoutine:
        spec = self.routine
        node.cluster.specs[spec.name] = spec
        (action, text), schedule = spec.task, spec.schedule(node.clock.wall_s())
        return routines.AddRoutine(
            spec.name, schedule, action, text, spec.zone, spec.pin, spec.never_twice, spec.too_late
        )

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        return "ack", {"do": self.verb(), "routine": self.routine.name}


@dataclass(frozen=True)
class OnRoutine(Ask):
    routine: Name

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        return "ack", {"do": self.verb(), "routine": self.routine}


@dataclass(frozen=True)
class Pin(OnRoutine):
    sentence = "{machine} asks to pin {routine} to {to}"
    to: str
    force: bool = False

    def machines(self) -> Iterator[tuple[str, str]]:
        yield from super().machines()
        if self.to:
            yield "to", self.to

    def request(self, node: Node) -> routines.PinRoutine:
        return routines.PinRoutine(self.routine, self.to or None, self.force)

    def __str__(self) -> str:
        asked = super().__str__() if self.to else f"{self.machine} asks to unpin {self.routine}"
        return asked + (", by force" if self.force else "")


@dataclass(frozen=True)
class Reword(OnRoutine):
    sentence = "{machine} changes the text of {routine} to {text!r}"
    text: Text

    def request(self, node: Node) -> routines.RewordRoutine:
        return routines.RewordRoutine(self.routine, self.text)


class Pause(OnRoutine):
    sentence = "{machine} pauses {routine}"

    def request(self, node: Node) -> routines.PauseRoutine:
        return routines.PauseRoutine(self.routine)


class Resume(OnRoutine):
    sentence = "{machine} resumes {routine}"

    def request(self, node: Node) -> routines.ResumeRoutine:
        return routines.ResumeRoutine(self.routine)


class Remove(OnRoutine):
    sentence = "{machine} removes {routine}"

    def request(self, node: Node) -> routines.RemoveRoutine:
        return routines.RemoveRoutine(self.routine)
