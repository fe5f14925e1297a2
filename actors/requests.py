"""What a client may ask of a machine. The verbs themselves are in `verbs/`.

A request is a frozen value whose `apply` runs inside the actor that it is for, as part of that actor's batch.
It refuses by raising before it writes. Its answer is released only when the batch is durable.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_type_hints

from uberbot.core.errors import BadInput, Refused, unknown

if TYPE_CHECKING:
    from uberbot.actors.machine import Machine
    from uberbot.actors.messages import Call
    from uberbot.actors.replica import Replica

A = TypeVar("A", bound="Machine | Replica")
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


hints: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def build(request: type[Any], name: str, arguments: dict[str, object]) -> Any:
    """A request from outside, under its `name` there. Nothing is coerced: None never becomes the text "None"."""
    kinds = hints(request)
    for argument, value in arguments.items():
        if argument not in kinds:
            raise BadInput(unknown(f"argument of {name}", argument, kinds))
        if not isinstance(value, kinds[argument]):
            expected = getattr(kinds[argument], "__name__", kinds[argument])
            raise BadInput(f"the {argument} of {name} must be {expected}, not {type(value).__name__}")
    try:
        return request(**arguments)
    except TypeError:
        needed = [field.name for field in fields(request) if field.default is MISSING]
        raise BadInput(f"{name} needs {' and '.join(needed)}") from None


class Request(ABC, Generic[A, R]):
    __slots__ = ()

    @abstractmethod
    def serve(self, actor: A, call: Call, /) -> None:
        """Sees to it that `call` is answered, once, with an `R` or a refusal."""


class _Applied(Request[A, R]):
    """Answered by the batch that reads it."""

    __slots__ = ()

    @abstractmethod
    def apply(self, actor: A, /) -> R: ...

    def serve(self, actor: A, call: Call, /) -> None:
        try:
            result: object = self.apply(actor)
        except (BadInput, Refused) as refusal:
            result = refusal
        actor.cell.answer(call, result)


class MachineRequest(_Applied["Machine", R]):
    __slots__ = ()


@dataclass(frozen=True, slots=True)
class BotRequest(_Applied["Replica", R]):
    bot: str | None = field(default=None, kw_only=True)
    """By name. None means the uberbot, or else the only bot."""
