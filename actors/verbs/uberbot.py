"""Founding an uberbot, offering it to the other machines, and joining it."""

from dataclasses import dataclass

from uberbot.actors.kinds import BALLOT, PROFILE, REPLICA, SHARED, ZONE
from uberbot.actors.ledger import Ledger
from uberbot.actors.machine import Machine
from uberbot.actors.requests import MachineRequest
from uberbot.core.errors import Refused
from uberbot.core.lease import Ballot
from uberbot.core.plane_rows import Offer
from uberbot.core.stamps import MachineId


def found(ledger: Ledger, me: MachineId, uid: str, name: str, zone: str) -> None:
    """The first keys of an uberbot, which `me` holds for term 1."""
    ledger.write(PROFILE, uid, "name", name)
    ledger.write(ZONE, uid, "", zone)
    ledger.write(BALLOT, uid, "", Ballot(1, ledger.stamp(), me, "promotion"))
    ledger.write(REPLICA, SHARED, me, uid)


def offers(machine: Machine) -> list[Offer]:
    """The uberbots that other machines keep and this one does not."""
    read = machine.cell.ledger.read
    keepers = {
        uid: keeper for keeper, uid in sorted(machine.roster.keepers().items(), reverse=True) if uid != machine.uberbot
    }
    return [
        Offer(uid, name, read(PROFILE, uid, "look") or "", keeper)
        for uid, keeper in sorted(keepers.items())
        if (name := read(PROFILE, uid, "name"))
    ]


@dataclass(frozen=True, slots=True)
class Join(MachineRequest[Offer]):
    """Every member already stores the bot's keys, so the new replica is full from its first moment."""

    uid: str | None = None

    def apply(self, machine: Machine, /) -> Offer:
        if machine.uberbot:
            raise Refused("this machine already has an uberbot; run `uberbot demote` or `uberbot leave` first")
        offered = [offer for offer in offers(machine) if self.uid in (None, offer.uid, offer.name)]
        if not offered:
            which = "an uberbot" if self.uid is None else f"the uberbot {self.uid!r}"
            raise Refused(f"no linked machine offers {which}; promote a bot on one, and see `uberbot status`")
        if len(offered) > 1:
            choices = ", ".join(f"{offer.uid} ({offer.name})" for offer in offered)
            raise Refused(f"several uberbots are offered; name the one to join: {choices}")
        machine.roster.check_bot_name_is_free(offered[0].name)
        machine.cell.ledger.write(REPLICA, SHARED, machine.me, offered[0].uid)
        return offered[0]
