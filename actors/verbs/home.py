"""Where the bot runs, and in which zone the person lives."""

from dataclasses import dataclass

from uberbot.actors.kinds import BALLOT, CHOSEN, ZONE
from uberbot.actors.ledger import Ledger
from uberbot.actors.replica import Replica
from uberbot.actors.requests import BotRequest, verb
from uberbot.actors.roster import Roster, is_ordinary
from uberbot.core.errors import Refused
from uberbot.core.plane_rows import Home
from uberbot.core.timetext import parse_zone


def home_of(ledger: Ledger, roster: Roster, uid: str) -> Home:
    ballot, chosen = ledger.read(BALLOT, uid), ledger.read(CHOSEN, uid)
    return Home(
        roster.name(ballot.holder) if ballot else None,
        ballot.term if ballot else 0,
        roster.name(chosen) if chosen and chosen in roster.replicas(uid) else None,
    )


@verb("home")
@dataclass(frozen=True, slots=True)
class ShowHome(BotRequest[Home]):
    def apply(self, replica: Replica, /) -> Home:
        return home_of(replica.ledger, replica.roster, _uberbot(replica))


def _uberbot(replica: Replica) -> str:
    if is_ordinary(replica.bot):
        raise Refused("only an uberbot has a home; run `uberbot promote BOT`, or `uberbot join` if one is offered")
    return replica.bot


@verb("make_home")
@dataclass(frozen=True, slots=True)
class MakeHome(BotRequest[Home]):
    """Takes the next term, unless this machine has the lease already, and records the person's choice."""

    def apply(self, replica: Replica, /) -> Home:
        replica.ledger.write(CHOSEN, _uberbot(replica), "", replica.me)
        ballot = replica.holder.ballot
        if not ballot or ballot.holder != replica.me:
            replica.holder.take(replica.me, "request")
        return ShowHome().apply(replica)


@verb("clear_home")
@dataclass(frozen=True, slots=True)
class ClearHome(BotRequest[Home]):
    def apply(self, replica: Replica, /) -> Home:
        replica.ledger.write(CHOSEN, _uberbot(replica), "", None)
        return ShowHome().apply(replica)


@verb("zone")
@dataclass(frozen=True, slots=True)
class ShowZone(BotRequest[str]):
    def apply(self, replica: Replica, /) -> str:
        return replica.zone


@verb("set_zone")
@dataclass(frozen=True, slots=True)
class SetZone(BotRequest[None]):
    zone: str

    def apply(self, replica: Replica, /) -> None:
        replica.ledger.write(ZONE, replica.bot, "", parse_zone(self.zone))
