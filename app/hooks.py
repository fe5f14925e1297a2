"""Puts our hooks into a coding agent's settings, and takes them out.

Everything else in the file keeps its value and its order, and the file keeps its indentation, line ends, mode and any
link to it. A file that cannot be rewritten without loss is refused and left as it is.
"""

import json
import os
import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

from uberbot.app.durable import drafting
from uberbot.core.errors import Refused

_ENTRY = "uberbot.app.hooks_entry"
_TIMEOUT_S = 3
_BOM = "\ufeff"


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    title: str
    folder_variable: str
    file_name: str
    events: Mapping[str, str]
    """Each with its matcher."""
    wait_s: float
    """How long an approval waits for the plane, unless the person says otherwise."""
    afterwards: str

    @property
    def settings(self) -> Path:
        return Path(os.environ.get(self.folder_variable) or Path.home() / f".{self.name}") / self.file_name


_SHARED_EVENTS = dict.fromkeys(["UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop", "SessionEnd"], "")
AGENTS = {
    "claude": Agent(
        "claude",
        "Claude Code",
        "CLAUDE_CONFIG_DIR",
        "settings.json",
        _SHARED_EVENTS
        | {
            "PreToolUse": "AskUserQuestion",
            "Notification": "elicitation_dialog|idle_prompt",
            "PostToolUseFailure": "",
            "StopFailure": "",
        },
        300,
        "Sessions that start from now on will appear in `uberbot status`.",
    ),
    # Codex shows its own prompt only after the hook has ended, so waiting would lock out a person at its terminal.
    "codex": Agent(
        "codex",
        "Codex",
        "CODEX_HOME",
        "hooks.json",
        _SHARED_EVENTS | {"PreToolUse": "request_user_input", "Interrupt": ""},
        0,
        "Codex runs a hook only once you trust it: start Codex, and review them under /hooks.",
    ),
}


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice in one object")
    return table


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and f" -m {_ENTRY} " in str(handler.get("command"))


class _Settings:
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        try:
            self._text = self._path.read_bytes().decode() if self._path.exists() else ""
            self.values = json.loads(self._text.removeprefix(_BOM).strip() or "{}", object_pairs_hook=_unique)
        except OSError as error:
            raise Refused(f"cannot read {path}: {error.strerror}; nothing was changed") from None
        except ValueError as error:
            raise Refused(
                f"{path} is not plain JSON in UTF-8 ({error}), so nothing was changed;"
                " remove any comments and trailing commas, and try again"
            ) from None
        hooks = self.values.get("hooks", {}) if isinstance(self.values, dict) else None
        if not isinstance(hooks, dict) or not all(isinstance(groups, list) for groups in hooks.values()):
            raise Refused(f'{path} should be an object whose "hooks" gives a list for each event; mend it first')
        self._before = json.dumps(self.values, sort_keys=True)

    def remove_ours(self) -> None:
        """Also removes each group, event and table that this leaves empty."""
        hooks = self.values.get("hooks", {})
        for event, groups in list(hooks.items()):
            for group in list(groups):
                handlers = group.get("hooks") if isinstance(group, dict) else None
                if isinstance(handlers, list) and any(map(_is_ours, handlers)):
                    handlers[:] = [handler for handler in handlers if not _is_ours(handler)]
                    if not handlers:
                        groups[:] = [other for other in groups if other is not group]
                    if not groups:
                        del hooks[event]
                    if not hooks:
                        del self.values["hooks"]

    def save(self) -> bool:
        """Returns whether there was anything to change."""
        if json.dumps(self.values, sort_keys=True) == self._before:
            return False
        indent = re.search(r"^[ \t]+(?=\")", self._text, re.MULTILINE)
        text = json.dumps(self.values, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        text = _BOM * self._text.startswith(_BOM) + (text.replace("\n", "\r\n") if "\r\n" in self._text else text)
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            mode = self._path.stat().st_mode if self._path.exists() else 0o600
            if not mode & 0o200:
                raise Refused(f"{self._path} is read-only, so nothing was changed; make it writable, and try again")
            with drafting(self._path) as draft:
                draft.touch(0o600)
                draft.write_bytes(text.encode(errors="backslashreplace"))
                draft.chmod(mode)
        except OSError as error:
            raise Refused(f"cannot write {self._path}: {error.strerror}; nothing was changed") from None
        return True


def command(agent: Agent, home: Path, wait_s: float) -> str:
    """With -E and -P, neither the agent's environment nor the project that it works in can supply a module."""
    return "exec " + shlex.join([sys.executable, "-EP", "-m", _ENTRY, agent.name, str(home), f"{wait_s:g}"])


def install(agent: Agent, home: Path, wait_s: float) -> bool:
    settings = _Settings(agent.settings)
    settings.remove_ours()
    for event, matcher in agent.events.items():
        timeout_s = _TIMEOUT_S + (ceil(wait_s) if event == "PermissionRequest" else 0)
        handler = {"type": "command", "command": command(agent, home, wait_s), "timeout": timeout_s}
        group = ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}
        settings.values.setdefault("hooks", {}).setdefault(event, []).append(group)
    return settings.save()


def remove(agent: Agent) -> bool:
    settings = _Settings(agent.settings)
    settings.remove_ours()
    return settings.save()
