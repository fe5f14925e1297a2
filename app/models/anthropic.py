"""Anthropic's messages."""

import json
from itertools import groupby
from typing import Any

import anthropic

from uberbot.app.models.backend import CUT, GARBLED, UNREACHABLE, Answer, Failed, echoed, key_of, refusal, silent
from uberbot.app.settings import Model
from uberbot.core.completions import Message, Prompt, Reply

_MAX_TOKENS = 8192
"""The API has no default."""


def _blocks(message: Message) -> list[dict[str, Any]]:
    if message.role == "tool":
        return [{"type": "tool_result", "tool_use_id": message.call_id, "content": message.text}]
    text = [{"type": "text", "text": message.text}] if message.text.strip() else []
    return text + [{"type": "tool_use", "id": c.id, "name": c.name, "input": echoed(c)} for c in message.calls]


class Client:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._key = key_of(model)
        self._messages = anthropic.AsyncAnthropic(
            api_key=self._key, base_url=model.url, timeout=model.timeout_s, max_retries=0
        ).messages

    async def complete(self, prompt: Prompt, answer: Answer) -> Reply:
        try:
            return await self._stream(prompt, answer)
        except anthropic.APIStatusError as error:
            raise Failed(refusal(error.status_code, error.body, error.response.headers, self._key)) from None
        except anthropic.APITimeoutError:
            raise Failed(silent(self._model)) from None
        except anthropic.APIConnectionError:
            raise Failed(UNREACHABLE) from None
        except (ValueError, TypeError, AttributeError):  # The SDK does not validate what it is sent.
            raise Failed(GARBLED) from None

    async def _stream(self, prompt: Prompt, answer: Answer) -> Reply:
        # The results of one step's calls must share a message.
        runs = groupby(prompt.messages, key=lambda message: "assistant" if message.role == "assistant" else "user")
        # As `extra_body` these are sent as they are. As arguments, the SDK walks them for longer than a turn takes.
        body: dict[str, Any] = {
            "messages": [{"role": role, "content": [b for m in run for b in _blocks(m)]} for role, run in runs]
        }
        if prompt.tools:
            body["tools"] = [
                {"name": t.name, "description": t.description, "input_schema": json.loads(t.schema)}
                for t in prompt.tools
            ]
        stop = None
        async with await self._messages.create(
            model=self._model.name,
            max_tokens=self._model.max_tokens or _MAX_TOKENS,
            system=prompt.system,
            messages=[],
            stream=True,
            extra_body=body,
        ) as events:
            async for event in events:
                if event.type == "content_block_start" and event.content_block.type == "tool_use":
                    answer.call(event.index, event.content_block.id, event.content_block.name)
                elif event.type == "content_block_delta" and event.delta.type == "text_delta":
                    answer.write(event.delta.text)
                elif event.type == "content_block_delta" and event.delta.type == "input_json_delta":
                    answer.call(event.index, arguments=event.delta.partial_json)
                elif event.type == "message_delta":
                    stop = event.delta.stop_reason or stop
        if stop is None:
            raise Failed(CUT)
        return answer.reply(truncated=stop in ("max_tokens", "model_context_window_exceeded"))
