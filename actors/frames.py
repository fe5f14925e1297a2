"""What travels between machines."""

from dataclasses import dataclass

from uberbot.core.completions import Order, Reply
from uberbot.core.lease import Ballot
from uberbot.core.registers import Register
from uberbot.core.stamps import MachineId, Origin


@dataclass(frozen=True, slots=True)
class Hello:
    """Opens a session. `attempt` rises with each that a link sends, so an overtaken one can be told."""

    origin: Origin
    attempt: int
    vector: dict[Origin, int]


@dataclass(frozen=True, slots=True)
class Page:
    """Keys that the receiver may lack. Only the last page of an exchange has a `vector`: its entries that changed.

    A last page may `ask` for all that the receiver has, by a rising number, and `answers` the last such ask.
    """

    rows: tuple[tuple[str, Register], ...]
    vector: dict[Origin, int] | None
    ask: int = 0
    answers: int = 0


@dataclass(frozen=True, slots=True)
class Ack:
    """The page is durable."""


@dataclass(frozen=True, slots=True)
class Beat:
    ballot: Ballot


@dataclass(frozen=True, slots=True)
class Homecoming:
    """The chosen home is back, and asks the holder of this ballot for the lease."""

    ballot: Ballot


@dataclass(frozen=True, slots=True)
class Tokens:
    """The answer to the message `about` reads `text` from `offset` on, so far."""

    about: str
    offset: int
    text: str


@dataclass(frozen=True, slots=True)
class Borrow:
    """Asks for one call of the lender's model. Asking again with the same number makes no second call."""

    lender: MachineId
    number: int
    order: Order


@dataclass(frozen=True, slots=True)
class Withdraw:
    """The sender no longer wants the call that it asked for."""

    number: int


@dataclass(frozen=True, slots=True)
class Lent:
    borrower: Origin
    number: int
    reply: Reply


News = Beat | Homecoming | Tokens | Borrow | Withdraw | Lent


@dataclass(frozen=True, slots=True)
class Broadcast:
    """News for a bot's replicas. It is never stored, and every member relays it once."""

    origin: Origin
    number: int
    bot: str
    news: News


@dataclass(frozen=True, slots=True)
class Copied:
    """Answers a `Hello` from a process whose machine is already running elsewhere."""


Frame = Hello | Page | Ack | Broadcast | Copied
