"""Gathers a prompt from a replica's keys, with a bounded number of reads."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from uberbot.actors import tools
from uberbot.actors.kinds import MEMORY, PROFILE
from uberbot.actors.roster import is_ordinary
from uberbot.core import prompt
from uberbot.core.completions import Message, Prompt
from uberbot.core.limits import (
    PROMPT_ENTRIES_MAX,
    PROMPT_MATCHES_MAX,
    PROMPT_MEMORY_KEYS_MAX,
    PROMPT_WORDS_MAX,
)
from uberbot.core.prompt import Budget, Recollection, Setting
from uberbot.core.words import sought

if TYPE_CHECKING:
    from uberbot.actors.replica import Replica

_SOUGHT_CHARS = 2000


def brief(replica: Replica, about: str, text: str, budget: Budget) -> Prompt:
    """The prompt for answering the entry `about`, which says `text`. Messages that still wait are left out."""
    conversation, roster = replica.conversation, replica.roster
    recent = islice(conversation.before(), PROMPT_ENTRIES_MAX + len(conversation.open))
    entries = [entry for name, entry in recent if name != about and name not in conversation.open]
    last = next((entry.machine for entry in entries if entry.role == "assistant"), replica.me)
    setting = Setting(
        roster.bot_name(replica.bot),
        not is_ordinary(replica.bot),
        roster.name(replica.me),
        replica.ledger.read(PROFILE, replica.bot, "persona") or "",
        replica.zone,
        replica.cell.clock.wall_s(),
        None if last == replica.me else roster.name(last),
    )
    talk = [*prompt.history(entries, budget.history), Message("user", text)]
    return prompt.compose(setting, _recollect(replica, text, budget.memory), talk, tools.specs(), budget)


def _recollect(replica: Replica, text: str, chars_max: int) -> Recollection:
    ledger, bot = replica.ledger, replica.bot
    registers = ledger.registers(MEMORY, bot)
    shown = (
        (key, value) for key, found in islice(registers, PROMPT_MEMORY_KEYS_MAX) if (value := found.shown) is not None
    )
    if (whole := prompt.whole_memory(shown, chars_max)) and next(registers, None) is None:
        return whole
    words = sorted(sought(text[:_SOUGHT_CHARS]), key=len, reverse=True)[:PROMPT_WORDS_MAX]
    matches = ledger.search(bot, words, PROMPT_MATCHES_MAX)
    return prompt.part_of_memory(((key, found.shown or "") for key, found in matches), chars_max)
