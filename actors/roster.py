"""Who belongs: the machines, and the bots of this one.

Only a machine itself writes its `Member`. A revoked machine keeps its record, so that its old runs keep their name,
but it counts for nothing: it is no peer, no replica, and makes no offer.
"""

from collections import Counter
from dataclasses import dataclass

from uberbot.actors.kinds import BOT, LOCAL, MEMBER, PROFILE, REPLICA, REVOKED, SHARED
from uberbot.actors.ledger import Ledger
from uberbot.core.errors import Refused, unknown
from uberbot.core.members import Member
from uberbot.core.registers import Register
from uberbot.core.stamps import MachineId


@dataclass(frozen=True, slots=True)
class Card:
    """A machine's own record of itself, carried by hand to one that has no link with it yet."""

    machine: MachineId
    register: Register

    @property
    def member(self) -> Member | None:
        return MEMBER.read(self.register)


def is_ordinary(bot: str) -> bool:
    """An ordinary bot's keys never leave its machine."""
    return bot.startswith(LOCAL)


class Roster:
    def __init__(self, ledger: Ledger, me: MachineId) -> None:
        self.me = me
        self.members = ledger.table(MEMBER, SHARED)
        self.revoked = ledger.table(REVOKED, SHARED)
        self._bound = ledger.table(REPLICA, SHARED)
        self._ordinary = ledger.table(BOT, LOCAL)
        self._ledger = ledger

    @property
    def revision(self) -> int:
        return self.members.revision + self.revoked.revision + self._bound.revision + self._ordinary.revision

    @property
    def peers(self) -> list[MachineId]:
        return sorted(self.members.keys() - self.revoked.keys() - {self.me})

    @property
    def uberbot(self) -> str | None:
        return self._bound.get(self.me)

    @property
    def ordinary(self) -> list[str]:
        return sorted(self._ordinary)

    @property
    def bots(self) -> list[str]:
        return [*filter(None, [self.uberbot]), *self.ordinary]

    def keeps(self, bot: str) -> bool:
        return bot == self.uberbot or bot in self._ordinary

    def keepers(self) -> dict[MachineId, str]:
        """The uberbot of each machine that has one."""
        return {machine: uid for machine, uid in self._bound.items() if machine not in self.revoked}

    def replicas(self, bot: str) -> set[MachineId]:
        return {machine for machine, uid in self.keepers().items() if uid == bot} | {self.me}

    def card(self) -> Card:
        return Card(self.me, self._ledger.register(MEMBER, SHARED, self.me))

    def names(self) -> dict[MachineId, str]:
        """Of this machine and its peers. Machines that took one name while apart are told apart by their ids."""
        given = {machine: self.members[machine].name for machine in [self.me, *self.peers] if machine in self.members}
        uses = Counter(given.values())
        return {machine: name if uses[name] == 1 else f"{name}-{machine[:4]}" for machine, name in given.items()}

    def name(self, machine: MachineId) -> str:
        return self.names().get(machine) or (self.members[machine].name if machine in self.members else machine)

    def find_machine(self, name: str) -> MachineId:
        names = self.names()
        for machine, known in names.items():
            if name in (machine, known):
                return machine
        if name == "here":
            return self.me
        raise Refused(unknown("machine", name, names.values()))

    def bot_name(self, bot: str) -> str:
        return self._ledger.read(PROFILE, bot, "name") or ""

    def find_bot(self, name: str | None) -> str:
        """None means the uberbot, or else the only bot."""
        if name is None and (uberbot := self.uberbot):
            return uberbot
        bots = self.bots
        if not bots:
            raise Refused("this machine has no bot; run `uberbot bot new NAME`, or `uberbot join` if one is offered")
        if name is None and len(bots) > 1:
            raise Refused("this machine has several bots and no uberbot; name one with --bot, or promote one")
        # An ordinary bot comes first: another machine may give the uberbot its name, and it must stay in reach.
        for bot in reversed(bots):
            if name in (None, bot, self.bot_name(bot)):
                return bot
        raise Refused(unknown("bot", name, map(self.bot_name, bots)))

    def check_bot_name_is_free(self, name: str, *, but_for: str | None = None) -> None:
        if any(self.bot_name(bot) == name for bot in self.bots if bot != but_for):
            raise Refused(
                f"this machine already has a bot named {name!r}; rename that one with `uberbot bot edit`,"
                " or remove it with `uberbot bot rm`"
            )
