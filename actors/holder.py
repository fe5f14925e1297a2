"""A replica's part in the lease: beating while it holds, listening while it does not, and claiming in silence.

Whether it holds is read off the stored ballot each time it settles, so it cannot act on one that was replaced.
After a start or a wake it does nothing until it has synced, because its ballot and its claims may be stale.
"""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING

from uberbot.actors.addresses import MACHINE
from uberbot.actors.frames import Beat, Broadcast, Homecoming, News
from uberbot.actors.kinds import BALLOT, CHOSEN
from uberbot.actors.messages import Announce, Holding, Sync
from uberbot.core.lease import Ballot, Reason, patience_s, successor
from uberbot.core.stamps import MachineId, machine_of

if TYPE_CHECKING:
    from uberbot.actors.replica import Replica


class Holder:
    def __init__(self, replica: Replica) -> None:
        self.held: Ballot | None = None
        """The ballot that this machine acts under."""
        self.awake = False
        """It has synced since it started or woke, and is not stopping."""
        self._replica = replica
        self._cell = replica.cell
        self._me = replica.me
        self._timing = replica.cell.host.timing
        self._ballots = replica.ledger.table(BALLOT, replica.bot)
        self._chosen = replica.ledger.table(CHOSEN, replica.bot)
        self._known = self.ballot
        self._retired = False
        self._token = 0
        self._caught_up = False
        """The last sync ran to its end, and was not just given up on."""
        self._sync_s = -inf
        """When to stop waiting for the sync in progress. Below zero before the first is begun."""
        self._beat_s = inf
        self._heard_s = self._now_s()
        self._gone_s: float | None = None
        self._steady_s = inf
        """Since when beats have come with none missed."""
        self._homesick = False

    @property
    def ballot(self) -> Ballot | None:
        return self._ballots.get("")

    @property
    def chosen(self) -> MachineId | None:
        return self._chosen.get("")

    @property
    def leads(self) -> bool:
        """It holds, and has learnt what the previous holder did."""
        return self.held is not None and self.awake and self._sync_s == inf

    def hear(self, broadcast: Broadcast) -> None:
        self._follow()
        news = broadcast.news
        if isinstance(news, Homecoming):
            if news.ballot == self.ballot == self.held and machine_of(broadcast.origin) == self.chosen:
                self.take(self.chosen, "homecoming")
        elif isinstance(news, Beat) and (self._known is None or news.ballot >= self._known):
            now_s = self._now_s()
            if self._steady_s == inf or now_s - self._heard_s > self._timing.quiet_s:
                self._steady_s = now_s
                if self.chosen == self._me:
                    self.sync()
            self._heard_s, self._gone_s, self._homesick = now_s, None, True

    def gone(self, peer: MachineId) -> None:
        self._follow()
        if self._known and self._known.holder == peer and self._gone_s is None:
            self._gone_s = self._now_s()

    def beat_soon(self) -> None:
        self._beat_s = -inf

    def wake(self) -> None:
        self._release()
        self.awake = False
        self._restart_silence()
        self.sync()

    def sync(self) -> None:
        self._token, self._caught_up = self._cell.host.next_number(), False
        self._sync_s = self._cell.clock.monotonic_s() + self._timing.heartbeat_s
        self._cell.tell(MACHINE, Sync(self._replica.bot, self._token), (Sync, self._replica.bot))

    def synced(self, token: int) -> None:
        if token == self._token:
            self._caught_up = True
            self._stop_waiting()

    def _stop_waiting(self) -> None:
        self._sync_s, self.awake = inf, not self._retired

    def retire(self) -> None:
        replica, ballot = self._replica, self.ballot
        if ballot and ballot.holder == self._me and self.awake:
            others = replica.replicas - {self._me}
            if heir := successor(others, self.chosen, replica.reach.linked, replica.reach.reachable):
                self.take(heir, "hand-over")
        self._retired, self.awake = True, False
        self._release()

    def take(self, holder: MachineId, reason: Reason) -> None:
        """Begins the next term."""
        ledger = self._replica.ledger
        term = self.ballot.term + 1 if self.ballot else 1
        ledger.write(BALLOT, self._replica.bot, "", Ballot(term, ledger.stamp(), holder, reason))

    def settle(self, now_s: float) -> float:
        if self._sync_s == -inf:
            self.sync()
        elif now_s >= self._sync_s:
            self._stop_waiting()
        self._follow()
        due_s = inf
        if self.awake and not self._is_mine():
            due_s = self._listen()
            self._follow()
        if self.awake and self._is_mine():
            due_s = self._hold(now_s)
        return min(due_s, self._sync_s)

    def _now_s(self) -> float:
        return self._cell.clock.monotonic_s()

    def _is_mine(self) -> bool:
        return self._known is not None and self._known.holder == self._me

    def _follow(self) -> None:
        """Takes in a higher ballot, however it was learnt."""
        if (ballot := self.ballot) is self._known or ballot == self._known:
            return
        self._known = ballot
        self._release()
        self._restart_silence()
        if self._is_mine() and self.awake:
            self.sync()

    def _restart_silence(self) -> None:
        self._heard_s, self._gone_s, self._steady_s = self._now_s(), None, inf

    def _release(self) -> None:
        if self.held:
            self._cell.note(Holding(self.held, False))
            self.held = None

    def _hold(self, now_s: float) -> float:
        assert self._known
        if not self.held:
            self.held, self._beat_s = self._known, -inf
            self._cell.note(Holding(self.held, True))
        if now_s >= self._beat_s:
            self._beat_s = now_s + self._timing.heartbeat_s
            self._announce(Beat(self.held))
        return self._beat_s

    def _listen(self) -> float:
        """Claims the lease or asks for it, if it is time. Returns when to look again."""
        now_s = self._now_s()
        claim_s, reason = self._claim_time()
        if now_s >= claim_s:
            self.take(self._me, reason)
        elif self._homesick and self._caught_up and self._known and self.chosen == self._me:
            ask_s = self._steady_s + self._timing.grace_s / 2
            if now_s < ask_s:
                claim_s = min(claim_s, ask_s)
            elif now_s - self._heard_s <= self._timing.quiet_s:
                self._homesick = False
                self._announce(Homecoming(self._known))
        return claim_s

    def _claim_time(self) -> tuple[float, Reason]:
        holder, replicas = self._known.holder if self._known else "", self._replica.replicas
        silence_s = self._heard_s + patience_s(self._me, holder, replicas, self._timing, gone=False)
        if self._gone_s is None:
            return silence_s, "silence"
        return min(
            silence_s, self._gone_s + patience_s(self._me, holder, replicas, self._timing, gone=True)
        ), "holder-gone"

    def _announce(self, news: News) -> None:
        self._cell.tell(MACHINE, Announce(self._replica.bot, news), (type(news).__name__, self._replica.bot))
