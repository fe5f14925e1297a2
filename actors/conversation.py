"""A bot's conversation on the disk. Only the messages that await an ending are listed in memory.

A message is written before its `Open`, and an ending before that `Open`'s tombstone. Exchanges keep this order, so
even a sync that is cut short never shows an open turn with no message, or a closed one with no ending.
"""

from collections.abc import Iterator

from uberbot.actors.kinds import ENTRY, OPEN
from uberbot.actors.ledger import Ledger
from uberbot.core.entries import ENDINGS, Ending, Entry, Open, Role, entry_id, storable
from uberbot.core.stamps import Stamp, machine_of

_LAST = "~"
"""Sorts after every id."""
_READ_AT_ONCE = 32


class Conversation:
    def __init__(self, ledger: Ledger, bot: str) -> None:
        self.open = ledger.table(OPEN, bot)
        self._ledger = ledger
        self._bot = bot
        self._me = machine_of(ledger.origin)

    def get(self, entry: str) -> Entry | None:
        return self._ledger.read(ENTRY, self._bot, entry)

    def before(self, entry: str | None = None) -> Iterator[tuple[str, Entry]]:
        """Newest first, and lazily."""
        while found := self._ledger.span(ENTRY, self._bot, "", entry or _LAST, _READ_AT_ONCE, backwards=True):
            yield from found
            entry = found[-1][0]

    def about(self, message: str) -> Iterator[Entry]:
        """What a message's turn has added so far."""
        after = message
        while found := self._ledger.span(ENTRY, self._bot, after, _LAST, _READ_AT_ONCE):
            yield from (entry for _, entry in found if entry.about == message)
            after = found[-1][0]

    def has_ended(self, message: str) -> bool:
        return any(entry.role in ENDINGS for entry in self.about(message))

    def add(self, role: Role, text: str, about: str = "") -> str:
        return self._write(entry_id(self._ledger.stamp()), Entry(role, storable(text), self._me, about))

    def note_once(self, at_s: int, subject: str, text: str) -> None:
        """Machines that each notice one fact give its note one id, so that it is one line everywhere."""
        if not self.get(name := entry_id(Stamp(max(at_s, 0) * 1000, 0, f"{subject}.{at_s}"))):
            self._write(name, Entry("note", text, self._me))

    def say(self, text: str) -> str:
        message = self.add("user", text)
        self._ledger.write(OPEN, self._bot, message, Open())
        return message

    def take(self, message: str) -> None:
        self._ledger.write(OPEN, self._bot, message, Open(self._ledger.origin))

    def end(self, about: str, ending: Ending, text: str) -> None:
        self.add(ending, text, about)
        self.close(about)

    def close(self, message: str) -> None:
        if message in self.open:
            self._ledger.write(OPEN, self._bot, message, None)

    def _write(self, name: str, entry: Entry) -> str:
        self._ledger.write(ENTRY, self._bot, name, entry)
        return name
