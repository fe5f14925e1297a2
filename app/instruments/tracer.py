"""What fault tests add to a real machine: a trace of its history, and a wall clock that can be set wrong.

The trace is the simulator's own witness, writing JSON Lines in which `t` is the true Unix time. A commit and its lines
are made under an exclusive `flock` of the file, so whoever holds that lock sees a trace that agrees with the disk.
"""

import fcntl
import json
import math
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from uberbot.actors.cell import Cell
from uberbot.actors.ledger import Change
from uberbot.actors.machine import Machine
from uberbot.actors.messages import Call, Note, Ran
from uberbot.actors.requests import MachineRequest, verb
from uberbot.actors.roster import Roster
from uberbot.actors.verbs.memory import Forget, Remember
from uberbot.app.clock import RealClock
from uberbot.app.station import Station
from uberbot.core.errors import BadInput, Refused
from uberbot.core.timetext import parse_offset
from uberbot.sim import view
from uberbot.sim.clock import Wall
from uberbot.sim.witness import Witness

_MACHINE_FIELDS = ("machine", "holder", "peer", "candidate", "refused_by")
_CLOCK_FILE_BYTES_MAX = 1024


def attach(station: Station, trace: str | None, clock_file: str | None) -> None:
    """The actors must not have run yet."""
    host = station.host
    if clock_file:
        # The ledger and the cells already have the clock, so it is its source that changes.
        cast(RealClock, host.ports.clock).wall_s = ClockFile(Path(clock_file)).wall_s
    if trace:
        tracer = _Tracer(station, Path(trace))
        host.ports = replace(host.ports, witness=tracer, clients=tracer)
        host.commit = tracer.commit  # type: ignore[method-assign]


@contextmanager
def exclusively(descriptor: int) -> Iterator[None]:
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


class ClockFile:
    """Its first line is a signed duration. A second may give a drift, and the Unix time from which that counts.

    It is read at every look at the clock. While it is missing, empty or unreadable, the last reading stands.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._wall = Wall(0.0)
        self._data = b""
        try:
            self._read()
        except FileNotFoundError:
            pass
        except (OSError, ValueError) as error:
            raise BadInput(f"cannot read the clock file {path}: {error}; put an offset such as -90s in it") from None

    def wall_s(self) -> float:
        with suppress(OSError, ValueError):
            self._read()
        return self._wall.read_s(time.time())

    def _read(self) -> None:
        with self._path.open("rb") as file:
            data = file.read(_CLOCK_FILE_BYTES_MAX)
        if data == self._data:
            return
        offset, _, rate = data.decode(json.detect_encoding(data)).strip().partition("\n")
        drift, since_s = map(float, rate.split() or (0, 0))
        if not (-1 <= drift <= 1 and math.isfinite(since_s)):
            raise ValueError("a drift is from -1 to 1")
        if offset:
            self._data, self._wall = data, Wall(0.0, parse_offset(offset), drift, since_s)


def _bot(roster: Roster) -> str | None:
    """A member that has not joined stores the uberbot's keys too."""
    return roster.uberbot or min(roster.keepers().values(), default=None)


class _Tracer:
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
        self.record("up", machine=self._roster.me, how="start")
        self._follow()

    def record(self, event: str, /, **fields: Any) -> None:
        names = {label: self._roster.name(fields[label]) for label in _MACHINE_FIELDS if fields.get(label)}
        line = json.dumps({"t": time.time(), "event": event, **fields, **names})
        with suppress(OSError):  # A trace that cannot be written must not change what the machine does.
            os.write(self._file, f"{line}\n".encode())

    def commit(self, writer: Cell) -> None:
        with exclusively(self._file):
            while self._witness and self._endings:
                self._witness.noted(self._endings.pop(0))
            self._commit(writer)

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
