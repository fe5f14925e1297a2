"""The `Jobs` port: what a routine does when its slot comes."""

import logging
from collections.abc import Callable

import trio

from uberbot.actors.messages import Finished, Job
from uberbot.app.cli.output import print_line
from uberbot.core.errors import Refused

_log = logging.getLogger(__name__)


class RealJobs:
    def __init__(self, nursery: trio.Nursery, finish: Callable[[Finished], None]) -> None:
        self._nursery = nursery
        self._finish = finish

    def start(self, job: Job) -> None:
        self._nursery.start_soon(self._attempt, job)

    async def _attempt(self, job: Job) -> None:
        try:
            await self._run(job)
        except Exception as error:
            _log.warning("routine %r failed: %s", job.routine.name, error)
            self._finish(Finished(job, str(error)))
        else:
            self._finish(Finished(job))

    async def _run(self, job: Job) -> None:
        if job.routine.action == "prompt":
            raise Refused("this machine has no model to give the prompt to")
        # In a thread, because a terminal or a pipe that nobody reads would stop the whole machine.
        line = f"Reminder ({job.routine.name}): {job.routine.text}"
        await trio.to_thread.run_sync(print_line, line, abandon_on_cancel=True)
