"""Any server that speaks OpenAI's chat completions."""

import json
from typing import Any

import openai
from openai.resources.chat import AsyncChat

from uberbot.app.models.backend import CUT, GARBLED, UNREACHABLE, Answer, Failed, echoed, key_of, refusal, silent
from uberbot.app.settings import Model
from uberbot.core.completions import Message, Prompt, Reply


def _message(message: Message) -> dict[str, Any]:
    fields: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.role == "tool":
        fields["tool_call_id"] = message.call_id
    if message.calls:
        fields["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": json.dumps(echoed(call))}}
            for call in message.calls
        ]
    return fields


class Client:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._key = key_of(model)
        client = openai.AsyncOpenAI(api_key=self._key, base_url=model.url, timeout=model.timeout_s, max_retries=0)
        self._completions = AsyncChat(client).completions

    async def complete(self, prompt: Prompt, answer: Answer) -> Reply:
        try:
            return await self._stream(prompt, answer)
        except openai.APIStatusError as error:
            raise Failed(refusal(error.status_code, error.body, error.response.headers, self._key)) from None
        except openai.APITimeoutError:
            raise Failed(silent(self._model)) from None
        except openai.APIConnectionError:
            raise Failed(UNREACHABLE) from None
        except openai.APIError as error:
            raise Failed(refusal(200, error.body, {}, self._key)) from None
        except (ValueError, TypeError, AttributeError):  # The SDK does not validate what it is sent.
            raise Failed(GARBLED) from None

    async def _stream(self, prompt: Prompt, answer: Answer) -> Reply:
        # As `extra_body` these are sent as they are. As arguments, the SDK walks them for longer than a turn takes.
        body: dict[str, Any] = {
            "messages": [{"role": "system", "content": prompt.system}, *map(_message, prompt.messages)]
        }
        if prompt.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "function": {"name": t.name, "description": t.description, "parameters": json.loads(t.schema)},
                }
                for t in prompt.tools
            ]
        stop = None
        async with await self._completions.create(
            model=self._model.name,
            messages=[],
            stream=True,
            max_completion_tokens=self._model.max_tokens or openai.omit,
            extra_body=body,
        ) as chunks:
            async for chunk in chunks:
                for choice in chunk.choices or ():
                    stop = choice.finish_reason or stop
                    if delta := choice.delta:
                        answer.write(delta.content or delta.refusal or "")
                        for index, call in enumerate(delta.tool_calls or ()):
                            name, arguments = (
                                (call.function.name, call.function.arguments) if call.function else ("", "")
                            )
                            answer.call(call.index or index, call.id or "", name or "", arguments or "")
        if stop is None:
            raise Failed(CUT)
        return answer.reply(truncated=stop == "length")
