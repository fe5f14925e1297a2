"""A bot's memory, and its profile: name, look, persona, space and page."""

from dataclasses import dataclass

from uberbot.actors.kinds import MEMORY, PROFILE, ProfileField
from uberbot.actors.replica import Replica
from uberbot.actors.requests import BotRequest
from uberbot.core.limits import KEY_BYTES_MAX, checked_name, checked_text
from uberbot.core.stamps import Stamp


@dataclass(frozen=True, slots=True)
class Remember(BotRequest[Stamp]):
    key: str
    text: str

    def apply(self, replica: Replica, /) -> Stamp:
        key = checked_name("key", self.key, KEY_BYTES_MAX)
        return replica.ledger.write(MEMORY, replica.bot, key, checked_text("text", self.text))


@dataclass(frozen=True, slots=True)
class Forget(BotRequest[Stamp]):
    key: str

    def apply(self, replica: Replica, /) -> Stamp:
        return replica.ledger.write(MEMORY, replica.bot, checked_name("key", self.key, KEY_BYTES_MAX), None)


@dataclass(frozen=True, slots=True)
class SetProfile(BotRequest[Stamp]):
    field: ProfileField
    text: str

    def apply(self, replica: Replica, /) -> Stamp:
        check = checked_name if self.field == "name" else checked_text
        return replica.ledger.write(PROFILE, replica.bot, self.field, check(self.field, self.text))
