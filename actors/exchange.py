"""Keeps one peer supplied with keys, over one connection.

One exchange is in flight at a time, with a deadline; what is written meanwhile waits for the next. A long one keeps
two pages on their way, so that this side reads one while the peer stores the other. The cursor lives and dies with the
connection, so it cannot outlast a restore of either side.

A page costs both ends far more than a row does. So though a write that comes alone leaves at once, writes that come
faster than pages gather for a moment. What is only passed on gathers too, and for longer if the peer is linked to
everyone we are, because it has then surely had the rows from their writer.
"""

from collections.abc import Iterator
from math import inf

from uberbot.actors.cell import Cell
from uberbot.actors.frames import Ack, Hello, Page
from uberbot.actors.kinds import BALLOT, LINKS, REPLICA, SHARED
from uberbot.actors.ports import Connection
from uberbot.core.registers import Register
from uberbot.core.stamps import machine_of
from uberbot.core.timing import GATHER_S
from uberbot.core.vectors import ahead

_SLOWEST_BYTES_PER_S = 10_000
_PAGES_IN_FLIGHT_MAX = 2
_ACK = Ack()


class Exchange:
    def __init__(self, cell: Cell, connection: Connection, hello: Hello) -> None:
        self.hello = hello
        self.heard_s = cell.clock.monotonic_s()
        self.deadline_s = inf
        """By when the oldest page in flight must be acknowledged."""
        self.answered = 0
        """The last of our asks for which the peer has sent all that it had."""
        self.worked = False
        self._cell = cell
        self._connection = connection
        self._theirs = dict(hello.vector)
        self._cursor = cell.ledger.store.covered_until(hello.vector)
        self._in_flight: list[float] = []
        """How long the peer may take over each page, from when it has acknowledged the one before."""
        self._unfinished = False
        self._generation = -1
        self._asked = 0
        self._owed = 0
        self._paid = 0
        self._peer = machine_of(hello.origin)
        self._links = cell.ledger.table(LINKS, SHARED)
        self._relay_s = inf
        self._sent_s = -inf
        self._gather_s = 0.0
        """How long after the last page the next should leave, if it has writes made here."""

    def receive(self, page: Page) -> None:
        ledger = self._cell.ledger
        sent_all = self._cursor == ledger.store.head()
        ledger.absorb(page.rows, page.vector)
        if sent_all:  # Then the peer holds both halves of each merge, and needs no echo.
            self._cursor = ledger.store.head()
        if page.vector:
            self._theirs.update(ahead(page.vector, self._theirs))
        self._owed = max(self._owed, page.ask)
        self.answered = max(self.answered, page.answers)
        self._cell.send(self._connection, _ACK)

    def acknowledged(self) -> None:
        del self._in_flight[:1]
        self.deadline_s, self.worked = self.heard_s + self._in_flight[0] if self._in_flight else inf, True

    def _unsent(self) -> int:
        """How many writes made here the peer has yet to be sent."""
        ledger = self._cell.ledger
        return ledger.vector.get(ledger.origin, 0) - self._theirs.get(ledger.origin, 0)

    def _gathered_s(self, now_s: float) -> float:
        """Until when the next page should wait for more to go in it."""
        if self._unsent():
            return self._sent_s + self._gather_s
        if not set(self._links.get(self._cell.host.me, ())) <= {self._peer, *self._links.get(self._peer, ())}:
            return self._sent_s + GATHER_S
        self._relay_s = min(self._relay_s, now_s + self._cell.host.timing.second_hand_s)
        return self._relay_s if self.worked else now_s

    def _ballots(self) -> Iterator[tuple[str, Register]]:
        """They jump the queue: behind a long sync, a hand-over would leave the lease in nobody's hands."""
        ledger = self._cell.ledger
        for bot in sorted(set(ledger.table(REPLICA, SHARED).values())):
            if not (register := ledger.register(BALLOT, bot)).covered_by(self._theirs):
                yield BALLOT.key(bot), register

    def push(self, now_s: float, ask: int) -> float:
        """Begins an exchange if one is wanted and none is in flight, or goes on with one. Returns when to look again.

        A peer that has gone quiet gets an empty page, whose deadline exposes a stalled connection.
        """
        host = self._cell.host
        probe_s = self.heard_s + host.timing.quiet_s
        if not (self._in_flight or self._unfinished):
            required = now_s >= probe_s or ask > self._asked or self._owed > self._paid
            if not required and self._generation == host.ledger.generation:
                return probe_s
            if not required and now_s < (gathered_s := self._gathered_s(now_s)):
                return gathered_s
            self._send_page(now_s, ask, even_empty=required)
        while self._unfinished and len(self._in_flight) < _PAGES_IN_FLIGHT_MAX:
            self._send_page(now_s, ask, even_empty=True)
        return self.deadline_s if self._in_flight else probe_s

    def _send_page(self, now_s: float, ask: int, *, even_empty: bool) -> None:
        host = self._cell.host
        rows, vector, self._cursor, size_bytes = host.ledger.missing(
            self._cursor, self._theirs, host.settings.page_keys_max
        )
        self._unfinished = vector is None
        if vector is None:
            page = Page((*self._ballots(), *rows), None)
        else:
            self._generation, self._asked, self._paid = host.ledger.generation, ask, self._owed
            self._relay_s = inf
            if not (even_empty or rows or vector):
                return
            self._sent_s, self._gather_s = now_s, GATHER_S if self._unsent() > 1 else 0.0
            self._theirs.update(vector)
            page = Page(rows, vector, ask, self._owed)
        self._cell.send(self._connection, page)
        self._in_flight.append(host.timing.deadline_s + size_bytes / _SLOWEST_BYTES_PER_S)
        if len(self._in_flight) == 1:
            self.deadline_s = now_s + self._in_flight[0]
