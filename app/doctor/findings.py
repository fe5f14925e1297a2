"""What an examination says."""

from dataclasses import dataclass
from typing import Literal, Self

from uberbot.core.errors import Refused


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    level: Literal["ok", "note", "fault"]
    """A note is worth knowing, and stops nothing from working."""
    detail: str
    remedy: str | None = None

    @classmethod
    def of(cls, name: str, refusal: Refused) -> Self:
        cause, _, remedy = str(refusal).rpartition("; ")
        return cls(name, "fault", cause, remedy)
