"""When a link dials, and what a failed dial proves."""

from math import inf

from uberbot.actors.cell import Cell
from uberbot.actors.ports import Connection
from uberbot.core.stamps import MachineId

_FIRST_PAUSE_S = 0.05


class Dialer:
    def __init__(self, cell: Cell, peer: MachineId) -> None:
        self.connection: Connection | None = None
        """The dial in progress."""
        self.unanswered = False
        """The last attempt to reach the peer failed."""
        self._cell = cell
        self._peer = peer
        self._timing = cell.host.timing
        self._address = ""
        self._proven = False
        self._suspect = False
        self._pause_s = _FIRST_PAUSE_S
        self._next_s = -inf
        self._deadline_s = inf

    def poll(self, now_s: float, address: str, *, connected: bool) -> float:
        """Dials or gives up if it is time, and returns when to poll again.

        While `connected` it dials only to prove the address, once: a refusal counts as evidence only there.
        """
        if address != self._address:
            self.abandon()
            self._address, self._proven = address, False
            self.hurry()
        if self.connection and now_s >= self._deadline_s:
            self.abandon()
            self._suspect = False
            self.unanswered = True
        if self.connection:
            return self._deadline_s
        if not address:
            self.unanswered = True
            return inf
        if connected and (self._proven or self.unanswered):
            return inf
        if now_s < self._next_s:
            return self._next_s
        ports = self._cell.host.ports
        self.connection = ports.network.dial(self._peer, address)
        self._next_s = now_s + min(self._pause_s, self._timing.redial_s) * (1 - ports.randomness.random() / 5)
        # Nobody waits on a retry, so it may take until the next is due.
        self._deadline_s = max(now_s + self._timing.deadline_s, self._next_s if self.unanswered else -inf)
        self._pause_s = min(self._pause_s * 4, self._timing.redial_s)
        return self._deadline_s

    def opened(self) -> None:
        self.connection, self._proven = None, True

    def closed(self, *, refused: bool, connected: bool) -> bool:
        """The dial failed. Returns whether that shows the peer's process to be dead."""
        self.connection = None
        self.unanswered = True
        gone = refused and self._proven and self._suspect and not connected
        self._suspect &= not gone
        return gone

    def greeted(self) -> None:
        """A session began, whoever dialled."""
        self.unanswered = self._suspect = False

    def lost(self, *, by_peer: bool, worked: bool) -> None:
        """A session ended. Only one that `worked` resets the back-off, so a peer that hangs up is not hammered."""
        self._suspect = by_peer
        if worked:
            self.hurry()

    def hurry(self) -> None:
        self.unanswered, self._pause_s, self._next_s = False, _FIRST_PAUSE_S, -inf

    def abandon(self) -> None:
        if self.connection:
            self.connection.close()
            self.connection = None
