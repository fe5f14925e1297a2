"""The lease of an ordinary bot, which has no rival: no ballot, no beat, and nobody to sync with."""

from math import inf

from uberbot.actors.holder import Holder


class Solo(Holder):
    @property
    def leads(self) -> bool:
        return self.awake

    def sync(self) -> None:
        self.synced(self._token)

    def settle(self, now_s: float) -> float:
        self.sync()
        return inf
