"""A bot's memory and conversation as files that need no uberbot to read.

In the Markdown, whatever a person, a peer or a model wrote is set as code, so that no viewer obeys it.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from uberbot.app.client import Client
from uberbot.app.durable import drafting
from uberbot.app.line import Record
from uberbot.core.errors import Refused

_encode = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True, slots=True)
class Exported:
    files: list[str]
    memories: int
    entries: int


def export(client: Client, folder: Path, bot: str | None, *, replace: bool) -> Exported:
    others = {row.key: row.others for row in client.conflicts(bot=bot) if row.kind == "memory"}
    memories = [Record(row, conflicts=others.pop(row.key, [])) for row in client.recall(bot=bot)]
    memories += [Record(key=key, text=None, at=None, machine=None, conflicts=texts) for key, texts in others.items()]
    entries = client.transcript(bot=bot)
    texts = {
        folder / "memory.json": _json(memories),
        folder / "memory.md": _markdown("Memory", map(_memory, memories)),
        folder / "conversation.json": _json(entries),
        folder / "conversation.md": _markdown("Conversation", map(_entry, entries)),
    }
    try:
        if not replace and (taken := next(filter(Path.exists, texts), None)):
            raise Refused(f"{taken} exists; choose another folder, or add --force to replace it")
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for path, text in texts.items():
            with drafting(path) as draft:
                draft.touch(0o600)
                draft.write_bytes(text.encode())
    except OSError as error:
        raise Refused(f"cannot write in {folder}: {error.strerror}; choose another folder") from None
    return Exported([str(path) for path in texts], len(memories), len(entries))


def _json(rows: list[Record]) -> str:
    """A row to a line. Indenting would take the encoder that is written in Python, and five times as long."""
    return "[" + ",".join(f"\n{_encode(row)}" for row in rows) + "\n]\n"


def _markdown(title: str, sections: Iterable[str]) -> str:
    return "\n\n".join([f"# {title}", *sections]) + "\n"


def _memory(row: Record) -> str:
    shown = ["Forgotten."] if row.text is None else [f"{row.at}, on {_span(row.machine or '?')}", _block(row.text)]
    conflicts = [f"In conflict with:\n\n{_block(text)}" for text in row.conflicts]
    return "\n\n".join([f"## {_span(row.key)}", *shown, *conflicts])


def _entry(row: Record) -> str:
    return f"## {row.at}, {row.role}, on {_span(row.machine)}\n\n{_block(row.text)}"


def _fence(text: str, least: int) -> str:
    return "`" * (max([least, *(len(run) + 1 for run in re.findall("`+", text))]) if "`" in text else least)


def _span(text: str) -> str:
    pad = " " * (text.strip("` ") != text)
    return f"{_fence(text, 1)}{pad}{' '.join(text.splitlines())}{pad}{_fence(text, 1)}"


def _block(text: str) -> str:
    return f"{_fence(text, 3)}\n{text}\n{_fence(text, 3)}"
