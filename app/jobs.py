"""The `Jobs` port: calls of the model, and notifications. Each reports once, unless it is aborted."""

from collections.abc import Callable
from contextlib import nullcontext, suppress

import trio

from uberbot.actors.messages import Abort, Complete, Completed, Job, Notified, Notify, Report, Streamed
from uberbot.app import notifications, settings
from uberbot.app.cli.output import print_line
from uberbot.app.folder import Folder
from uberbot.app.models.calling import Caller
from uberbot.app.settings import Model
from uberbot.core.completions import Failure, Reply
from uberbot.core.limits import NOTIFY_S_MAX, ROUTINE_CALLS_MAX


class RealJobs:
    def __init__(self, nursery: trio.Nursery, folder: Folder, report: Callable[[Report], None]) -> None:
        model = settings.load(folder.model, Model)
        self.caller = Caller(model) if model else None
        self.targets: tuple[str, ...] = settings.load(folder.targets, tuple[str, ...]) or ()
        self._nursery = nursery
        self._report = report
        self._calls: dict[int, trio.CancelScope] = {}
        self._routines = trio.CapacityLimiter(ROUTINE_CALLS_MAX)

    def start(self, job: Job) -> None:
        match job:
            case Complete():
                self._calls[job.number] = trio.CancelScope()
                self._nursery.start_soon(self._complete, job)
            case Abort(number) if number in self._calls:
                self._calls[number].cancel()
            case Notify():
                self._nursery.start_soon(self._notify, job)

    async def deliver(self, title: str, text: str) -> str | None:
        """Says what went wrong, if anything did."""
        with trio.move_on_after(NOTIFY_S_MAX):
            return await trio.to_thread.run_sync(
                notifications.deliver, self.targets, title, text, abandon_on_cancel=True
            )
        return f"no answer came within {NOTIFY_S_MAX} s"

    async def _complete(self, job: Complete) -> None:
        def stream(text: str) -> None:
            self._report(Streamed(job.bot, job.number, text))

        with self._calls[job.number]:
            # The person's own turn never queues behind routines.
            async with self._routines if job.order.routine else nullcontext():
                if self.caller:
                    reply = await self.caller.call(job.order.prompt, stream)
                else:
                    reply = Reply(failure=Failure("passing", "the model has just been cleared"))
            self._report(Completed(job.bot, job.number, reply))
        del self._calls[job.number]

    async def _notify(self, job: Notify) -> None:
        self._report(Notified(job, await self.deliver(job.title, job.text) if self.targets else None))
        if job.run.routine.action == "remind":
            # In a thread, because a terminal or a pipe that nobody reads would stop the whole machine.
            with suppress(OSError):
                await trio.to_thread.run_sync(print_line, f"{job.title}: {job.text}", abandon_on_cancel=True)
