"""One call of a model, in no vendor's terms. These values also cross links, when a model is borrowed."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    description: str
    schema: str
    """JSON Schema, as JSON."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may be no JSON at all."""


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    """Of the call that a tool's message is the result of."""


@dataclass(frozen=True, slots=True)
class Prompt:
    system: str
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()


@dataclass(frozen=True, slots=True)
class Order:
    """A prompt, and where its answer belongs."""

    prompt: Prompt
    about: str
    """The entry that began the turn."""
    offset: int = 0
    """How much of the turn's answer earlier steps wrote."""
    routine: str | None = None
    """Nobody watches a routine's turn, so it is not streamed."""


@dataclass(frozen=True, slots=True)
class Failure:
    kind: Literal["passing", "overflow", "lasting"]
    """Whether to try again as it is, with a shorter prompt, or not at all."""
    why: str
    retry_after_s: float = 0.0


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    failure: Failure | None = None
