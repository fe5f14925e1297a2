"""Every kind of key. A new kind needs one line here: members store and forward kinds that they do not know.

A key is `scope/kind/name`. The scope is `SHARED` for what belongs to the machines together, a bot's id for what
is that bot's, and `bot:routine` for what is one routine's. Keys whose scope begins with `LOCAL` never leave.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, Literal, Self, TypeVar, cast, get_args

from uberbot.actors import codec
from uberbot.core.entries import Entry, Open
from uberbot.core.lease import Ballot
from uberbot.core.members import Member
from uberbot.core.pins import Consent, Grant, Wish
from uberbot.core.plane import BotCard
from uberbot.core.registers import Register
from uberbot.core.rooms import Post, Tally
from uberbot.core.routines import Active, Routine
from uberbot.core.slots import Claim
from uberbot.core.stamps import MachineId
from uberbot.core.threads import Answer, Thread
from uberbot.core.votes import Bid, Vote

T = TypeVar("T")

SHARED = "-"
LOCAL = "."


@dataclass(frozen=True, slots=True, eq=False)
class Kind(Generic[T]):
    name: str
    type: type[T]
    concurrent: Literal["conflict", "latest", "highest"]
    """Of concurrent writes: show the latest and keep the rest, keep the latest alone, or show the highest value."""

    def key(self, scope: str, name: str = "") -> str:
        return f"{scope}/{self.name}/{name}"

    def encode(self, value: T) -> str:
        return cast(str, value) if self.type is str else codec.dump(value, self.type)

    def decode(self, text: str | None) -> T | None:
        """None also for a value that this version cannot read. It is stored and forwarded all the same."""
        return cast("T | None", text if text is None or self.type is str else _decoded(self, text))

    def read(self, register: Register) -> T | None:
        if self.concurrent != "highest":
            return self.decode(register.shown)
        values: list[Any] = [self.decode(version.value) for version in register.versions]
        return cast("T | None", max(filter(None, values), default=None))

    def __deepcopy__(self, memo: object) -> Self:
        return self


@lru_cache(maxsize=1024)
def _decoded(kind: Kind[Any], text: str) -> object:
    try:
        return codec.load(text, kind.type)
    except codec.Garbled:
        return None


def routine_scope(bot: str, routine_id: str) -> str:
    return f"{bot}:{routine_id}"


# In the shared scope, named by machine.
MEMBER = Kind("member", Member, "latest")
LINKS = Kind("links", tuple[MachineId, ...], "latest")
REPLICA = Kind("replica", str, "latest")
"""The id of the uberbot that the machine keeps a replica of."""
REVOKED = Kind("revoked", bool, "highest")
MODEL = Kind("model", str, "latest")
"""What the machine's model is called. Its address and key stay on the machine."""
BOTS = Kind("bots", tuple[BotCard, ...], "latest")
"""The machine's ordinary bots."""

# In the shared scope, named by a machine and one of its places for threads.
THREAD = Kind("thread", Thread, "latest")
ANSWER = Kind("answer", Answer, "latest")

# In the shared scope. A post is named by its room and id; a tally by its room, origin and author.
POST = Kind("post", Post, "latest")
TALLY = Kind("tally", Tally, "latest")
SEEN = Kind("seen", int, "highest")
"""How many of the posts in the tally of this name the person has seen."""

# In the local scope.
SELF = Kind("self", Member, "latest")
"""What this machine's `MEMBER` should say."""
BOT = Kind("bot", bool, "latest")
"""Named by the id of an ordinary bot."""
INVITE = Kind("invite", float, "latest")
"""When an unused invite expires, named by the digest of its secret."""

# In a bot's scope.
ProfileField = Literal["name", "look", "persona", "space", "page"]
PROFILE_FIELDS: tuple[ProfileField, ...] = get_args(ProfileField)
MEMORY = Kind("memory", str, "conflict")
PROFILE = Kind("profile", str, "conflict")
ZONE = Kind("zone", str, "latest")
BALLOT = Kind("ballot", Ballot, "highest")
CHOSEN = Kind("chosen", str, "latest")
ENDED = Kind("ended", bool, "latest")
"""Named by origin: that process is over, so the runs that it left unfinished were interrupted."""
ENTRY = Kind("entry", Entry, "latest")
OPEN = Kind("open", Open, "latest")
"""Both are named by an entry's id."""
CARRIED: tuple[Kind[Any], ...] = (MEMORY, PROFILE, ZONE, ENDED, ENTRY)
"""What a bot takes with it, besides its routines, when it is promoted or demoted."""

# In a bot's scope, named by routine.
ROUTINE = Kind("routine", Routine, "conflict")
ACTIVE = Kind("active", Active, "latest")
DELETED = Kind("deleted", bool, "latest")
WISH = Kind("wish", Wish, "latest")
GRANT = Kind("grant", Grant, "highest")

# In a routine's scope. Consents and bids are named by machine; claims and votes by origin and first slot.
CONSENT = Kind("consent", Consent, "latest")
BID = Kind("bid", Bid, "latest")
CLAIM = Kind("claim", Claim, "latest")
VOTE = Kind("vote", Vote, "latest")
