"""A replica's calls of a model: its machine's own, or else one borrowed from a replica within reach.

Every call ends in one `Completed`, unless it is aborted. A loan travels as news, which may be lost, so the borrower
repeats its request until it has the reply, and the lender keeps the job, and then the reply, only while it is asked.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING

from uberbot.actors.addresses import MACHINE
from uberbot.actors.frames import Borrow, Broadcast, Lent, News, Tokens, Withdraw
from uberbot.actors.kinds import MODEL, SHARED
from uberbot.actors.messages import Abort, Announce, Complete, Completed, Streamed
from uberbot.actors.roster import is_ordinary
from uberbot.core.completions import Failure, Order, Reply
from uberbot.core.stamps import MachineId, Origin

if TYPE_CHECKING:
    from uberbot.actors.replica import Replica

_ASKS_MISSED_MAX = 3


@dataclass(slots=True)
class _Job:
    order: Order
    shown: int = 0


@dataclass(slots=True)
class _Debt:
    request: Borrow
    ask_s: float = -inf


@dataclass(slots=True)
class _Loan:
    job: int
    expires_s: float = inf
    reply: Reply | None = None


class Models:
    def __init__(self, replica: Replica) -> None:
        self.debts: dict[int, _Debt] = {}
        self.loans: dict[tuple[Origin, int], _Loan] = {}
        self._replica = replica
        self._cell = replica.cell
        self._labels = replica.ledger.table(MODEL, SHARED)
        self._jobs: dict[int, _Job] = {}
        self._draft = ("", "")
        """The message that is being answered, wherever that is, and its answer so far."""

    def call(self, order: Order) -> int:
        """Returns the number that its `Completed` will have."""
        if self._replica.me in self._labels:
            return self._start(order)
        number = self._cell.host.next_number()
        if lenders := self._lenders():
            self.debts[number] = _Debt(Borrow(min(lenders), number, order))
        else:
            where = "" if is_ordinary(self._replica.bot) else " or on any replica within reach"
            here = self._replica.roster.name(self._replica.me)
            why = f"no model is set on {here}{where}; set one with `uberbot model set`"
            self._return(number, Reply(failure=Failure("lasting", why)))
        return number

    def abort(self, number: int) -> None:
        if self._jobs.pop(number, None):
            self._cell.start(Abort(number))
        elif self.debts.pop(number, None):
            self._announce(Withdraw(number))

    def draft(self, message: str) -> str:
        return self._draft[1] if self._draft[0] == message else ""

    def show(self, tokens: Tokens) -> None:
        self._take(tokens)
        self._announce(tokens)

    def streamed(self, streamed: Streamed) -> None:
        if (job := self._jobs.get(streamed.number)) and job.order.routine is None:
            self.show(Tokens(job.order.about, job.order.offset + job.shown, streamed.text[job.shown :]))
            job.shown = len(streamed.text)

    def completed(self, completed: Completed) -> None:
        self._jobs.pop(completed.number, None)
        for (borrower, number), loan in self.loans.items():
            if loan.job == completed.number:
                loan.reply = completed.reply
                self._announce(Lent(borrower, number, loan.reply))

    def hear(self, broadcast: Broadcast) -> None:
        match broadcast.news:
            case Tokens() as tokens:
                self._take(tokens)
            case Borrow(lender, number, order) if lender == self._replica.me:
                self._lend(broadcast.origin, number, order)
            case Withdraw(number) if loan := self.loans.pop((broadcast.origin, number), None):
                self.abort(loan.job)
            case Lent(borrower, number, reply) if borrower == self._cell.ledger.origin and number in self.debts:
                self._return(number, reply)

    def settle(self, now_s: float) -> float:
        for number, debt in list(self.debts.items()):
            if debt.request.lender not in self._lenders():
                why = f"{self._replica.roster.name(debt.request.lender)}, whose model was answering, went away"
                self._return(number, Reply(failure=Failure("passing", why)))
            elif now_s >= debt.ask_s:
                debt.ask_s = now_s + self._cell.host.timing.deadline_s
                self._announce(debt.request)
        for key, loan in list(self.loans.items()):
            if now_s >= loan.expires_s:
                self.abort(self.loans.pop(key).job)
        asks_s = [debt.ask_s for debt in self.debts.values()]
        return min([inf, *asks_s, *(loan.expires_s for loan in self.loans.values())])

    def _lenders(self) -> set[MachineId]:
        return self._replica.replicas & self._replica.reach.reachable & self._labels.keys()

    def _start(self, order: Order) -> int:
        number = self._cell.host.next_number()
        self._jobs[number] = _Job(order)
        self._cell.start(Complete(self._replica.bot, number, order))
        return number

    def _lend(self, borrower: Origin, number: int, order: Order) -> None:
        if (borrower, number) not in self.loans:
            self.loans[borrower, number] = _Loan(self._start(order))
        loan = self.loans[borrower, number]
        loan.expires_s = self._cell.clock.monotonic_s() + _ASKS_MISSED_MAX * self._cell.host.timing.deadline_s
        if loan.reply:
            self._announce(Lent(borrower, number, loan.reply))

    def _return(self, number: int, reply: Reply) -> None:
        self.debts.pop(number, None)
        self._cell.tell(self._cell.address, Completed(self._replica.bot, number, reply), (Completed, number))

    def _take(self, tokens: Tokens) -> None:
        """After a gap the draft stands still, and the stored answer replaces it."""
        if tokens.offset <= len(draft := self.draft(tokens.about)):
            self._draft = (tokens.about, draft[: tokens.offset] + tokens.text)
            self._cell.note(tokens)

    def _announce(self, news: News) -> None:
        if not is_ordinary(self._replica.bot):
            self._cell.tell(MACHINE, Announce(self._replica.bot, news))
