"""One actor's mailbox, alarm and way out.

An actor handles every message that is waiting, settles, and commits once. Whatever it sends after its first write
is held back until that commit is durable, so nothing that leaves depends on what a crash could undo.

A mailbox has two parts, and neither ever blocks an actor, so no two can deadlock:
- a queue of at most `MAILBOX_MESSAGES_MAX`. When it is full, `offer` says no: a socket then waits, a client is
  told to retry, and a broadcast is dropped, as a network might have dropped it;
- the latest message on each topic. Topics are peers, bots and running jobs, so their number is bounded too.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable
from math import inf
from typing import TYPE_CHECKING, Protocol

from uberbot.actors.frames import Frame
from uberbot.actors.messages import Call, Job, Note
from uberbot.actors.ports import Connection
from uberbot.core.limits import MAILBOX_MESSAGES_MAX

if TYPE_CHECKING:
    from uberbot.actors.host import Host


class Actor(Protocol):
    def handle(self, message: object) -> None: ...

    def settle(self) -> float:
        """Does whatever has become due, and returns the monotonic time by which to be called again."""


class Cell:
    def __init__(self, host: Host, address: str, build: Callable[[Cell, str], Actor], subject: str) -> None:
        self.host = host
        self.address = address
        self.ledger = host.ledger
        self.clock = host.ports.clock
        self.queue: deque[object] = deque()
        self.topics: dict[Hashable, object] = {}
        self.alarm_s = inf
        self.scheduled = False
        self.alive = True
        self._ready = host.ports.scheduler.ready
        self._build = build
        self._subject = subject
        self.actor = build(self, subject)

    # For senders.

    def offer(self, message: object) -> bool:
        if len(self.queue) >= MAILBOX_MESSAGES_MAX:
            return False
        self.queue.append(message)
        if not self.scheduled:
            self.scheduled = True
            self._ready(self)
        return True

    def update(self, topic: Hashable, message: object) -> None:
        self.topics[topic] = message
        self.nudge()

    def update_first(self, topic: Hashable, message: object) -> None:
        """Ahead of all that is waiting."""
        self.topics = {topic: message} | self.topics
        self.nudge()

    def nudge(self) -> None:
        """Has the actor settle, with no message."""
        if not self.scheduled:
            self.scheduled = True
            self._ready(self)

    def ring(self) -> None:
        self.alarm_s = inf
        self.nudge()

    # For the scheduler.

    def run(self) -> None:
        self.scheduled = False
        if not self.alive:
            return
        actor, queue = self.actor, self.queue
        message = None
        try:
            while self.topics:
                actor.handle(self.topics.pop(next(iter(self.topics))))
            while queue:
                message = queue.popleft()
                actor.handle(message)
            message = None
            due_s = self.host.ailment.settle(self) if self.host.ailment else actor.settle()
            if self.ledger.dirty:
                self.host.commit(self)
        except Exception as error:
            self.host.recover(self, message, error)
            return
        # An alarm that rings early does no harm, and leaving it saves setting one for every message.
        if due_s < self.alarm_s:
            self.alarm_s = due_s
            self.clock.alarm(due_s, self)

    def rebuild(self) -> None:
        self.actor = self._build(self, self._subject)

    # For the actor.

    def send(self, connection: Connection, frame: Frame) -> None:
        if self.ledger.dirty:
            self.host.after_commit(connection.send, frame)
        else:
            connection.send(frame)

    def tell(self, address: str, message: object, topic: Hashable = None) -> None:
        """With a `topic`, this replaces an unread message on it. Without, it is dropped if the mailbox is full."""
        if (cell := self.host.cells.get(address)) is None:
            return
        if topic is None:
            self.host.after_commit(cell.offer, message)
        else:
            self.host.after_commit(cell.update, topic, message)

    def answer(self, call: Call, result: object) -> None:
        self.host.after_commit(self.host.ports.clients.answer, call, result)

    def start(self, job: Job) -> None:
        self.host.after_commit(self.host.ports.jobs.start, job)

    def note(self, note: Note) -> None:
        self.host.after_commit(self.host.ports.witness.noted, note)
