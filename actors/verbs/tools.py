"""The tools that every bot has. One line here, or in any module beside it, adds one for the model and for MCP."""

from dataclasses import dataclass

from uberbot.actors import tools
from uberbot.actors.kinds import PROFILE, PROFILE_FIELDS
from uberbot.actors.replica import Replica
from uberbot.actors.requests import BotRequest, verb
from uberbot.actors.tools import tool
from uberbot.actors.verbs import bots, memory, planning, rooms, routines
from uberbot.core.errors import BadInput, unknown


@verb("use_tool")
@dataclass(frozen=True, slots=True)
class UseTool(BotRequest[str]):
    name: str
    arguments: str
    """A JSON object."""

    def apply(self, replica: Replica, /) -> str:
        return tools.use(replica, self.name, tools.parse(self.arguments))


@dataclass(frozen=True, slots=True)
class RecallSome(memory.Recall):
    limit: int | None = 20


@dataclass(frozen=True, slots=True)
class ReadProfile(BotRequest[str]):
    field: str

    def apply(self, replica: Replica, /) -> str:
        if self.field not in PROFILE_FIELDS:
            raise BadInput(unknown("field", self.field, PROFILE_FIELDS))
        return replica.ledger.read(PROFILE, replica.bot, self.field) or f"The {self.field} is empty."


@dataclass(frozen=True, slots=True)
class WriteProfile(BotRequest[None]):
    persona: str | None = None
    space: str | None = None
    page: str | None = None

    def apply(self, replica: Replica, /) -> None:
        bots.EditBot(persona=self.persona, space=self.space, page=self.page).apply(replica)


_KEY = "A short name for the fact."
_ROUTINE = "The routine's name."
_ROOM = "The room's name."

tool("remember", memory.Remember, "Keep a fact, in place of what its key held.", key=_KEY, text="The fact.")
tool("recall", RecallSome, "Search the memory, best matches first.", query="Words to look for.", limit="Default 20.")
tool("forget", memory.Forget, "Erase a fact everywhere.", key=_KEY)
tool("profile_read", ReadProfile, "Read the bot's persona, space or page.", field="persona, space or page")
tool(
    "profile_set",
    WriteProfile,
    "Replace the bot's persona, space or page.",
    persona="Who the bot is and how it speaks.",
    space="The bot's own notes.",
    page="The bot's own page, in HTML.",
)
tool(
    "routine_add",
    planning.PlanRoutine,
    "Make a routine or a reminder. Give one of cron, every and at, and one of prompt and remind.",
    name=_ROUTINE,
    cron="Such as 0 9 * * 1-5.",
    every="Such as 15m.",
    at="Once, such as 'in 20m' or 'tomorrow 9am'.",
    prompt="What the bot is to do each time.",
    remind="What to remind the person of.",
    zone="An IANA zone. Default: the person's.",
    pin="The one machine to run on.",
    never_twice="Rather miss a run than make it twice.",
    too_late="Skip a run that is later than this, such as 2h.",
)
tool("routine_list", planning.ListRoutines, "List the routines and reminders.")
tool("routine_pin", planning.MovePin, "Run a routine on one machine alone.", name=_ROUTINE, to="A machine, or none.")
tool("routine_remove", routines.RemoveRoutine, "Remove a routine or a reminder.", name=_ROUTINE)
tool("room_post", rooms.PostAsBot, "Post to a room, which need not exist yet.", room=_ROOM, text="The post.")
tool("room_read", rooms.ReadRoom, "Read a room's latest posts.", room=_ROOM, count="Default 50.")
