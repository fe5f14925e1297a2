"""Posting to rooms and reading them. Only the person's opening of a room marks it read."""

from dataclasses import dataclass

from uberbot.actors.machine import Machine
from uberbot.actors.replica import Replica
from uberbot.actors.requests import BotRequest, MachineRequest, verb
from uberbot.actors.rooms import PostRow, Rooms
from uberbot.core.limits import checked_count
from uberbot.core.plane_rows import RoomRow
from uberbot.core.rooms import PERSON, Author


def rooms_of(actor: Machine | Replica) -> Rooms:
    return Rooms(actor.cell.ledger, actor.roster)


@verb("rooms")
@dataclass(frozen=True, slots=True)
class ListRooms(MachineRequest[list[RoomRow]]):
    def apply(self, machine: Machine, /) -> list[RoomRow]:
        return rooms_of(machine).rows()


@verb("post")
@dataclass(frozen=True, slots=True)
class PostAsPerson(MachineRequest[PostRow]):
    room: str
    text: str

    def apply(self, machine: Machine, /) -> PostRow:
        return rooms_of(machine).post(self.room, PERSON, self.text)


@verb("post_as_bot")
@dataclass(frozen=True, slots=True)
class PostAsBot(BotRequest[PostRow]):
    room: str
    text: str

    def apply(self, replica: Replica, /) -> PostRow:
        return rooms_of(replica).post(self.room, Author(replica.bot, replica.roster.bot_name(replica.bot)), self.text)


@verb("read_room")
@dataclass(frozen=True, slots=True)
class ReadRoom(MachineRequest[list[PostRow]]):
    """The latest posts, or those `before` an id, oldest first."""

    room: str
    count: int = 50
    before: str | None = None

    def apply(self, machine: Machine, /) -> list[PostRow]:
        return rooms_of(machine).posts(self.room, self.before, checked_count(self.count))


@verb("open_room")
@dataclass(frozen=True, slots=True)
class OpenRoom(ReadRoom):
    def apply(self, machine: Machine, /) -> list[PostRow]:
        posts = ReadRoom.apply(self, machine)
        rooms_of(machine).mark_read(self.room)
        return posts
