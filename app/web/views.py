"""What each address shows. A view only reads, and every value reaches the page through the templates' escaping."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Self
from urllib.parse import urlencode
from zlib import crc32
from zoneinfo import ZoneInfo

from jinja2 import Environment, PackageLoader, StrictUndefined

from uberbot.actors.verbs import bots, conversation, home, memory, planning, rooms
from uberbot.actors.verbs.status import ShowKey, ShowStatus
from uberbot.app.cli.output import printable
from uberbot.app.station import Station
from uberbot.core import plane_words
from uberbot.core.errors import BadInput, Refused, unknown
from uberbot.core.limits import LISTED_MAX

TABS = ("status", "chat", "memory", "routines", "space", "page")
_SHOWN = 50
_RUNS_SHOWN = 10


def _link(**query: object) -> str:
    return "/?" + urlencode({name: value for name, value in query.items() if value})


def _clock(instant: str, zone: str) -> str:
    return f"{datetime.fromisoformat(instant).astimezone(ZoneInfo(zone)):%a %d %b, %H:%M}"


def _visible(text: str) -> str:
    """With nothing that could reorder or hide part of what the person is asked to approve."""
    return "\n".join(map(printable, text.split("\n")))


templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, auto_reload=False
)
templates.globals.update(link=_link, standing=plane_words.standing)
templates.filters.update(
    age=plane_words.age,
    due=plane_words.due,
    clock=_clock,
    visible=_visible,
    digest=lambda text: f"{crc32(text.encode()):x}",
)


@dataclass(frozen=True, slots=True)
class Place:
    bot: str | None
    """By name. None is the uberbot."""
    tab: str
    room: str | None
    query: str
    count: int

    @classmethod
    def parse(cls, query: Mapping[str, str]) -> Self:
        bot, count = query.get("bot") or None, query.get("count", "")
        shown = min(int(count), LISTED_MAX) if count.isdecimal() and len(count) < 9 else 0
        tab = "room" if query.get("room") else query.get("tab") or ("chat" if bot else "status")
        return cls(bot, tab, query.get("room"), query.get("q", ""), shown or _SHOWN)


async def key_of(station: Station, place: Place) -> str:
    """Differs whenever the view can. Only an answer that is being streamed changes without the plane's key."""
    key = await station.ask(ShowKey())
    if place.tab != "chat":
        return key
    try:
        return f"{key}:{(await station.ask(conversation.ReadFeed(count=1, bot=place.bot))).cursor}"
    except Refused:
        return key


async def render(station: Station, place: Place, template: str) -> str:
    plane = await station.ask(ShowStatus(idle=place.tab == "status"))
    try:
        shown, problem = await _tab(station, place), None
    except (BadInput, Refused) as refusal:
        shown, problem = {}, str(refusal)
    own = [bot.name for bot in plane.bots if bot.machine == plane.machine]
    uber = place.tab != "room" and (place.tab == "status" or place.bot not in own)
    return templates.get_template(template).render(
        shown,
        place=place,
        plane=plane,
        now=station.host.ports.clock.wall_s(),
        problem=problem,
        rooms=await station.ask(rooms.ListRooms()),
        uber=uber,
        name=plane.uberbot.name if uber and plane.uberbot else place.bot,
        tabs=TABS if uber else TABS[1:],
    )


async def _tab(station: Station, place: Place) -> dict[str, object]:
    ask, bot = station.ask, place.bot
    match place.tab:
        case "status":
            return {}
        case "room":
            return {"posts": await ask(rooms.ReadRoom(place.room or "", place.count))}
        case "chat":
            feed = await ask(conversation.ReadFeed(count=place.count, bot=bot))
            return {"feed": feed, "zone": await ask(home.ShowZone(bot=bot))}
        case "memory":
            found = await ask(memory.Recall(place.query, place.count, bot=bot))
            return {"memories": found, "conflicts": await ask(memory.ListConflicts(bot=bot))}
        case "routines":
            routines = await ask(planning.ListRoutines(bot=bot))
            return {"routines": [(row, await ask(planning.ListRuns(row.id, _RUNS_SHOWN, bot=bot))) for row in routines]}
        case "space" | "page":
            return {"profile": await ask(bots.ShowBot(bot=bot))}
    raise BadInput(unknown("tab", place.tab, TABS))
