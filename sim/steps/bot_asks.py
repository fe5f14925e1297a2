"""The steps that write to the bot's memory, profile, home and zone, or join it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from uberbot.actors.kinds import ProfileField
from uberbot.actors.verbs import bots, home, memory, uberbot
from uberbot.sim.fields import Key, Text
from uberbot.sim.fields import Zone as ZoneName
from uberbot.sim.node import Node
from uberbot.sim.steps import Ask

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class Remember(Ask):
    sentence = "{machine} remembers {key} = {text!r}"
    key: Key
    text: Text

    def request(self, node: Node) -> memory.Remember:
        return memory.Remember(self.key, self.text)

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        return "write", {"key": self.key, "text": self.text, "stamp": str(result)}


@dataclass(frozen=True)
class Forget(Ask):
    sentence = "{machine} forgets {key}"
    key: Key

    def request(self, node: Node) -> memory.Forget:
        return memory.Forget(self.key)

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        return "write", {"key": self.key, "text": None, "stamp": str(result)}


@dataclass(frozen=True)
class Edit(Ask):
    sentence = "{machine} sets the bot's {key} to {text!r}"
    key: ProfileField
    text: Text

    def request(self, node: Node) -> memory.SetProfile:
        return memory.SetProfile(self.key, self.text)

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        return "edit", {"key": self.key, "text": self.text, "stamp": str(result)}


class Home(Ask):
    sentence = 'on {machine}: "Make this the home"'

    def request(self, node: Node) -> home.MakeHome:
        return home.MakeHome()


@dataclass(frozen=True)
class Zone(Ask):
    sentence = "on {machine}, the person's zone becomes {zone}"
    zone: ZoneName

    def request(self, node: Node) -> home.SetZone:
        return home.SetZone(self.zone)


class Join(Ask):
    sentence = "{machine} joins the bot"

    def request(self, node: Node) -> uberbot.Join:
        assert node.process
        if not node.process.host.machine.uberbot:  # What a demotion left would be in the way.
            for bot in node.process.host.machine.roster.ordinary:
                node.process.call(bots.RemoveBot(bot), None)
        return uberbot.Join(node.cluster.bot)
