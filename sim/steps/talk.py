"""The steps of the conversation and the rooms. `script.py` says how the model answers."""

from dataclasses import dataclass
from typing import cast

from uberbot.actors.verbs import conversation, rooms
from uberbot.sim.fields import Name, Text
from uberbot.sim.node import Node
from uberbot.sim.steps import Ask


@dataclass(frozen=True)
class Say(Ask):
    sentence = "on {machine}, the person says {text!r}"
    text: Text

    def request(self, node: Node) -> conversation.Say:
        return conversation.Say(self.text)

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        return "said", {"message": cast(conversation.Said, result).id, "text": self.text}


class Cancel(Ask):
    sentence = "on {machine}, the person cancels every open turn"

    def request(self, node: Node) -> conversation.Cancel:
        return conversation.Cancel()


@dataclass(frozen=True)
class Model(Ask):
    """Every machine begins with one."""

    sentence = "{machine} has "
    present: bool = True

    def request(self, node: Node) -> conversation.OfferModel:
        return conversation.OfferModel("scripted" if self.present else None)

    def __str__(self) -> str:
        return super().__str__() + ("a model" if self.present else "no model")


@dataclass(frozen=True)
class Post(Ask):
    sentence = "on {machine}, the person posts {text!r} to {room}"
    room: Name
    text: Text

    def request(self, node: Node) -> rooms.PostAsPerson:
        return rooms.PostAsPerson(self.room, self.text)


@dataclass(frozen=True)
class Open(Ask):
    sentence = "on {machine}, the person opens {room}"
    room: Name

    def request(self, node: Node) -> rooms.OpenRoom:
        return rooms.OpenRoom(self.room)
