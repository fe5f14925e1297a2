"""The replica actor: one bot on this machine, with its lease, its routines and its conversation."""

from uberbot.actors.addresses import MACHINE
from uberbot.actors.cell import Cell
from uberbot.actors.conversation import Conversation
from uberbot.actors.frames import Beat, Broadcast, Homecoming
from uberbot.actors.kinds import ZONE
from uberbot.actors.messages import (
    Call,
    Completed,
    Gone,
    Notified,
    Reach,
    Restarted,
    Retire,
    Retired,
    Streamed,
    Sync,
    Woke,
)
from uberbot.actors.models import Models
from uberbot.actors.plane_turns import TurnThreads
from uberbot.actors.reporter import Reporter
from uberbot.actors.roster import Roster, is_ordinary
from uberbot.actors.solo import Solo
from uberbot.actors.timetable import Timetable
from uberbot.core.errors import Refused
from uberbot.core.stamps import MachineId


class Replica:
    def __init__(self, cell: Cell, bot: str) -> None:
        self.cell = cell
        self.ledger = cell.ledger
        self.bot = bot
        self.me = cell.host.me
        self.reach = Reach(frozenset(), frozenset({self.me}))
        self._zone = self.ledger.table(ZONE, bot)
        self.roster = Roster(self.ledger, self.me)
        self.holder = Solo(self) if is_ordinary(bot) else cell.host.parts.holder(self)
        self.timetable = Timetable(self.ledger, bot)
        self.runner = cell.host.parts.runner(self)
        self.conversation = Conversation(self.ledger, bot)
        self.models = Models(self)
        self.turns = cell.host.parts.turns(self)
        self.reporter = Reporter(self)
        self.threads = TurnThreads(self)

    @property
    def zone(self) -> str:
        return self._zone.get("", "UTC")

    @property
    def replicas(self) -> set[MachineId]:
        return self.roster.replicas(self.bot)

    def handle(self, message: object) -> None:
        match message:
            case Broadcast():
                (self.holder if isinstance(message.news, (Beat, Homecoming)) else self.models).hear(message)
            case Call() if not self.roster.keeps(self.bot):
                self.cell.answer(message, Refused("the bot has just left this machine; see `uberbot status`"))
            case Call():
                message.request.serve(self, message)
            case Streamed():
                self.models.streamed(message)
            case Completed():
                self.models.completed(message)
                self.turns.completed(message)
            case Notified():
                self.reporter.notified(message)
            case Reach():
                if message.reachable - self.reach.reachable:
                    self.holder.beat_soon()
                self.reach = message
            case Sync():
                self.holder.synced(message.token)
            case Gone(peer):
                self.holder.gone(peer)
            case Woke():
                self.holder.wake()
            case Retire():
                self.holder.retire()
                self.cell.tell(MACHINE, Retired(self.bot), (Retired, self.bot))
            case Restarted(address) if address == MACHINE:
                self.holder.sync()

    def settle(self) -> float:
        now_s = self.cell.clock.monotonic_s()
        due_s = self.holder.settle(now_s)
        if self.timetable.definitions:
            due_s = min(due_s, self.runner.settle(now_s))
        if self.conversation.open or self.turns.running:
            due_s = min(due_s, self.turns.settle(now_s))
        if self.turns.running.keys() != self.threads.shown:
            self.threads.settle()
        if self.models.debts or self.models.loans:
            due_s = min(due_s, self.models.settle(now_s))
        return due_s
