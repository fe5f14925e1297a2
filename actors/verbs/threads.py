"""Reporting a thread, and answering one. An approval is given only by its code, which the person has to have seen."""

from dataclasses import dataclass, replace
from typing import cast

from uberbot.actors.machine import Machine
from uberbot.actors.requests import MachineRequest, verb
from uberbot.actors.threads import Threads
from uberbot.core.entries import clipped
from uberbot.core.errors import BadInput, Refused, unknown
from uberbot.core.limits import (
    THREAD_DETAIL_CHARS_MAX,
    THREAD_TITLE_CHARS_MAX,
    THREADS_MAX,
    checked_name,
    checked_text,
)
from uberbot.core.stamps import MachineId
from uberbot.core.threads import NEED, STATES, Answer, State, Thread, Verdict, failed

_REPEAT_S = 60
_PID_MAX = (1 << 31) - 1


@dataclass(frozen=True, slots=True)
class Reported:
    id: str
    state: State
    ask: str | None


@dataclass(frozen=True, slots=True)
class Answered:
    id: str
    machine: str
    verdict: Verdict
    subject: str
    detail: str


def _clipped(what: str, text: str | None, otherwise: str, chars_max: int) -> str:
    return otherwise if text is None else checked_text(what, clipped(text, chars_max))


@verb("report_thread")
@dataclass(frozen=True, slots=True)
class ReportThread(MachineRequest[Reported]):
    """The title, project and process stay as last reported unless they are given."""

    id: str
    state: str
    title: str | None = None
    project: str | None = None
    detail: str = ""
    pid: int | None = None
    part: str | None = None
    """Word from one part ends neither another's wait nor a failure. None speaks for the whole thread."""

    def apply(self, machine: Machine, /) -> Reported:
        return self.write(machine, answerable=False)

    def write(self, machine: Machine, *, answerable: bool) -> Reported:
        threads = Threads(machine.cell.ledger)
        was = threads.own.threads.get(self.id)
        thread = self._thread(was, machine.cell.clock.wall_s())
        # What the person cannot read in full, they cannot approve from the plane.
        if answerable and thread.detail == self.detail:
            code = f"{machine.cell.host.ports.randomness.getrandbits(40):010x}"
            thread = replace(thread, ask=code, origin=machine.cell.ledger.origin)
        if was and self._adds_nothing(was, thread):
            return Reported(was.id, was.state, None)
        if not was and len(threads.own.threads) >= THREADS_MAX:
            if not (idle := threads.own.in_state["idle"]):
                raise Refused(f"this machine has {THREADS_MAX:,} threads, none idle; report finished ones as idle")
            threads.erase(idle[0].id)
        threads.write(thread)
        return Reported(thread.id, thread.state, thread.ask or None)

    def _thread(self, was: Thread | None, now_s: float) -> Thread:
        if self.state not in STATES:
            raise BadInput(unknown("state", self.state, STATES))
        if "~" in checked_name("thread id", self.id):
            raise BadInput(f"the thread id {self.id!r} has a ~, which marks another machine's; report it there")
        if self.pid is not None and not 0 < self.pid <= _PID_MAX:
            raise BadInput(f"{self.pid} is no process id; give that of the process that does the work, or none")
        state = self.state
        return Thread(
            self.id,
            state,
            now_s,
            _clipped("title", self.title, was.title if was else "", THREAD_TITLE_CHARS_MAX),
            _clipped("project", self.project, was.project if was else "", THREAD_TITLE_CHARS_MAX),
            _clipped("detail", self.detail, "", THREAD_DETAIL_CHARS_MAX),
            0 if state in ("idle", "failed") else self.pid or (was.pid if was else 0),
            _clipped("part", self.part, "", THREAD_TITLE_CHARS_MAX) if state in NEED else "",
        )

    def _adds_nothing(self, was: Thread, thread: Thread) -> bool:
        if was.state in ("approval", "question") and thread.state not in NEED and self.part not in (None, was.part):
            return True
        if was.state == "failed" and thread.state == "idle" and self.part is not None:
            return True
        # A repeat is a sign of life, which a thread with a process to watch does not need.
        return replace(thread, at_s=was.at_s) == was and bool(was.pid or 0 <= thread.at_s - was.at_s < _REPEAT_S)


@dataclass(frozen=True, slots=True)
class OpenAsk(MachineRequest[Reported]):
    """Reports an approval that its sender waits to hear the answer to."""

    report: ReportThread

    def apply(self, machine: Machine, /) -> Reported:
        return self.report.write(machine, answerable=True)


@dataclass(frozen=True, slots=True)
class CloseAsk(MachineRequest[Verdict | None]):
    """Ends the wait, with the person's answer if there is one. With none, the row stays and can only be read."""

    id: str
    ask: str

    def apply(self, machine: Machine, /) -> Verdict | None:
        threads = Threads(machine.cell.ledger)
        verdict = next((answer.verdict for answer in threads.own_answers() if answer.subject == self.ask), None)
        if not verdict and (thread := threads.own.threads.get(self.id)) and thread.ask == self.ask:
            threads.write(replace(thread, ask="", origin=""))
        return verdict


@dataclass(frozen=True, slots=True)
class BuryProcesses(MachineRequest[None]):
    pids: frozenset[int]

    def apply(self, machine: Machine, /) -> None:
        threads = Threads(machine.cell.ledger)
        for thread in [thread for thread in threads.own.threads.values() if thread.pid in self.pids]:
            threads.write(failed(thread, machine.cell.clock.wall_s(), "its process ended"))


def _answer(machine: Machine, owner: MachineId, thread: Thread, verdict: Verdict) -> Answered:
    name = machine.roster.name(owner)
    if owner not in machine.reach.reachable:
        raise Refused(f"{name} is away, so it would not hear; answer there, or when it is back")
    Threads(machine.cell.ledger).answer(owner, thread, Answer(thread.subject, verdict))
    return Answered(
        thread.id if owner == machine.me else f"{name}~{thread.id}", name, verdict, thread.subject, thread.detail
    )


@verb("answer_thread")
@dataclass(frozen=True, slots=True)
class AnswerThread(MachineRequest[Answered]):
    ask: str
    verdict: str

    def apply(self, machine: Machine, /) -> Answered:
        if self.verdict not in ("allow", "deny"):
            raise BadInput(unknown("verdict", self.verdict, ("allow", "deny")))
        for owner, desk in Threads(machine.cell.ledger).desks.items():
            for thread in desk.in_state["approval"]:
                if thread.ask and thread.ask == self.ask:
                    return _answer(machine, owner, thread, cast(Verdict, self.verdict))
        raise Refused(f"no approval with the code {self.ask!r} is waiting; `uberbot status` shows those that are")


@verb("dismiss_thread")
@dataclass(frozen=True, slots=True)
class DismissThread(MachineRequest[Answered]):
    """Makes a thread that needs the person idle, on whichever machine it is. It approves nothing."""

    id: str

    def apply(self, machine: Machine, /) -> Answered:
        name, _, thread_id = self.id.rpartition("~")
        owner = machine.roster.find_machine(name) if name else machine.me
        desk = Threads(machine.cell.ledger).desks.get(owner)
        if not desk or not (thread := desk.threads.get(thread_id)) or thread.state not in NEED:
            raise Refused(f"no thread {self.id!r} needs you; `uberbot status` shows those that do")
        return _answer(machine, owner, thread, "dismiss")
