"""The verbs that touch files or the network. A bot is backed up before anything about it is removed or moved."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import trio
from tzlocal import get_localzone_name

from uberbot.actors.requests import verb
from uberbot.actors.rounds import CatchUp
from uberbot.actors.verbs import bots, promotion, uberbot
from uberbot.actors.verbs.members import Meet, OpenInvite, check_is_another
from uberbot.app.backups import back_up
from uberbot.app.station import Errand, Station
from uberbot.core.errors import BadInput
from uberbot.core.timetext import format_instant, parse_duration, parse_zone
from uberbot.transport import pairing
from uberbot.transport.invites import Invite, digest

_CATCH_UP_S = 2.0


@dataclass(frozen=True, slots=True)
class Invitation:
    invite: str
    expires: str


@dataclass(frozen=True, slots=True)
class Linked:
    machine: str


@dataclass(frozen=True, slots=True)
class Placed:
    name: str
    folder: Path


@dataclass(frozen=True, slots=True)
class Joined(Placed):
    uid: str


@dataclass(frozen=True, slots=True)
class Promoted(Joined):
    backup: Path


@dataclass(frozen=True, slots=True)
class Removed:
    name: str
    backup: Path


@dataclass(frozen=True, slots=True)
class Left(Removed):
    unpinned: list[str]


@verb("invite")
@dataclass(frozen=True, slots=True)
class MakeInvite(Errand[Invitation]):
    expires: str = "1h"

    async def run(self, station: Station, /) -> Invitation:
        me = station.identity.id
        invite = Invite(me, station.roster.members[me].address)
        expires_s = await station.ask(OpenInvite(digest(invite.secret), parse_duration(self.expires)))
        return Invitation(invite.line(), format_instant(int(expires_s)))


@verb("link")
@dataclass(frozen=True, slots=True)
class TakeInvite(Errand[Linked]):
    invite: str

    async def run(self, station: Station, /) -> Linked:
        invite = Invite.parse(self.invite)
        check_is_another(station.identity.id, invite.machine)
        card = await pairing.redeem(invite, station.roster.card())
        name = await station.ask(Meet(card))
        await _catch_up(station)
        return Linked(name)


async def _catch_up(station: Station) -> None:
    """Gives what a peer did a moment ago the time to arrive, so that commands typed in order act in order."""
    with trio.move_on_after(_CATCH_UP_S):
        await station.ask(CatchUp())


def _own_zone() -> str:
    try:
        return parse_zone(get_localzone_name())
    except (BadInput, LookupError, ValueError):  # A system that names no zone; `uberbot zone` shows and sets it.
        return "UTC"


def _place(station: Station, bot: str, was: str | None = None) -> Path:
    folder = station.folder.bot(bot)
    if was and station.folder.bot(was).exists():
        station.folder.bot(was).rename(folder)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


async def _back_up(station: Station, bot: str) -> Path:
    return await trio.to_thread.run_sync(back_up, station.folder, await station.ask(bots.ExportBot(bot)))


@verb("new_bot")
@dataclass(frozen=True, slots=True)
class NewBot(Errand[Placed]):
    name: str
    look: str = ""
    persona: str = ""

    async def run(self, station: Station, /) -> Placed:
        async with station.bots_lock:
            bot = await station.ask(bots.NewBot(self.name, _own_zone(), self.look, self.persona))
            return Placed(bot.name, _place(station, bot.id))


@verb("remove_bot")
@dataclass(frozen=True, slots=True)
class RemoveBot(Errand[Removed]):
    name: str

    async def run(self, station: Station, /) -> Removed:
        async with station.bots_lock:
            bot = bots.find_ordinary(station.roster, self.name)
            backup = await _back_up(station, bot)
            await station.ask(bots.RemoveBot(bot))
            await trio.to_thread.run_sync(shutil.rmtree, station.folder.bot(bot))
            return Removed(self.name, backup)


@verb("promote")
@dataclass(frozen=True, slots=True)
class Promote(Errand[Promoted]):
    name: str

    async def run(self, station: Station, /) -> Promoted:
        async with station.bots_lock:
            bot = promotion.promotable(station.roster, self.name)
            backup = await _back_up(station, bot)
            uid = await station.ask(promotion.Promote(bot))
            return Promoted(station.roster.bot_name(uid), _place(station, uid, was=bot), uid, backup)


@verb("join")
@dataclass(frozen=True, slots=True)
class Join(Errand[Joined]):
    uid: str | None = None

    async def run(self, station: Station, /) -> Joined:
        await _catch_up(station)
        async with station.bots_lock:
            offer = await station.ask(uberbot.Join(self.uid))
            return Joined(offer.name, _place(station, offer.uid), offer.uid)


@dataclass(frozen=True, slots=True)
class Demoted(Placed):
    unpinned: list[str]
    paused: list[str]


@verb("demote")
@dataclass(frozen=True, slots=True)
class Demote(Errand[Demoted]):
    async def run(self, station: Station, /) -> Demoted:
        async with station.bots_lock:
            gone = await station.ask(promotion.Depart(keep=True, bot=promotion.uberbot_of(station.roster)))
            assert gone.bot
            return Demoted(gone.name, _place(station, gone.bot, was=gone.uid), gone.unpinned, gone.paused)


@verb("leave")
@dataclass(frozen=True, slots=True)
class Leave(Errand[Left]):
    async def run(self, station: Station, /) -> Left:
        async with station.bots_lock:
            uid = promotion.uberbot_of(station.roster)
            backup = await _back_up(station, uid)
            gone = await station.ask(promotion.Depart(keep=False, bot=uid))
            await trio.to_thread.run_sync(shutil.rmtree, station.folder.bot(uid))
            return Left(gone.name, backup, gone.unpinned)
