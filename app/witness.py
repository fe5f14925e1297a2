"""The `Witness` port: the machine's log, which names machines and reasons and never a memory or a secret."""

import logging
from collections.abc import Callable, Sequence

import trio

from uberbot.actors.frames import Tokens
from uberbot.actors.ledger import Change
from uberbot.actors.messages import DiskChanged, FoundCopy, Holding, LinkChanged, Note, Reach
from uberbot.core.completions import Failure
from uberbot.core.stamps import MachineId

_log = logging.getLogger(__name__)


class LogWitness:
    def __init__(self, name_of: Callable[[MachineId], str]) -> None:
        self.written = trio.Event()
        """Set by a commit. Whoever waits for the next one replaces it."""
        self.found_copy = trio.Event()
        self._stirred: trio.Event | None = None
        self._name_of = name_of

    def stirred(self) -> trio.Event:
        """Set by the next commit, streamed token, retry or change of reach: by all that changes a feed or a plane."""
        if self._stirred is None:
            self._stirred = trio.Event()
        return self._stirred

    def _stir(self) -> None:
        if self._stirred is not None:
            self._stirred.set()
            self._stirred = None

    def committed(self, changes: Sequence[Change]) -> None:
        self.written.set()
        self._stir()

    def noted(self, note: Note) -> None:
        match note:
            case Holding(ballot, True):
                _log.info("holding term %d (%s)", ballot.term, ballot.reason)
            case Holding(ballot, False):
                _log.info("released term %d", ballot.term)
            case LinkChanged(peer, up, why):
                _log.info("link with %r is %s: %s", self._name_of(peer), "up" if up else "down", why)
            case DiskChanged(None):
                _log.info("the disk works again")
            case DiskChanged(fault):
                _log.error("the disk failed (%s); no lease, links or writes until it works again", fault)
            case FoundCopy():
                self.found_copy.set()
            case Tokens() | Failure() | Reach():
                self._stir()

    def failed(self, address: str, error: Exception) -> None:
        _log.error("the %s actor failed, and starts afresh", address.split()[0], exc_info=error)
