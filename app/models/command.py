"""A program as the model: the prompt on its standard input, the answer on its standard output.

It runs with no shell, in a process group of its own, which ends with the call. It may have acted on the world, so
a run that fails or hangs is not made again.
"""

import codecs
import os
import re
import signal
import subprocess
from contextlib import suppress

import trio

from uberbot.app.models.backend import Answer, Failed, silent
from uberbot.app.settings import Model
from uberbot.core.completions import Failure, Message, Prompt, Reply
from uberbot.core.limits import ANSWER_CHARS_MAX

_MARK = "TOOL_CALL "
_CALL = re.compile(rf"{_MARK}(\S*)(.*)", re.DOTALL)
_COMPLAINT_BYTES = 300


def _paragraph(message: Message) -> str:
    calls = "".join(f"{_MARK}{call.name} {call.arguments}" for call in message.calls)
    return f"{message.role.capitalize()}: {message.text}{calls}"


def render(prompt: Prompt) -> str:
    """It ends with the message to answer, or with a tool's result."""
    tools = [f"- {tool.name}: {tool.description} {tool.schema}" for tool in prompt.tools]
    how = (
        f"To call a tool, answer with nothing but `{_MARK}name {{JSON arguments}}`; its result will follow. The tools:"
    )
    parts = [prompt.system, "\n".join([how, *tools]), "Write the assistant's next message, and nothing else."]
    return "\n\n".join([*parts, *map(_paragraph, prompt.messages)]) + "\n"


class Client:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._name = f"the model's command, {model.name},"

    async def complete(self, prompt: Prompt, answer: Answer) -> Reply:
        pipe = subprocess.PIPE
        try:
            process = await trio.lowlevel.open_process(
                self._model.argv, stdin=pipe, stdout=pipe, stderr=pipe, cwd=self._model.folder, start_new_session=True
            )
        except OSError as error:
            why = f"{self._name} could not start: {error.strerror}; see `uberbot model show`"
            raise Failed(Failure("lasting", why)) from None
        assert process.stdin and process.stdout and process.stderr
        complaint = bytearray()
        try:
            async with process.stdin, process.stdout, process.stderr, trio.open_nursery() as nursery:
                nursery.start_soon(_feed, process.stdin, render(prompt).encode())
                nursery.start_soon(_keep_tail, process.stderr, complaint)
                await self._read(process.stdout, answer)
                with trio.fail_after(self._model.timeout_s):
                    await process.wait()
                nursery.cancel_scope.relative_deadline = 0.1  # A child that it left behind may hold the pipes.
        except* trio.TooSlowError:
            raise Failed(Failure("lasting", silent(self._model).why)) from None
        except* Failed as failures:
            raise failures.exceptions[0] from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            with trio.CancelScope(shield=True):
                await process.wait()
        if process.returncode:
            last = complaint.decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
            raise Failed(
                Failure("lasting", f"{self._name} ended with status {process.returncode}: {last or 'no message'}")
            )
        return answer.reply()

    async def _read(self, stdout: trio.abc.ReceiveStream, answer: Answer) -> None:
        decoder, held = codecs.getincrementaldecoder("utf-8")("replace"), ""
        while True:
            with trio.fail_after(self._model.timeout_s):
                data = await stdout.receive_some()
            held += decoder.decode(data, final=not data)
            maybe_call = not answer.text and _MARK.startswith(held.lstrip()[: len(_MARK)])
            if not maybe_call or len(held) > ANSWER_CHARS_MAX:
                answer.write(held)
                held = ""
            if not data:
                break
        if call := _CALL.match(held.lstrip()):
            answer.call(0, name=call[1], arguments=call[2].strip())
        else:
            answer.write(held)


async def _feed(stdin: trio.abc.SendStream, data: bytes) -> None:
    with suppress(trio.BrokenResourceError):  # It need not read its prompt.
        async with stdin:
            await stdin.send_all(data)


async def _keep_tail(stderr: trio.abc.ReceiveStream, tail: bytearray) -> None:
    async for data in stderr:
        tail[:] = (tail + data)[-_COMPLAINT_BYTES:]
