"""A trace of a real machine's history.

The trace is the simulator's own witness, writing JSON Lines in which `t` is the true Unix time. A commit and its lines
are made under an exclusive `flock` of the file, so whoever holds that lock sees a trace that agrees with the disk.
"""

import fcntl
import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from uberbot.actors.cell import Cell
from uberbot.actors.ledger import Change
from uberbot.actors.machine import Machine
from uberbot.actors.messages import Call, Note, Ran
from uberbot.actors.requests import MachineRequest, verb
from uberbot.actors.roster import Roster
from uberbot.actors.verbs.conversation import Say
from uberbot.actors.verbs.memory import Forget, Remember
from uberbot.app.station import Station
from uberbot.core.errors import BadInput, Refused
from uberbot.sim import view
from uberbot.sim.witness import Witness

_MACHINE_FIELDS = ("machine", "holder", "peer", "candidate", "refused_by")


@contextmanager
def _exclusively(descriptor: int) -> Iterator[None]:
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


def _bot(roster: Roster) -> str | None:
    """A member that has not joined stores the uberbot's keys too."""
    return roster.uberbot or min(roster.keepers().values(), default=None)


class Tracer:
    """The `Witness` and `Clients` ports, in front of the machine's own."""

    def __init__(self, station: Station, path: Path) -> None:
        try:
            self._file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        except OSError as error:
            raise BadInput(f"cannot write the trace to {path}: {error.strerror}; choose another place") from None
        self._roster = station.roster
        self._ports = station.host.ports
        self._ledger = station.host.ledger
        self._commit = station.host.commit
        self._bot: str | None = None
        self._witness: Witness | None = None
        self._endings: list[Ran] = []
        """Noted before their commit. In the simulator that is the same instant, so here they wait for it."""
        self._commit_s: float | None = None
        """All that one commit does happens at one instant."""
        self.record("up", machine=self._roster.me, how="start")
        self._follow()

    def record(self, event: str, /, **fields: Any) -> None:
        names = {label: self._roster.name(fields[label]) for label in _MACHINE_FIELDS if fields.get(label)}
        line = json.dumps({"t": self._commit_s or time.time(), "event": event, **fields, **names})
        with suppress(OSError):  # A trace that cannot be written must not change what the machine does.
            os.write(self._file, f"{line}\n".encode())

    def commit(self, writer: Cell) -> None:
        with _exclusively(self._file):
            self._commit_s = time.time()
            try:
                while self._witness and self._endings:
                    self._witness.noted(self._endings.pop(0))
                self._commit(writer)
            finally:
                self._commit_s = None

    def committed(self, changes: Sequence[Change]) -> None:
        self._ports.witness.committed(changes)
        self._follow()
        if self._witness:
            self._witness.committed(changes)

    def noted(self, note: Note) -> None:
        self._ports.witness.noted(note)
        if self._witness and isinstance(note, Ran):
            self._endings.append(note)
        elif self._witness:
            self._witness.noted(note)

    def failed(self, address: str, error: Exception) -> None:
        self._ports.witness.failed(address, error)
        self.record("error", machine=self._roster.me, actor=address, error=type(error).__name__)

    def answer(self, call: Call, result: Any) -> None:
        match call.request:
            case _ if isinstance(result, Exception):
                pass
            case Remember(key) | Forget(key) if self._roster.find_bot(call.request.bot) == self._bot:
                text = call.request.text if isinstance(call.request, Remember) else None
                self.record("write", machine=self._roster.me, key=key, text=text, stamp=str(result))
            case Say(text) if self._roster.find_bot(call.request.bot) == self._bot:
                self.record("said", machine=self._roster.me, message=result.id, text=text)
            case Conclude():
                self.record(view.event_of(result), **result)
        self._ports.clients.answer(call, result)

    def _follow(self) -> None:
        if (bot := _bot(self._roster)) and bot != self._bot and (self._roster.uberbot or not self._bot):
            if self._witness:
                self._witness.end()
            self._bot, self._witness = bot, Witness(self._roster.me, bot, self._ports.store, self)
            self._witness.ledger = self._ledger


@verb("conclude")
@dataclass(frozen=True, slots=True)
class Conclude(MachineRequest[dict[str, Any]]):
    """Answers with what the machine shows, and traces that as a `final` or `member` event."""

    bot: str | None = None

    def apply(self, machine: Machine, /) -> dict[str, Any]:
        if not (bot := self.bot or _bot(machine.roster)):
            raise Refused("this machine knows of no uberbot; promote a bot first")
        return view.shown(machine.cell.host, bot)
