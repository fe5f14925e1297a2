"""What the back ends share: the answer as it grows, and what a server's refusal means.

No back end retries. The turn does, so that it can tell the person why they wait.
"""

import os
import re
from collections.abc import Callable, Mapping
from typing import Protocol

from uberbot.actors import tools
from uberbot.app.settings import Model
from uberbot.core.completions import Failure, Prompt, Reply, ToolCall
from uberbot.core.entries import clipped, storable
from uberbot.core.errors import BadInput
from uberbot.core.limits import ANSWER_CHARS_MAX
from uberbot.core.timetext import format_duration

_OVERFLOW = re.compile(r"context[ _](length|size|window|limit)|prompt is too long|too many tokens", re.IGNORECASE)
_DETAIL_CHARS = 300
CUT = Failure("passing", "the model's answer was cut off")
UNREACHABLE = Failure("passing", "the connection to the model's server failed; see `uberbot model show`")
GARBLED = Failure("passing", "the model's server sent something that is not an answer; see `uberbot model show`")


class Failed(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Answer:
    """`stream` is given the whole text each time that it grows."""

    def __init__(self, stream: Callable[[str], None]) -> None:
        self.text = ""
        self._stream = stream
        self._calls: dict[int, ToolCall] = {}
        self._chars = 0

    def write(self, text: str) -> None:
        if text:
            self._count(text)
            self.text += storable(text)
            self._stream(self.text)

    def call(self, index: int, call_id: str = "", name: str = "", arguments: str = "") -> None:
        """Adds a piece to the tool call at `index`."""
        self._count(f"{call_id} {name}{arguments}")
        call = self._calls.get(index) or ToolCall(f"call_{index}", "", "")
        self._calls[index] = ToolCall(
            *map(storable, (call_id or call.id, name or call.name, call.arguments + arguments))
        )

    def reply(self, *, truncated: bool = False) -> Reply:
        if truncated and self.text and not self._calls:
            self.write("\n[The model stopped at its limit of tokens.]")
        return Reply(self.text, tuple(self._calls.values()))

    def _count(self, piece: str) -> None:
        self._chars += len(piece)
        if self._chars > ANSWER_CHARS_MAX:
            raise Failed(Failure("lasting", f"the model wrote over {ANSWER_CHARS_MAX:,} characters, and was stopped"))


class Client(Protocol):
    async def complete(self, prompt: Prompt, answer: Answer) -> Reply:
        """Raises `Failed`."""


def echoed(call: ToolCall) -> dict[str, object]:
    """A call's arguments as they go back to the model. Servers refuse a history with any that are not an object."""
    try:
        return tools.parse(call.arguments)
    except BadInput:
        return {}


def key_of(model: Model) -> str:
    """With no variable named, a placeholder: an SDK left to itself would send its vendor's key to any address."""
    if not model.key_env:
        return "none"
    if key := model.key or os.environ.get(model.key_env, "").strip():
        return key
    raise Failed(Failure("lasting", f"{model.key_env} is not set for `uberbot up`; run `uberbot model set` again"))


def silent(model: Model) -> Failure:
    return Failure("passing", f"the model was silent for {format_duration(model.timeout_s)}")


def refusal(status: int, body: object, headers: Mapping[str, str], key: str) -> Failure:
    """An error inside a stream has the status 200. The result is replicated, so it never quotes the key."""
    if status in (401, 403):
        return Failure("lasting", f"the model's server refused the API key ({status}); see `uberbot model set --help`")
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    said = storable(" ".join(str(body or "").split()))
    detail = clipped(said if key == "none" else said.replace(key, "[key]"), _DETAIL_CHARS).rstrip(".")
    if status != 429 and (status == 413 or _OVERFLOW.search(said)):
        return Failure("overflow", f"the message does not fit in the model's context; shorten it ({detail})")
    if status == 429 or status in (200, 408, 409) or status >= 500:
        after = headers.get("retry-after", "")
        what = "the model's rate limit was reached" if status == 429 else "the model's server failed"
        return Failure("passing", f"{what} ({detail or status})", float(after) if after.isdecimal() else 0.0)
    return Failure("lasting", f"the model's server refused the request ({status} {detail}); see `uberbot model show`")
