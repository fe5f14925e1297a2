"""What a model is told.

Apart from the message being answered and the turn's own steps, a prompt keeps to a budget of characters, however
much memory and conversation there is. What changes least comes first, so that a server can reuse its work.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from uberbot.core.completions import Message, Prompt, ToolSpec
from uberbot.core.entries import Entry, clipped
from uberbot.core.limits import HANDOFF_ENTRIES


@dataclass(frozen=True, slots=True)
class Budget:
    chars: int

    @property
    def persona(self) -> int:
        return self.chars // 6

    @property
    def memory(self) -> int:
        return self.chars // 3

    @property
    def history(self) -> int:
        return self.chars // 2


@dataclass(frozen=True, slots=True)
class Setting:
    name: str
    uberbot: bool
    machine: str
    persona: str
    zone: str
    now_s: float
    taken_over_from: str | None = None


@dataclass(frozen=True, slots=True)
class Recollection:
    lines: tuple[str, ...]
    whole: bool


def whole_memory(memories: Iterable[tuple[str, str]], chars_max: int) -> Recollection | None:
    """None if it does not fit. Reads no further than it takes to find that out."""
    lines = []
    for key, text in memories:
        lines.append(f"- {key}: {text}")
        if (chars_max := chars_max - len(lines[-1]) - 1) < 0:
            return None
    return Recollection(tuple(lines), whole=True)


def part_of_memory(best_first: Iterable[tuple[str, str]], chars_max: int) -> Recollection:
    lines, room = [], chars_max
    for key, text in best_first:
        line = clipped(f"- {key}: {text}", chars_max // 4)
        if (room := room - len(line) - 1) < 0:
            break
        lines.append(line)
    return Recollection(tuple(lines), whole=False)


def history(newest_first: Iterable[Entry], chars_max: int) -> list[Message]:
    """Oldest first. Each of the last `HANDOFF_ENTRIES` has room kept for it, so that a long one crowds none out."""
    messages: list[Message] = []
    unfinished, share = set(), chars_max // (2 * HANDOFF_ENTRIES)
    for entry in newest_first:
        if entry.role in ("failed", "interrupted", "cancelled"):
            unfinished.add(entry.about)
        # A model that is shown its tool calls as text learns to write them as text. It needs only those that it
        # might otherwise make again.
        if entry.role == "tool" and entry.about not in unfinished:
            continue
        text = entry.text if entry.role in ("user", "assistant") else f"[{entry.role}] {entry.text}"
        owed = HANDOFF_ENTRIES - len(messages) - 1
        if owed >= 0:
            text = clipped(text, chars_max - owed * share)
        if (chars_max := chars_max - len(text)) < 0:
            break
        messages.append(Message("user" if entry.role in ("user", "routine") else "assistant", text))
    return messages[::-1]


def compose(
    setting: Setting, memory: Recollection, talk: Sequence[Message], tools: tuple[ToolSpec, ...], budget: Budget
) -> Prompt:
    """`talk` ends with the message to answer. Some chat templates insist that roles alternate, the user's first."""
    opening = [] if talk[0].role == "user" else [Message("user", "[The conversation so far follows.]")]
    messages = tuple(
        Message(role, "\n\n".join(message.text for message in run))
        for role, run in groupby([*opening, *talk], key=lambda message: message.role)
    )
    return Prompt("\n\n".join(filter(None, _sections(setting, memory, tools, budget))), messages, tools)


def _sections(setting: Setting, memory: Recollection, tools: Sequence[ToolSpec], budget: Budget) -> Iterable[str]:
    if setting.uberbot:
        yield (
            f"You are {setting.name}, the person's uberbot: their one main bot across all their projects and machines."
            " Your memory, routines and this conversation are the same on every machine."
            f" You are running on the machine {setting.machine}."
            " plane_read shows what needs the person and what is running everywhere, and machine_list the machines."
        )
    else:
        yield f"You are {setting.name}, one of the person's bots. You live on the machine {setting.machine}."
    yield clipped(setting.persona, budget.persona)
    yield (
        f"Your tools: {', '.join(tool.name for tool in tools)}. Use remember for what will matter later."
        " Lines in square brackets come from the system; never write one yourself."
        " Do not resume a turn that failed or was interrupted or cancelled, or repeat its tool calls, unless asked."
    )
    if memory.whole:
        yield "\n".join(["Your memory:", *memory.lines]) if memory.lines else "Your memory is empty so far."
    else:
        yield "\n".join(["The part of your memory that seems relevant; search the rest with recall:", *memory.lines])
    if setting.taken_over_from:
        yield f"Handoff: you last answered on {setting.taken_over_from}. The latest entries follow; carry on from them."
    local = datetime.fromtimestamp(setting.now_s, ZoneInfo(setting.zone))
    yield f"The person's time is {local:%A %Y-%m-%d %H:%M}, in the zone {setting.zone}."
