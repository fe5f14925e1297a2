"""Every `do` of a scenario. A class here is the whole of one: its fields, its effect and its sentence."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from uberbot.actors.kinds import ProfileField
from uberbot.actors.requests import BotRequest, Request
from uberbot.actors.verbs import bots, home, memory, routines, uberbot
from uberbot.core.errors import BadInput, unknown
from uberbot.core.timetext import format_duration, format_instant, parse_duration, parse_instant
from uberbot.sim.fields import Fields, Key, Latency, Name, Offset, Read, Text, between, within
from uberbot.sim.fields import Zone as ZoneName
from uberbot.sim.node import Moment, Node
from uberbot.sim.routine_spec import RoutineSpec
from uberbot.sim.topology import Topology

if TYPE_CHECKING:
    from uberbot.sim.cluster import Cluster

ACTIONS: dict[str, type[Action]] = {}


@dataclass(frozen=True)
class Action(Fields):
    """A subclass with a `sentence` is a `do`, under its own name in lower case."""

    sentence: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "sentence" in vars(cls):
            ACTIONS[cls.verb()] = cls

    @classmethod
    def verb(cls) -> str:
        return cls.__name__.lower()

    def machines(self) -> Iterator[tuple[str, str]]:
        """The machines that it names, each with the field that does."""
        return iter(())

    def apply(self, cluster: Cluster) -> None:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.sentence.format_map(vars(self))


@dataclass(frozen=True)
class Step:
    at: float
    action: Action
    typed_at: str = field(default="", compare=False, repr=False)
    """As it was written, for a message about it."""

    @classmethod
    def from_table(cls, table: object) -> Self:
        if isinstance(table, cls):
            return table
        if not isinstance(table, Mapping):
            raise BadInput(f"{table!r} is not a table of fields")
        rest = dict(table)
        for label in ("at", "do"):
            if label not in rest:
                raise BadInput(f"the field {label!r} is missing")
        with within("at"):
            at = parse_duration(typed_at := rest.pop("at"))
        verb = rest.pop("do")
        if not (action := ACTIONS.get(str(verb).strip().lower())):
            raise BadInput(f"do: {unknown('step', verb, ACTIONS)}")
        return cls(at, action.from_table(rest), str(typed_at))

    def to_table(self) -> dict[str, Any]:
        return {"at": format_duration(self.at), "do": self.action.verb(), **self.action.to_table()}

    def to_event(self) -> dict[str, Any]:
        """`to_table`, with nothing that JSON cannot hold."""
        return {label: _dateless(value) for label, value in self.to_table().items()}

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _dateless(value: object) -> object:
    if isinstance(value, dict):
        return {label: _dateless(item) for label, item in value.items()}
    return format_instant(parse_instant(value)) if isinstance(value, datetime) else value


# Faults of the network.


class Reshape(Action):
    def reshape(self, topology: Topology) -> None:
        raise NotImplementedError

    def apply(self, cluster: Cluster) -> None:
        self.reshape(cluster.network.topology)
        cluster.network.refresh()


@dataclass(frozen=True)
class Partition(Reshape):
    sentence = "the network splits: "
    groups: tuple[tuple[Name, ...], ...]

    def machines(self) -> Iterator[tuple[str, str]]:
        return (("groups", machine) for group in self.groups for machine in group)

    def reshape(self, topology: Topology) -> None:
        topology.partition(self.groups)

    def __str__(self) -> str:
        return self.sentence + " | ".join(", ".join(group) for group in self.groups)


@dataclass(frozen=True)
class OnPath(Reshape):
    from_: Name = field(metadata={"label": "from"})
    to: Name

    def machines(self) -> Iterator[tuple[str, str]]:
        return iter([("from", self.from_), ("to", self.to)])


class Cut(OnPath):
    sentence = "traffic from {from_} to {to} vanishes"

    def reshape(self, topology: Topology) -> None:
        topology.cut(self.from_, self.to)


@dataclass(frozen=True)
class Degrade(OnPath):
    sentence = "the path between {from_} and {to} degrades"
    latency: Latency | None = None
    resets: Annotated[float, between(0, 1)] = 0.0

    def reshape(self, topology: Topology) -> None:
        topology.degrade(self.from_, self.to, self.latency, self.resets)


class Heal(Reshape):
    sentence = "the network heals"

    def reshape(self, topology: Topology) -> None:
        topology.heal()


# Faults of one machine.


@dataclass(frozen=True)
class OnMachine(Action):
    machine: Name

    def machines(self) -> Iterator[tuple[str, str]]:
        yield "machine", self.machine

    def affect(self, node: Node) -> None:
        raise NotImplementedError

    def apply(self, cluster: Cluster) -> None:
        self.affect(cluster.nodes[self.machine])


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


# What the person asks of a machine.


class Ask(OnMachine):
    for_the_bot: ClassVar[bool] = True
    """It is for the scenario's own bot, and no other that the machine may have by then."""

    def request(self, node: Node) -> Request[Any, Any]:
        raise NotImplementedError

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        """The event that records the answer."""
        return "ack", {"do": self.verb()}

    def affect(self, node: Node) -> None:
        if node.process and node.state == "up":
            request = self.request(node)
            if isinstance(request, BotRequest) and self.for_the_bot:
                request = replace(request, bot=node.cluster.bot)
            node.process.call(request, self)
        else:
            self.refuse(node, "the machine is asleep" if node.process else "the machine is down")

    def refuse(self, node: Node, why: str) -> None:
        node.cluster.history.record("refused", machine=node.name, do=self.verb(), why=why)


@dataclass(frozen=True)
class Remember(Ask):
    sentence = "{machine} remembers {key} = {text!r}"
    key: Key
    text: Text

    def request(self, node: Node) -> memory.Remember:
        return memory.Remember(self.key, self.text)

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        return "write", {"key": self.key, "text": self.text, "stamp": str(result)}


@dataclass(frozen=True)
class Forget(Ask):
    sentence = "{machine} forgets {key}"
    key: Key

    def request(self, node: Node) -> memory.Forget:
        return memory.Forget(self.key)

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        return "write", {"key": self.key, "text": None, "stamp": str(result)}


@dataclass(frozen=True)
class Edit(Ask):
    sentence = "{machine} sets the bot's {key} to {text!r}"
    key: ProfileField
    text: Text

    def request(self, node: Node) -> memory.SetProfile:
        return memory.SetProfile(self.key, self.text)

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        return "edit", {"key": self.key, "text": self.text, "stamp": str(result)}


class Home(Ask):
    sentence = 'on {machine}: "Make this the home"'

    def request(self, node: Node) -> home.MakeHome:
        return home.MakeHome()


@dataclass(frozen=True)
class Zone(Ask):
    sentence = "on {machine}, the person's zone becomes {zone}"
    zone: ZoneName

    def request(self, node: Node) -> home.SetZone:
        return home.SetZone(self.zone)


class Join(Ask):
    sentence = "{machine} joins the bot"

    def request(self, node: Node) -> uberbot.Join:
        assert node.process
        if not node.process.host.machine.uberbot:  # What a demotion left would be in the way.
            for bot in node.process.host.machine.roster.ordinary:
                node.process.call(bots.RemoveBot(bot), None)
        return uberbot.Join(node.cluster.bot)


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
        schedule = spec.schedule(node.clock.wall_s())
        return routines.AddRoutine(spec.name, schedule, *spec.task, spec.zone, spec.pin, spec.never_twice)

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
