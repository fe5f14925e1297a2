"""The rooms, as any actor may read and write them. Listing them reads no post."""

from collections import defaultdict
from dataclasses import dataclass

from uberbot.actors.kinds import POST, SEEN, SHARED, TALLY
from uberbot.actors.ledger import Ledger
from uberbot.actors.roster import Roster, is_ordinary
from uberbot.core.entries import entry_id, written_s
from uberbot.core.errors import BadInput, Refused, unknown
from uberbot.core.limits import MESSAGE_BYTES_MAX, ROOMS_MAX, checked_text
from uberbot.core.plane_rows import RoomRow
from uberbot.core.rooms import Author, Post, Tally, checked_room
from uberbot.core.timetext import format_instant


@dataclass(frozen=True, slots=True)
class PostRow:
    id: str
    author: str
    by_person: bool
    text: str
    machine: str
    at: str


class Rooms:
    def __init__(self, ledger: Ledger, roster: Roster) -> None:
        self._ledger = ledger
        self._roster = roster
        self._tallies = ledger.table(TALLY, SHARED)
        self._seen = ledger.table(SEEN, SHARED)

    @property
    def revision(self) -> int:
        """Rises whenever a room is posted to or opened."""
        return self._tallies.revision + self._seen.revision

    def rows(self) -> list[RoomRow]:
        rooms: dict[str, dict[str, Tally]] = defaultdict(dict)
        for name, tally in sorted(self._tallies.items(), key=lambda item: item[1].last):
            rooms[tally.room][name] = tally
        return [
            RoomRow(
                room,
                sum(max(t.count - self._seen.get(name, 0), 0) for name, t in tallies.items() if t.author.bot),
                sum(tally.count for tally in tallies.values()),
                format_instant(written_s(max(tally.last for tally in tallies.values()))),
                sorted({t.author.bot: self._label(t.author, t.machine) for t in tallies.values()}.values()),
            )
            for room, tallies in sorted(rooms.items())
        ]

    def post(self, room: str, author: Author, text: str) -> PostRow:
        ledger, known = self._ledger, self._names()
        if checked_room(room) not in known and len(known) >= ROOMS_MAX:
            raise Refused(f"there are {ROOMS_MAX:,} rooms, which is the limit; post to one of them")
        if not checked_text("post", text, MESSAGE_BYTES_MAX).strip():
            raise BadInput("the post is empty; give some text")
        post, post_id = Post(author, text, self._roster.me), entry_id(ledger.stamp())
        ledger.write(POST, SHARED, f"{room}/{post_id}", post)
        name = f"{room}/{ledger.origin}/{author.bot or ''}"
        count = self._tallies[name].count if name in self._tallies else 0
        ledger.write(TALLY, SHARED, name, Tally(room, author, post.machine, count + 1, post_id))
        return self._row(post_id, post)

    def posts(self, room: str, before: str | None, count: int) -> list[PostRow]:
        """The latest, oldest first."""
        if room not in (known := self._names()):
            raise Refused(unknown("room", room, known) + "; a room begins with its first post")
        prefix = f"{room}/"
        found = self._ledger.span(POST, SHARED, prefix, prefix + (before or "~"), count, backwards=True)
        return [self._row(name.removeprefix(prefix), post) for name, post in reversed(found)]

    def mark_read(self, room: str) -> None:
        """Writes nothing if nothing is unread."""
        for name, tally in self._tallies.items():
            if tally.room == room and tally.author.bot and tally.count > self._seen.get(name, 0):
                self._ledger.write(SEEN, SHARED, name, tally.count)

    def _names(self) -> set[str]:
        return {tally.room for tally in self._tallies.values()}

    def _label(self, author: Author, machine: str) -> str:
        afar = author.bot and is_ordinary(author.bot) and machine != self._roster.me
        return f"{self._roster.name(machine)}~{author.name}" if afar else author.name

    def _row(self, post_id: str, post: Post) -> PostRow:
        label, at = self._label(post.author, post.machine), format_instant(written_s(post_id))
        return PostRow(post_id, label, post.author.bot is None, post.text, self._roster.name(post.machine), at)
