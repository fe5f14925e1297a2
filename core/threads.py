"""Threads: pieces of work that say how they stand. Only a thread's own machine writes it.

A machine keeps its threads in numbered places, and a new thread takes a place that an old one left, so the keys that
cross machines are bounded by the most threads that it ever had at once. A `Desk` depends only on what the places
hold, never on the order in which it was told.
"""

from bisect import bisect_left, insort
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Literal, Self, TypeAlias, get_args

from uberbot.core.limits import THREAD_IDLE_S_MAX, THREAD_KEPT_S_MAX, THREAD_SILENT_S_MAX
from uberbot.core.stamps import Origin, Stamp
from uberbot.core.timetext import format_duration

State: TypeAlias = Literal["approval", "question", "failed", "working", "queued", "idle"]
STATES: tuple[State, ...] = get_args(State)
NEED: tuple[State, ...] = ("approval", "question", "failed")
RUN: tuple[State, ...] = ("working", "queued")

Verdict: TypeAlias = Literal["allow", "deny", "dismiss"]

_CLOCK_ERROR_S = 3600


@dataclass(frozen=True, slots=True)
class Thread:
    id: str
    state: State
    at_s: float
    title: str = ""
    project: str = ""
    detail: str = ""
    """What it asks, or why it failed."""
    pid: int = 0
    """The process that does the work, on the thread's machine."""
    part: str = ""
    """Which of an agent's parts is the one that waits, or which bot's turn this is."""
    ask: str = ""
    """The code of an approval that is waiting for an answer from the plane. It is never used twice."""
    origin: Origin = ""
    """The machine's own process, if that does the work or holds the approval open."""

    @property
    def subject(self) -> str:
        """What an answer must name, so that it cannot apply to anything but what the person saw."""
        return self.ask or f"{self.id}@{self.at_s!r}"

    def __deepcopy__(self, memo: object) -> Self:
        return self


@dataclass(frozen=True, slots=True)
class Answer:
    """The person's word on a thread, given on any machine."""

    subject: str
    verdict: Verdict


by_time = attrgetter("at_s", "id")


def turn_id(bot: str) -> str:
    return f"turn-{bot[-8:]}"


def lapsed(thread: Thread, now_s: float, origin: Origin) -> Thread | None:
    """What time has made of a thread, as its own machine sees it from the process `origin`. None if it is too old."""
    age_s = now_s - thread.at_s
    if age_s > (THREAD_IDLE_S_MAX if thread.state == "idle" else THREAD_KEPT_S_MAX):
        return None
    if age_s < -_CLOCK_ERROR_S:  # Or it would never age.
        thread = replace(thread, at_s=now_s)
    if thread.origin and thread.origin != origin:
        return replace(thread, ask="", origin="") if thread.ask else failed(thread, now_s, "uberbot stopped meanwhile")
    if thread.state in RUN and not (thread.pid or thread.origin) and age_s > THREAD_SILENT_S_MAX:
        return failed(thread, now_s, f"not heard from for {format_duration(THREAD_SILENT_S_MAX)}")
    return thread


def failed(thread: Thread, now_s: float, why: str) -> Thread:
    return Thread(thread.id, "failed", now_s, thread.title, thread.project, why)


def answered(thread: Thread, answer: Answer, now_s: float) -> Thread:
    if answer.subject != thread.subject:
        return thread
    state: State = "idle" if answer.verdict == "dismiss" else "working"
    return Thread(thread.id, state, now_s, thread.title, thread.project, pid=thread.pid)


class Desk:
    """One machine's threads, by state and in order of time."""

    def __init__(self) -> None:
        self.threads: dict[str, Thread] = {}
        self.in_state: dict[State, list[Thread]] = {state: [] for state in STATES}
        self.need_n = self.run_n = 0
        self._held: dict[int, tuple[Stamp, Thread]] = {}
        self._places: dict[str, tuple[int, ...]] = {}
        self._vacant: dict[int, None] = {}
        self._top = 0

    def places(self, thread_id: str) -> tuple[int, ...]:
        """The shown one comes first. There are more if a restored disk has forgotten where it kept the thread."""
        return self._places.get(thread_id, ())

    def vacancy(self) -> int:
        return next(reversed(self._vacant), self._top)

    def put(self, place: int, stamp: Stamp, thread: Thread | None) -> None:
        self._top = max(self._top, place + 1)
        if was := self._held.pop(place, None):
            self._file(was[1].id, [other for other in self.places(was[1].id) if other != place])
        if thread:
            self._vacant.pop(place, None)
            self._held[place] = stamp, thread
            self._file(thread.id, [place, *self.places(thread.id)])
        else:
            self._vacant[place] = None

    def _file(self, thread_id: str, places: list[int]) -> None:
        if old := self.threads.pop(thread_id, None):
            listed = self.in_state[old.state]
            del listed[bisect_left(listed, by_time(old), key=by_time)], self._places[thread_id]
            self._count(old, -1)
        if places:
            places.sort(key=lambda place: self._held[place][0], reverse=True)
            self._places[thread_id] = tuple(places)
            new = self.threads[thread_id] = self._held[places[0]][1]
            insort(self.in_state[new.state], new, key=by_time)
            self._count(new, 1)

    def _count(self, thread: Thread, change: int) -> None:
        self.need_n += change * (thread.state in NEED)
        self.run_n += change * (thread.state in RUN)
