"""The machine actor's part in the plane: it keeps what the others read of this machine true.

It acts on the person's answers, fails what an earlier process left running, erases what is too old, and lists this
machine's ordinary bots. With nothing to look after, it sets no alarm.
"""

from math import inf

from uberbot.actors.cell import Cell
from uberbot.actors.kinds import BOTS, PROFILE, SHARED
from uberbot.actors.ledger import Ledger
from uberbot.actors.roster import Roster
from uberbot.actors.threads import Threads
from uberbot.core.limits import LOOK_CHARS_SHOWN_MAX, PAGE_KEYS_MAX
from uberbot.core.plane import BotCard
from uberbot.core.threads import NEED, answered, lapsed

_ROUND_S = 600.0


def look_of(ledger: Ledger, bot: str) -> str:
    return (ledger.read(PROFILE, bot, "look") or "")[:LOOK_CHARS_SHOWN_MAX]


def list_bots(ledger: Ledger, roster: Roster) -> None:
    """Tells the other machines this one's ordinary bots, if they have changed."""
    cards = tuple(BotCard(bot, roster.bot_name(bot), look_of(ledger, bot)) for bot in roster.ordinary)
    if cards != ledger.table(BOTS, SHARED).get(roster.me, ()):
        ledger.write(BOTS, SHARED, roster.me, cards)


class Upkeep:
    def __init__(self, cell: Cell, roster: Roster) -> None:
        self._cell = cell
        self._roster = roster
        self._threads = Threads(cell.ledger)
        self._bots = cell.ledger.table(BOTS, SHARED)
        self._seen: tuple[int, int, int] = (-1, -1, -1)
        """The revisions of the ledger, the roster and the answers that have been acted on."""
        self._round_s = inf

    def settle(self) -> float:
        if self._seen[0] != self._cell.ledger.revision:
            self._changed()
        if self._round_s != inf and self._cell.clock.monotonic_s() >= self._round_s:
            self._round()
        return self._round_s

    def _changed(self) -> None:
        threads, (revision, members, answers) = self._threads, self._seen
        if members != self._roster.revision:
            list_bots(self._cell.ledger, self._roster)
            for thread in list(threads.own.in_state["working"]):
                if thread.origin and not self._roster.keeps(thread.part):  # Its bot has gone, in mid-turn.
                    threads.erase(thread.id)
        if answers != threads.answers.revision:
            self._heed()
        # A restored disk gets its lost threads and its lost list of bots back from the peers, and a round mends both.
        if self._round_s == inf and (threads.own.threads or self._bots.get(threads.me)):
            self._round_s = self._cell.clock.monotonic_s() + (0 if revision < 0 else _ROUND_S)
        self._seen = self._cell.ledger.revision, self._roster.revision, threads.answers.revision

    def _heed(self) -> None:
        threads = self._threads
        waiting = {thread.subject: thread for state in NEED for thread in threads.own.in_state[state]}
        for answer in list(threads.own_answers()):
            if thread := waiting.pop(answer.subject, None):
                threads.write(answered(thread, answer, self._cell.clock.wall_s()))

    def _round(self) -> None:
        threads, ledger, wall_s = self._threads, self._cell.ledger, self._cell.clock.wall_s()
        outcomes = ((thread, lapsed(thread, wall_s, ledger.origin)) for thread in threads.own.threads.values())
        changes = sorted((change for change in outcomes if change[0] is not change[1]), key=lambda pair: pair[0].id)
        for was, now in changes[:PAGE_KEYS_MAX]:
            if now:
                threads.write(now)
            else:
                threads.erase(was.id)
        list_bots(ledger, self._roster)
        more_s = 1.0 if len(changes) > PAGE_KEYS_MAX else _ROUND_S
        self._round_s = self._cell.clock.monotonic_s() + more_s if threads.own.threads or self._roster.ordinary else inf
