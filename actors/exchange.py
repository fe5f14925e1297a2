"""Keeps one peer supplied with keys, over one connection.

One page is in flight at a time, with a deadline; what is written meanwhile waits for the next. The cursor lives
and dies with the connection, so it cannot outlast a restore of either side.
"""

from math import inf

from uberbot.actors.cell import Cell
from uberbot.actors.frames import Ack, Hello, Page
from uberbot.actors.ports import Connection
from uberbot.core.vectors import ahead

_SLOWEST_BYTES_PER_S = 10_000
_ACK = Ack()


class Exchange:
    def __init__(self, cell: Cell, connection: Connection, hello: Hello) -> None:
        self.hello = hello
        self.heard_s = cell.clock.monotonic_s()
        self.deadline_s = inf
        """By when the page in flight must be acknowledged."""
        self.answered = 0
        """The last of our asks for which the peer has sent all that it had."""
        self.worked = False
        self._cell = cell
        self._connection = connection
        self._theirs = dict(hello.vector)
        self._cursor = cell.ledger.store.covered_until(hello.vector)
        self._generation = -1
        self._asked = 0
        self._owed = 0
        self._paid = 0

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
        self.deadline_s, self.worked = inf, True

    def push(self, now_s: float, ask: int) -> float:
        """Sends a page if one is wanted and none is in flight. Returns when to look again.

        A peer that has gone quiet gets an empty page, whose deadline exposes a stalled connection.
        """
        if self.deadline_s != inf:
            return self.deadline_s
        host = self._cell.host
        probe_s = self.heard_s + host.timing.quiet_s
        required = now_s >= probe_s or ask > self._asked or self._owed > self._paid
        if not required and self._generation == host.ledger.generation:
            return probe_s
        rows, vector, self._cursor, size_bytes = host.ledger.missing(
            self._cursor, self._theirs, host.settings.page_keys_max
        )
        if vector is None:
            page = Page(rows, None)
        else:
            self._generation, self._asked, self._paid = host.ledger.generation, ask, self._owed
            if not (required or rows or vector):
                return probe_s
            self._theirs.update(vector)
            page = Page(rows, vector, ask, self._owed)
        self._cell.send(self._connection, page)
        self.deadline_s = now_s + host.timing.deadline_s + size_bytes / _SLOWEST_BYTES_PER_S
        return self.deadline_s
