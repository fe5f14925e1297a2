"""Rooms, where the person and the bots of every machine post.

What is unread is a difference of counts, never a comparison of times, so a post that was held up by a partition
or stamped by a slow clock is still unread when it arrives.
"""

from dataclasses import dataclass

from uberbot.core.errors import BadInput
from uberbot.core.limits import checked_name
from uberbot.core.stamps import MachineId


@dataclass(frozen=True, slots=True)
class Author:
    bot: str | None
    """None is the person. The uberbot has one id on every machine, so its replicas are one author."""
    name: str


PERSON = Author(None, "you")


@dataclass(frozen=True, slots=True)
class Post:
    author: Author
    text: str
    machine: MachineId


@dataclass(frozen=True, slots=True)
class Tally:
    """One author's posts to one room, through one process. Only that process writes it."""

    room: str
    author: Author
    machine: MachineId
    count: int
    last: str
    """The id of the latest."""


def checked_room(name: str) -> str:
    if "/" in name:
        raise BadInput(f"the room name {name!r} has a slash; choose one without")
    return checked_name("room name", name)
