"""Waiting on the plane: for it to change, for the person's answer, and for a thread's process to end.

The waits are here, so that no actor holds a request for a client that went. With no process to watch, nothing polls.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

import trio

from uberbot.actors.requests import verb
from uberbot.actors.threads import Threads
from uberbot.actors.verbs.status import ShowKey
from uberbot.actors.verbs.threads import BuryProcesses, CloseAsk, OpenAsk, ReportThread
from uberbot.app.station import Errand, Station
from uberbot.core.errors import BadInput, Refused
from uberbot.core.limits import APPROVAL_WAIT_S_MAX, FOLLOW_S_MAX
from uberbot.core.threads import NEED, RUN, Verdict

_LOOK_S = 1.0


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:  # It is another user's.
        pass
    return True


async def until_stirred(station: Station, stirred: trio.Event) -> None:
    """Also returns at the next minute, which is part of the plane's key."""
    with trio.move_on_after(60.01 - station.host.ports.clock.wall_s() % 60):
        await stirred.wait()


@verb("await_status")
@dataclass(frozen=True, slots=True)
class AwaitStatus(Errand[str]):
    """Answers with the plane's key as soon as it differs from `key`, or else after a while."""

    key: str | None = None

    async def run(self, station: Station, /) -> str:
        with trio.move_on_after(FOLLOW_S_MAX):
            while True:
                stirred = station.witness.stirred()
                if await station.ask(ShowKey()) != self.key:
                    break
                await until_stirred(station, stirred)
        return await station.ask(ShowKey())


@verb("await_approval")
@dataclass(frozen=True, slots=True)
class AwaitApproval(Errand[Verdict | None]):
    """Reports an approval, and answers with the person's verdict.

    None means that there is none: the time ran out, the thread moved on, or the process `waiter` ended.
    """

    id: str
    detail: str
    wait_s: float | int
    title: str | None = None
    project: str | None = None
    pid: int | None = None
    part: str | None = None
    waiter: int | None = None

    async def run(self, station: Station, /) -> Verdict | None:
        if not 0 < self.wait_s <= APPROVAL_WAIT_S_MAX:
            raise BadInput(f"the wait must be above 0 and at most {APPROVAL_WAIT_S_MAX} seconds")
        report = ReportThread(self.id, "approval", self.title, self.project, self.detail, self.pid, self.part)
        if not (ask := (await station.ask(OpenAsk(report))).ask):
            return None
        threads = Threads(station.host.ledger)
        with trio.move_on_after(self.wait_s):
            while (thread := threads.own.threads.get(self.id)) and thread.ask == ask:
                if self.waiter and not _is_alive(self.waiter):
                    break
                with trio.move_on_after(_LOOK_S):
                    await station.witness.stirred().wait()
        return await station.ask(CloseAsk(self.id, ask))


async def watch_processes(station: Station) -> NoReturn:
    threads = Threads(station.host.ledger)
    while True:
        pids = {thread.pid for state in (*NEED, *RUN) for thread in threads.own.in_state[state]} - {0}
        if not pids:
            await station.witness.stirred().wait()
        elif dead := frozenset(pid for pid in pids if not _is_alive(pid)):
            with suppress(Refused):
                await station.ask(BuryProcesses(dead))
        await trio.sleep(_LOOK_S)
