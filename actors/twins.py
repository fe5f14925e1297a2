"""Tells a copied home folder from a restart.

Both show as one machine id with a new origin. But a process that has restarted never answers again, so if a peer's
earlier process answers after a later one has spoken, the two are alive together. The later one is the copy.
"""

from collections import deque

from uberbot.core.limits import ORIGINS_REMEMBERED_MAX
from uberbot.core.stamps import Origin


class Twins:
    def __init__(self) -> None:
        self.copies: deque[Origin] = deque(maxlen=ORIGINS_REMEMBERED_MAX)
        self._greeted: deque[Origin] = deque(maxlen=ORIGINS_REMEMBERED_MAX)
        """In the order in which they were first heard."""

    def greeted(self, origin: Origin) -> bool:
        """Returns whether a later process has spoken, so that this one should be asked for a sign of life."""
        if origin not in self._greeted:
            self._greeted.append(origin)
        return self._greeted[-1] != origin

    def answered(self, origin: Origin) -> None:
        """`origin` has answered in a session that began after every other greeting."""
        while origin in self._greeted and self._greeted[-1] != origin:
            self.copies.append(self._greeted.pop())
