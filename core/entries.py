"""The conversation's entries.

An entry is only ever added. Its id begins with its stamp, so every machine lists the same entries in the same order,
and an answer always follows what it answers.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from uberbot.core.stamps import MachineId, Origin, Stamp

Ending: TypeAlias = Literal["assistant", "failed", "interrupted", "cancelled"]
Role: TypeAlias = Literal["user", "routine", "reminder", "tool", "note"] | Ending
ENDINGS = frozenset({"assistant", "failed", "interrupted", "cancelled"})
"""An entry in one of these roles ends the turn that it is about."""


@dataclass(frozen=True, slots=True)
class Entry:
    role: Role
    text: str
    machine: MachineId
    about: str = ""
    """The id of the message or routine entry whose turn it belongs to."""


@dataclass(frozen=True, slots=True)
class Open:
    """Kept beside a message until its turn has ended."""

    taker: Origin | None = None
    """The process that began the turn. A turn is never begun twice by machines that know of this."""


def entry_id(stamp: Stamp) -> str:
    return f"{stamp.wall_ms:012x}.{stamp.tick:08x}.{stamp.origin}"


def written_s(entry: str) -> int:
    return int(entry.partition(".")[0], 16) // 1000


def storable(text: str) -> str:
    """JSON can spell half a character, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def clipped(text: str, chars_max: int) -> str:
    return text if len(text) <= chars_max else text[: max(chars_max - 1, 0)] + "…"
