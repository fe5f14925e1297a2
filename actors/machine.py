"""The machine actor: keeps a link for each member and a replica for each bot, and carries news between them."""

from math import inf
from typing import Self, cast

from uberbot.actors.addresses import MACHINE, link_address, replica_address
from uberbot.actors.cell import Cell
from uberbot.actors.frames import Beat, Broadcast
from uberbot.actors.kinds import BALLOT, LINKS, LOCAL, MEMBER, SELF, SHARED
from uberbot.actors.link import Link
from uberbot.actors.messages import (
    Announce,
    Call,
    Flush,
    Gone,
    Heard,
    LinkStatus,
    Reach,
    Restarted,
    Retired,
    Sync,
    Woke,
)
from uberbot.actors.roster import Roster
from uberbot.actors.rounds import Rounds
from uberbot.core.members import reachable
from uberbot.core.stamps import MachineId, Origin, machine_of


class Machine:
    def __init__(self, cell: Cell, me: MachineId) -> None:
        self.cell = cell
        self.me = me
        self.roster = Roster(cell.ledger, me)
        self.reach = Reach(frozenset(), frozenset({me}))
        self.links_revision = 0
        """Rises when the reach changes, or why a link is down."""
        self.links: dict[MachineId, LinkStatus] = {}
        self.bots: list[str] = []
        self.rounds = Rounds(self)
        self._upkeep = cell.host.parts.upkeep(cell, self.roster)
        self._published = cell.ledger.table(LINKS, SHARED)
        self._relayed: dict[Origin, int] = {}
        self._self = cell.ledger.table(SELF, LOCAL)
        self._corrected_s = -inf
        self._supervised = -1
        self._surveyed = -1
        self._publish_s = inf

    @classmethod
    def of(cls, cell: Cell) -> Self:
        return cast(Self, cell.actor)

    @property
    def uberbot(self) -> str | None:
        return self.roster.uberbot

    def find(self, name: str | None) -> str:
        """The id of the bot that a request is for."""
        return self.roster.find_bot(name)

    def problem(self, peer: MachineId) -> str | None:
        """Why the link with `peer` is down, if that is known."""
        return (self.links[peer].problem or None) if peer in self.links else None

    def redial(self, peer: MachineId) -> None:
        self.cell.tell(link_address(peer), Woke(), Woke)

    def tell_replicas(self, message: object, topic: object) -> None:
        for bot in self.bots:
            self.cell.tell(replica_address(bot), message, topic)

    def handle(self, message: object) -> None:
        match message:
            case Heard():
                self._relay(message.broadcast, message.peer)
            case Announce(bot, news):
                self._announce(Broadcast(self.cell.ledger.origin, self.cell.host.next_number(), bot, news))
            case LinkStatus(peer) if peer in self.links:
                if message.up != self.links[peer].up:
                    self._surveyed = -1
                if message.problem != self.links[peer].problem:
                    self._links_changed()
                self.links[peer] = message
            case Gone():
                self.tell_replicas(message, message)
            case Sync():
                self.rounds.wait(message)
            case Retired(bot):
                self.rounds.retired(bot)
            case Restarted():
                self.tell_replicas(self.reach, Reach)
                self.rounds.begin()
            case Call():
                if not self.cell.host.ailment:
                    self._supervise()  # A replica that has just departed must be gone before its bot is joined again.
                message.request.serve(self, message)

    def settle(self) -> float:
        correct_s = self._correct()
        self._supervise()
        if self._surveyed != self._published.revision:
            self._survey()
        if self._publish_s != inf and self.cell.clock.monotonic_s() >= self._publish_s:
            self._publish()
        return min(self._publish_s, self.rounds.settle(), correct_s, self._upkeep.settle())

    def _correct(self) -> float:
        """Rewrites this machine's record if a restored disk or a copy has left another. Returns when to look again."""
        member = self._self.get("")
        if not member or member == self.roster.members.get(self.me):
            return inf
        # Seldom, so that two copies which no member can tell apart do not flood the links.
        now_s, due_s = self.cell.clock.monotonic_s(), self._corrected_s + self.cell.host.timing.heartbeat_s
        if now_s < due_s:
            return due_s
        self._corrected_s = now_s
        self.cell.ledger.write(MEMBER, SHARED, self.me, member)
        return inf

    def _announce(self, broadcast: Broadcast) -> None:
        if not self._overtaken(broadcast):
            self.cell.note(broadcast)
            self._forward(broadcast, self.me)

    def _overtaken(self, broadcast: Broadcast) -> bool:
        """It is a beat, and a link committed a higher ballot while it waited in the mailbox."""
        news = broadcast.news
        return isinstance(news, Beat) and news.ballot != self.cell.ledger.table(BALLOT, broadcast.bot).get("")

    def _relay(self, broadcast: Broadcast, source: MachineId) -> None:
        origin = broadcast.origin
        if self.roster.revoked and machine_of(origin) in self.roster.revoked:
            return
        if broadcast.number > self._relayed.get(origin, 0) and origin != self.cell.ledger.origin:
            self._relayed[origin] = broadcast.number
            self._forward(broadcast, source)
            self.cell.tell(replica_address(broadcast.bot), broadcast)

    def _forward(self, broadcast: Broadcast, source: MachineId) -> None:
        for peer, status in self.links.items():
            if status.up and peer != source:
                self.cell.tell(link_address(peer), broadcast)

    def _supervise(self) -> None:
        if self._supervised == self.roster.revision:
            return
        host, peers = self.cell.host, self.roster.peers
        self._supervised, self._surveyed = self.roster.revision, -1
        for revoked in sorted(self.links.keys() - peers):
            self.tell_replicas(Gone(revoked), Gone(revoked))
        self.links = {peer: self.links.get(peer) or LinkStatus(peer, False, 0) for peer in peers}
        self.bots = self.roster.bots
        wanted = {MACHINE, *map(link_address, peers), *map(replica_address, self.bots)}
        for address in [address for address in host.cells if address not in wanted]:
            if isinstance(link := host.cells[address].actor, Link):
                link.hang_up()
            host.dismiss(address)
        for peer in peers:
            if link_address(peer) not in host.cells:
                host.spawn(link_address(peer), host.parts.link, peer).update(Flush, Flush(self.rounds.latest))
        for bot in self.bots:
            if replica_address(bot) not in host.cells:
                host.spawn(replica_address(bot), host.parts.replica, bot).update(Reach, self.reach)

    def _linked(self) -> tuple[MachineId, ...]:
        return tuple(peer for peer, status in self.links.items() if status.up)

    def _survey(self) -> None:
        self._surveyed = self._published.revision
        linked = self._linked()
        published = {peer: self._published.get(peer, ()) for peer in self.links}
        reach = Reach(frozenset(linked), reachable(self.me, linked, published) & {self.me, *self.links})
        if reach != self.reach:
            self.reach = reach
            self._links_changed()
            self.tell_replicas(reach, Reach)
        if linked == self._published.get(self.me, ()):
            self._publish_s = inf
        elif self._publish_s == inf:  # Links tend to change together, and one write can say it all.
            self._publish_s = self.cell.clock.monotonic_s() + min(1.0, self.cell.host.timing.stagger_s)

    def _links_changed(self) -> None:
        self.links_revision = self.cell.host.next_number()
        self.cell.note(self.reach)

    def _publish(self) -> None:
        self._publish_s = inf
        self.cell.ledger.write(LINKS, SHARED, self.me, self._linked())
