"""Waiting for a conversation to change. The wait is here, so that no actor holds a request for a client that went."""

from dataclasses import dataclass

import trio

from uberbot.actors.requests import verb
from uberbot.actors.verbs.conversation import Feed, ReadFeed
from uberbot.app.station import Errand, Station
from uberbot.core.errors import BadInput
from uberbot.core.limits import FOLLOW_S_MAX


@verb("follow")
@dataclass(frozen=True, slots=True)
class Follow(Errand[Feed]):
    """Answered as soon as the feed differs from `cursor`, or else after `wait_s`."""

    cursor: str | None = None
    count: int = 100
    wait_s: float | int = FOLLOW_S_MAX
    bot: str | None = None

    async def run(self, station: Station, /) -> Feed:
        if not 0 <= self.wait_s <= FOLLOW_S_MAX:
            raise BadInput(f"the wait must be from 0 to {FOLLOW_S_MAX} seconds; follow again to wait longer")
        until_s = trio.current_time() + self.wait_s
        while True:
            stirred = station.witness.stirred()
            feed = await station.ask(ReadFeed(self.cursor, self.count, bot=self.bot))
            if feed.cursor != self.cursor or trio.current_time() >= until_s:
                return feed
            with trio.move_on_at(until_s):
                await stirred.wait()
