"""Every `do` of a scenario. A class in this package is the whole of one: its fields, its effect and its sentence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, Self

from uberbot.actors.requests import BotRequest, Request
from uberbot.core.errors import BadInput, unknown
from uberbot.core.timetext import format_duration, format_instant, parse_duration, parse_instant
from uberbot.sim.fields import Fields, Name, checked_table, within
from uberbot.sim.node import Node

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
        rest = dict(checked_table(table))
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


@dataclass(frozen=True)
class OnMachine(Action):
    machine: Name

    def machines(self) -> Iterator[tuple[str, str]]:
        yield "machine", self.machine

    def affect(self, node: Node) -> None:
        raise NotImplementedError

    def apply(self, cluster: Cluster) -> None:
        self.affect(cluster.nodes[self.machine])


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
