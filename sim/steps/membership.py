"""The steps that change who belongs: to the machines, and to the bot."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from uberbot.actors.requests import Request
from uberbot.actors.verbs import bots, members, promotion
from uberbot.sim.fields import Name
from uberbot.sim.node import Node
from uberbot.sim.steps import Ask, OnMachine


class Leave(Ask):
    sentence = "{machine} leaves its uberbot"
    for_the_bot = False

    def request(self, node: Node) -> Request[Any, Any]:
        return promotion.Depart(keep=False)


class Demote(Leave):
    sentence = "{machine} demotes its uberbot"

    def request(self, node: Node) -> Request[Any, Any]:
        return promotion.Depart(keep=True)


class Promote(Ask):
    """The checks go on judging the scenario's own bot, which this one must not disturb."""

    sentence = "{machine} promotes another bot"

    def request(self, node: Node) -> Request[Any, Any]:
        assert node.process
        node.process.call(bots.NewBot("rival", "UTC"), None)
        return promotion.Promote("rival")


@dataclass(frozen=True)
class WithPeer(Ask):
    peer: Name

    def machines(self) -> Iterator[tuple[str, str]]:
        yield from super().machines()
        yield "peer", self.peer


class Unlink(WithPeer):
    sentence = "{machine} unlinks {peer}"

    def request(self, node: Node) -> Request[Any, Any]:
        node.cluster.watch_the_revoked()
        return members.Unlink(self.peer)


class Link(WithPeer):
    """Both halves of pairing, in one instant. Only a real network carries the invite's secret."""

    sentence = "{machine} links with {peer}, by a new invite"

    def affect(self, node: Node) -> None:
        if node.cluster.nodes[self.peer].listens and node.cluster.network.topology.carries(self.machine, self.peer):
            super().affect(node)
        else:
            self.refuse(node, "the inviter cannot be reached")

    def request(self, node: Node) -> Request[Any, Any]:
        inviter = node.cluster.nodes[self.peer].process
        assert inviter and node.process
        inviter.call(members.OpenInvite(self.machine, 60), None)
        inviter.call(members.Admit(self.machine, node.process.host.machine.roster.card()), None)
        return members.Meet(inviter.host.machine.roster.card())


class Copy(OnMachine):
    sentence = "a second process starts on {machine}, from a copy of its home folder"

    def affect(self, node: Node) -> None:
        node.start_copy()
