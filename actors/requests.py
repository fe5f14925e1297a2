"""What a client may ask of a machine. The verbs themselves are in `verbs/`.

A request is a frozen value whose `apply` runs inside the actor that it is for, as part of that actor's batch.
It refuses by raising before it writes. Its answer is released only when the batch is durable.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from uberbot.core.errors import BadInput, Refused

if TYPE_CHECKING:
    from uberbot.actors.cell import Cell
    from uberbot.actors.machine import Machine
    from uberbot.actors.messages import Call
    from uberbot.actors.replica import Replica

A = TypeVar("A")
R = TypeVar("R")
T = TypeVar("T")

VERBS: dict[str, type[Any]] = {}
"""What the faces of a real machine may ask for, by name."""


def verb(name: str) -> Callable[[type[T]], type[T]]:
    """Offers a request to clients. Its fields are the arguments, and its result is sent back as JSON."""

    def register(request: type[T]) -> type[T]:
        VERBS[name] = request
        return request

    return register


class Request(ABC, Generic[A, R]):
    __slots__ = ()

    @abstractmethod
    def apply(self, actor: A, /) -> R: ...


class MachineRequest(Request["Machine", R]):
    __slots__ = ()


@dataclass(frozen=True, slots=True)
class BotRequest(Request["Replica", R]):
    bot: str | None = field(default=None, kw_only=True)
    """By name. None means the uberbot, or else the only bot."""


@dataclass(frozen=True, slots=True)
class Stop(MachineRequest[None]):
    """Answered once the lease is handed over and the peers have all that was written. The process may then end."""

    def apply(self, machine: Machine, /) -> None:
        raise AssertionError("the machine answers this later, by itself")


@dataclass(frozen=True, slots=True)
class CatchUp(MachineRequest[None]):
    """Answered once everything has been exchanged with the peers that answer."""

    def apply(self, machine: Machine, /) -> None:
        raise AssertionError("the machine answers this later, by itself")


def serve(cell: Cell, call: Call, actor: Machine | Replica) -> None:
    try:
        result = call.request.apply(actor)
    except (BadInput, Refused) as refusal:
        result = refusal
    cell.answer(call, result)
