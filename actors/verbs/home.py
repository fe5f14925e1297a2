"""Where the bot runs, and in which zone the person lives."""

from dataclasses import dataclass

from uberbot.actors.kinds import CHOSEN, ZONE
from uberbot.actors.replica import Replica
from uberbot.actors.requests import BotRequest
from uberbot.core.timetext import parse_zone


@dataclass(frozen=True, slots=True)
class MakeHome(BotRequest[None]):
    """Takes the next term, unless this machine has the lease already, and records the person's choice."""

    def apply(self, replica: Replica, /) -> None:
        replica.ledger.write(CHOSEN, replica.bot, "", replica.me)
        ballot = replica.holder.ballot
        if not ballot or ballot.holder != replica.me:
            replica.holder.take(replica.me, "request")


@dataclass(frozen=True, slots=True)
class ClearHome(BotRequest[None]):
    def apply(self, replica: Replica, /) -> None:
        replica.ledger.write(CHOSEN, replica.bot, "", None)


@dataclass(frozen=True, slots=True)
class SetZone(BotRequest[None]):
    zone: str

    def apply(self, replica: Replica, /) -> None:
        replica.ledger.write(ZONE, replica.bot, "", parse_zone(self.zone))
