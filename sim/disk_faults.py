"""The steps that make a disk fail, and work again."""

from uberbot.sim.node import Node
from uberbot.sim.steps import OnMachine


class Fill(OnMachine):
    sentence = "the disk of {machine} is full"

    def affect(self, node: Node) -> None:
        node.disk.full = True


class Free(OnMachine):
    sentence = "the disk of {machine} has room again"

    def affect(self, node: Node) -> None:
        node.disk.full = False
