"""What one machine keeps to itself: its model and its notification targets.

They may hold secrets, so they are files that only the owner can read, and never keys: nothing replicates them, and
no bot's backup has them.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from uberbot.actors import codec
from uberbot.app.durable import drafting
from uberbot.core.errors import Refused

Backend: TypeAlias = Literal["openai", "anthropic", "command"]


@dataclass(frozen=True, slots=True)
class Model:
    backend: Backend
    timeout_s: float
    """The longest silence."""
    name: str = ""
    url: str = ""
    key_env: str = ""
    key: str = field(default="", repr=False)
    """Kept only if the machine's own environment did not have it."""
    max_tokens: int | None = None
    argv: tuple[str, ...] = ()
    folder: str = ""

    @property
    def label(self) -> str:
        return f"{self.backend} {self.name}"


def load(path: Path, as_type: Any) -> Any:
    """None if nothing is set."""
    try:
        return codec.load(path.read_bytes(), as_type) if path.exists() else None
    except (OSError, codec.Garbled) as error:
        raise Refused(f"cannot read {path}: {error}; remove it, and set it again") from None


def save(path: Path, value: object, as_type: Any) -> None:
    try:
        if not value:
            path.unlink(missing_ok=True)
            return
        with drafting(path) as draft:
            draft.touch(0o600)
            draft.write_text(codec.dump(value, as_type), encoding="utf-8")
    except OSError as error:
        raise Refused(f"nothing was changed, because {path} could not be written: {error.strerror}") from None
