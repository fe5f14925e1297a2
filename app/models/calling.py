"""One call of this machine's model, which always ends in a `Reply`."""

import logging
from collections.abc import Callable
from importlib import import_module

import trio

from uberbot.app.models.backend import Answer, Client, Failed
from uberbot.app.settings import Model
from uberbot.core.completions import Failure, Prompt, Reply
from uberbot.core.limits import MODEL_CALL_S_MAX
from uberbot.core.timetext import format_duration

_log = logging.getLogger(__name__)


class Caller:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._client: Client | None = None

    async def call(self, prompt: Prompt, stream: Callable[[str], None]) -> Reply:
        try:
            with trio.move_on_after(MODEL_CALL_S_MAX):
                # In a thread, because an SDK takes longer to import than a short lease lasts.
                self._client = self._client or await trio.to_thread.run_sync(self._connect, abandon_on_cancel=True)
                return await self._client.complete(prompt, Answer(stream))
            failure = Failure("lasting", f"the model had not finished after {format_duration(MODEL_CALL_S_MAX)}")
        except Failed as failed:
            failure = failed.failure
        except Exception as error:  # Its text is left out, since it may quote a header.
            failure = Failure("lasting", f"the call of the model raised {type(error).__name__}")
        _log.warning("a call of the model failed (%s)", failure.kind)
        return Reply(failure=failure)

    def _connect(self) -> Client:
        client: Client = import_module(f"{__package__}.{self.model.backend}").Client(self.model)
        return client
