"""One machine of a drill: its folder, trace and clock, and a process that comes and goes.

A process is frozen before it is killed or put to sleep, and between two commits, so that its trace is complete and
nobody can notice the fault before the history has it.
"""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import trio

from uberbot.app import archive
from uberbot.app.client import Client
from uberbot.app.folder import Folder
from uberbot.core.errors import Refused
from uberbot.sim.clock import Wall

PATIENCE_S = 120.0
POLL_S = 0.05
_MAIN = "import ctypes; ctypes.CDLL(None).prctl(1, 9); from uberbot.app.cli import main; main()"
"""PR_SET_PDEATHSIG with SIGKILL: a drill that is itself killed leaves no machine behind."""


class Process:
    def __init__(self, root: Path, label: str, options: Sequence[str], grace_s: float) -> None:
        self.folder = Folder(root / label)
        self.trace = root / f"{label}.trace"
        self.log = root / f"{label}.log"
        self.starts: list[str] = []
        """How each process came to start."""
        self._clock = root / f"{label}.clock"
        self._backup = root / f"{label}.backup"
        self._command = [sys.executable, "-c", _MAIN, "--home", str(self.folder.path), "up", "--web", "off", *options]
        self._command += ["--trace", str(self.trace), "--clock-file", str(self._clock)]
        self._environment = os.environ | {"UBERBOT_GRACE": str(grace_s)}
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def exists(self) -> bool:
        return self._child is not None

    @property
    def died(self) -> bool:
        """By itself."""
        return self._child is not None and self._child.poll() is not None

    def set_clock(self, wall: Wall, began_s: float) -> None:
        """`began_s` is the Unix time at which `wall` has t = 0."""
        draft = self._clock.with_suffix(".draft")
        draft.write_text(f"{wall.start_s + wall.error_s - began_s:.6f}\n{wall.drift} {began_s + wall.since_s}\n")
        draft.replace(self._clock)

    async def ask(self, verb: str, /, **arguments: object) -> Any:
        with Client(self.folder.path, timeout_s=PATIENCE_S) as client:
            return await trio.to_thread.run_sync(partial(client.call, verb, **arguments))

    async def start(self, how: str, *, ready: bool = True) -> None:
        """Returns once it answers, or without `ready`, as soon as its actors exist."""
        self.starts.append(how)
        self._launch()
        await (self.status() if ready else self._patiently(trio.Path(self.trace).exists))

    async def status(self) -> Any:
        return await self._patiently(partial(self.ask, "status"))

    async def _patiently(self, attempt: Callable[[], Awaitable[Any]]) -> Any:
        with trio.move_on_after(PATIENCE_S):
            while not self.died:
                with suppress(Refused):
                    if answer := await attempt():
                        return answer
                await trio.sleep(POLL_S)
        raise Refused(f"a machine did not start; its log ends: {self.log.read_text()[-1000:]}")

    def _launch(self) -> None:
        with self.log.open("a") as log:
            quiet = subprocess.DEVNULL
            self._child = subprocess.Popen(self._command, env=self._environment, stdin=quiet, stdout=quiet, stderr=log)

    @asynccontextmanager
    async def between_commits(self) -> AsyncIterator[None]:
        with self.trace.open("a") as trace:
            await trio.to_thread.run_sync(fcntl.flock, trace, fcntl.LOCK_EX)
            yield

    async def freeze(self) -> None:
        async with self.between_commits():
            if self._child and not self.died:
                self._child.send_signal(signal.SIGSTOP)
                await trio.to_thread.run_sync(
                    os.waitid, os.P_PID, self._child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT
                )

    def thaw(self) -> None:
        if self._child:
            self._child.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()
            self._child = None

    async def stop(self) -> None:
        if self._child:
            self._child.terminate()
            await trio.to_thread.run_sync(self._child.wait, PATIENCE_S)
            self._child = None

    def back_up(self) -> None:
        archive.back_up(self.folder, self._backup)

    def restore(self) -> None:
        shutil.rmtree(self.folder.path)
        archive.restore(self.folder, self._backup)
