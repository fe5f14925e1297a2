"""The tools, for a bot's model and for MCP alike. A tool is a request under another name: see `verbs/tools.py`.

Arguments come from a model, so nothing in them is trusted, and a tool acts only for the bot that uses it.
"""

from __future__ import annotations

import json
from dataclasses import MISSING, dataclass, fields
from functools import cache
from typing import TYPE_CHECKING, Any, get_args

from uberbot.actors import verbs
from uberbot.actors.codec import converter, to_json
from uberbot.actors.requests import BotRequest, build, hints
from uberbot.core.completions import ToolSpec
from uberbot.core.errors import BadInput, unknown
from uberbot.core.stamps import Stamp

if TYPE_CHECKING:
    from uberbot.actors.replica import Replica

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


@dataclass(frozen=True, slots=True)
class _Tool:
    spec: ToolSpec
    request: type[Any]
    arguments: frozenset[str]


_TOOLS: dict[str, _Tool] = {}


def tool(name: str, request: type[Any], description: str, /, **arguments: str) -> None:
    """Offers a request as a tool, with the fields that are described in `arguments`. Call it in a module of `verbs/`.

    A `MachineRequest` runs within the bot's batch, so it may read the machine and must not change it.
    """
    kinds = hints(request)
    properties = {
        field: {"type": _JSON_TYPES[(get_args(kinds[field]) or [kinds[field]])[0]], "description": text}
        for field, text in arguments.items()
    }
    required = [field.name for field in fields(request) if field.default is MISSING]
    schema = {"type": "object", "properties": properties, "required": required}
    _TOOLS[name] = _Tool(ToolSpec(name, description, to_json(schema)), request, frozenset(arguments))
    specs.cache_clear()


@cache
def specs() -> tuple[ToolSpec, ...]:
    verbs.load()
    return tuple(_TOOLS[name].spec for name in sorted(_TOOLS))


def parse(arguments: str) -> dict[str, object]:
    try:
        parsed = json.loads(arguments.strip() or "{}")
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise BadInput("the arguments are not a JSON object; send them again")
    return {name: value for name, value in parsed.items() if value is not None}


def use(replica: Replica, name: str, arguments: dict[str, object]) -> str:
    """The result as text. Like any request, it refuses by raising, before it writes."""
    verbs.load()
    if name not in _TOOLS:
        raise BadInput(unknown("tool", name, _TOOLS))
    if strange := sorted(arguments.keys() - _TOOLS[name].arguments):
        raise BadInput(unknown(f"argument of {name}", strange[0], _TOOLS[name].arguments))
    request = build(_TOOLS[name].request, name, arguments)
    result = request.apply(replica if isinstance(request, BotRequest) else replica.cell.host.machine)
    if result is None or isinstance(result, Stamp):
        return "Done."
    return result if isinstance(result, str) else to_json(converter.unstructure(result))
