"""The link actor: keeps one session with one peer.

Either side may dial. A connection becomes the session when both have said `Hello` on it. If both dial at once,
the dial of the lower id wins. A later `Hello` replaces the session, whose other end is evidently gone.
From the commit of a peer's revocation on, nothing is taken from it or sent to it.
"""

from math import inf

from uberbot.actors.addresses import MACHINE
from uberbot.actors.cell import Cell
from uberbot.actors.exchange import Exchange
from uberbot.actors.frames import Ack, Broadcast, Copied, Frame, Hello, Page
from uberbot.actors.kinds import MEMBER, REVOKED, SHARED
from uberbot.actors.messages import (
    Closed,
    Flush,
    FoundCopy,
    Gone,
    Heard,
    LinkChanged,
    LinkStatus,
    Opened,
    Received,
    Restarted,
    Woke,
)
from uberbot.actors.ports import Connection
from uberbot.actors.twins import Twins
from uberbot.core.limits import UNGREETED_CONNECTIONS_MAX
from uberbot.core.stamps import MachineId


class Link:
    def __init__(self, cell: Cell, peer: MachineId) -> None:
        self._cell = cell
        self._peer = peer
        self._members = cell.ledger.table(MEMBER, SHARED)
        self._revoked = cell.ledger.table(REVOKED, SHARED)
        self._twins = Twins()
        self._problem = ""
        self._dialer = cell.host.parts.dialer(cell, peer)
        self._connection: Connection | None = None
        """The one that we have said `Hello` on."""
        self._exchange: Exchange | None = None
        self._ungreeted: dict[Connection, float] = {}
        """Those that the peer has not said `Hello` on, each with its deadline."""
        self._attempt = 0
        self._round = 0
        self._flushed = 0
        self._reported: tuple[bool, int, str] | None = None
        self._due_s = -inf
        self._generation = -1
        """While only broadcasts pass and the ledger stays at this generation, nothing is to do before `_due_s`."""

    @property
    def up(self) -> bool:
        return self._exchange is not None

    def handle(self, message: object) -> None:
        if self._peer in self._revoked:
            if isinstance(message, Opened):
                message.connection.close()
            return
        if isinstance(message, Received):
            self._receive(*message)
        elif isinstance(message, Broadcast):
            if self._exchange and self._connection:
                self._cell.send(self._connection, message)
        else:
            self._due_s = -inf
            self._event(message)

    def _event(self, message: object) -> None:
        match message:
            case Opened(connection):
                self._opened(connection)
            case Closed(connection, refused, why):
                if connection in (self._connection, self._dialer.connection):
                    self._problem = why
                self._closed(connection, refused)
            case Flush():
                self._round = message.round
            case Woke():
                self._dialer.abandon()
                self._dialer.hurry()
            case Restarted(address) if address == MACHINE:
                self._reported = None

    def settle(self) -> float:
        now_s = self._cell.clock.monotonic_s()
        if now_s >= self._due_s or self._generation != self._cell.ledger.generation:
            self._generation, self._due_s = self._cell.ledger.generation, self._tend(now_s)
        return self._due_s

    def _tend(self, now_s: float) -> float:
        if self._peer in self._revoked:
            self.hang_up()
            return inf
        due_s = self._expire(now_s) if self._ungreeted else inf
        if self._exchange and now_s >= self._exchange.deadline_s:
            self._drop("it stopped answering")
        if exchange := self._exchange:
            due_s = min(due_s, exchange.push(now_s, self._round))
        member = self._members.get(self._peer)
        address = member.address if member else ""
        due_s = min(due_s, self._dialer.poll(now_s, address, connected=self._connection is not None))
        if exchange:
            self._flushed = max(self._flushed, exchange.answered)
        elif self._dialer.unanswered and not self._connection:
            self._flushed = self._round
        if self._reported != (status := (exchange is not None, self._flushed, "" if exchange else self._problem)):
            self._reported = status
            self._cell.tell(MACHINE, LinkStatus(self._peer, *status), (LinkStatus, self._peer))
        return due_s

    def hang_up(self) -> None:
        self._dialer.abandon()
        for connection in filter(None, [self._connection, *self._ungreeted]):
            connection.close()
        self._connection, self._exchange, self._ungreeted = None, None, {}

    def _receive(self, connection: Connection, frame: Frame) -> None:
        if isinstance(frame, Hello):
            self._greeted(connection, frame)
        elif isinstance(frame, Copied):
            self._cell.note(FoundCopy(self._peer))
        elif connection is self._connection and (exchange := self._exchange):
            exchange.heard_s = self._cell.clock.monotonic_s()
            if isinstance(frame, Broadcast):
                self._cell.tell(MACHINE, Heard(self._peer, frame))
                return
            if isinstance(frame, Page):
                exchange.receive(frame)
            elif isinstance(frame, Ack):
                exchange.acknowledged()
                self._twins.answered(exchange.hello.origin)
        self._due_s = -inf

    def _opened(self, connection: Connection) -> None:
        dialled = connection is self._dialer.connection
        if dialled:
            self._dialer.opened()
        if self._connection if dialled else len(self._ungreeted) >= UNGREETED_CONNECTIONS_MAX:
            connection.close()
            return
        self._ungreeted[connection] = self._cell.clock.monotonic_s() + self._cell.host.timing.deadline_s
        if dialled:
            self._greet(connection)

    def _greet(self, connection: Connection) -> None:
        self._connection = connection
        self._attempt += 1
        ledger = self._cell.ledger
        self._cell.send(connection, Hello(ledger.origin, self._attempt, dict(ledger.vector)))

    def _greeted(self, connection: Connection, hello: Hello) -> None:
        if connection not in self._ungreeted:
            return
        if hello.origin in self._twins.copies:
            connection.send(Copied())
            return  # It ends itself, or its deadline does.
        if connection is not self._connection:
            if self._loses(hello):
                return  # Not closed from here: the peer would take that for a failed dial.
            if self._connection:
                self._ungreeted.pop(self._connection, None)
                self._connection.close()
            self._greet(connection)
        del self._ungreeted[connection]
        if not self._exchange:
            self._cell.note(LinkChanged(self._peer, True, "it answered"))
        self._exchange = self._cell.host.parts.exchange(self._cell, connection, hello)
        self._dialer.greeted()
        if self._twins.greeted(hello.origin):
            self._exchange.heard_s = -inf

    def _loses(self, hello: Hello) -> bool:
        if self._exchange:
            current = self._exchange.hello
            return hello.origin == current.origin and hello.attempt < current.attempt
        return self._connection is not None and self._cell.host.me < self._peer

    def _closed(self, connection: Connection, refused: bool) -> None:
        self._ungreeted.pop(connection, None)
        if connection is self._connection:
            self._drop("it closed the connection", by_peer=True)
        elif connection is self._dialer.connection and self._dialer.closed(refused=refused, connected=self.up):
            self._cell.tell(MACHINE, Gone(self._peer), (Gone, self._peer))

    def _expire(self, now_s: float) -> float:
        for connection, deadline_s in list(self._ungreeted.items()):
            if now_s >= deadline_s:
                del self._ungreeted[connection]
                if connection is self._connection:
                    self._drop("it never said hello")
                else:
                    connection.close()
        return min(self._ungreeted.values(), default=inf)

    def _drop(self, why: str, *, by_peer: bool = False) -> None:
        if self._connection:
            self._connection.close()
        if self._exchange:
            self._dialer.lost(by_peer=by_peer, worked=self._exchange.worked)
            self._cell.note(LinkChanged(self._peer, False, why))
        else:
            self._dialer.unanswered = True
        self._connection = self._exchange = None
