"""The steps that happen to one machine: to its process, its clock and its disk."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from uberbot.core.timetext import format_duration
from uberbot.sim.fields import Offset, between
from uberbot.sim.node import Moment, Node
from uberbot.sim.steps import OnMachine

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class Crash(OnMachine):
    sentence = "{machine} loses power"
    on: Moment | None = None
    """Waits for this moment on the machine, and strikes then."""

    def affect(self, node: Node) -> None:
        death: Any = self.verb()
        if self.on:
            node.arm(self.on, death)
        else:
            node.end(death)

    def __str__(self) -> str:
        return super().__str__() + (f", at its next {self.on} moment" if self.on else "")


class Kill(Crash):
    sentence = "the process on {machine} is killed"


class Stop(OnMachine):
    sentence = "{machine} shuts down cleanly"

    def affect(self, node: Node) -> None:
        node.stop()


class Restart(OnMachine):
    sentence = "{machine} starts from its disk"

    def affect(self, node: Node) -> None:
        node.start()


class Sleep(OnMachine):
    sentence = "{machine} goes to sleep"

    def affect(self, node: Node) -> None:
        node.sleep()


class Wake(OnMachine):
    sentence = "{machine} wakes"

    def affect(self, node: Node) -> None:
        node.wake()


@dataclass(frozen=True)
class Skew(OnMachine):
    sentence = "the clock of {machine} "
    by: Offset = 0.0
    drift: Annotated[float, between(-0.5, 1)] | None = None

    def affect(self, node: Node) -> None:
        node.clock.wall = node.clock.wall.skewed(node.cluster.agenda.now_s, self.by, self.drift)

    def __str__(self) -> str:
        jump = f"jumps {format_duration(abs(self.by))} {'back' if self.by < 0 else 'ahead'}"
        drift = f"runs {abs(self.drift or 0) * 100:g}% {'slow' if (self.drift or 0) < 0 else 'fast'}"
        return super().__str__() + (jump if self.drift is None else f"{jump} and {drift}" if self.by else drift)


class Backup(OnMachine):
    sentence = "the disk of {machine} is backed up"

    def affect(self, node: Node) -> None:
        node.backup = node.disk.copy()


class Restore(OnMachine):
    sentence = "{machine} is restored from its backup"

    def affect(self, node: Node) -> None:
        node.restore()


class Fill(OnMachine):
    sentence = "the disk of {machine} is full"

    def affect(self, node: Node) -> None:
        node.disk.full = True


class Free(OnMachine):
    sentence = "the disk of {machine} has room again"

    def affect(self, node: Node) -> None:
        node.disk.full = False
