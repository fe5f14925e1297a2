"""What a coding agent runs at each of its hooks: `python -m uberbot.app.hooks_entry AGENT HOME WAIT_S`.

The agent waits for this process, so it imports next to nothing. Whatever goes wrong, it prints nothing and exits 0,
which leaves the agent as if there were no hook. It prints a decision only when the person has made one.
"""

import json
import os
import sys
from contextlib import suppress
from typing import Any, NamedTuple

from uberbot.app.client import Client

_PATIENCE_S = 1.0
_TITLE_CHARS = 120
_ASKING_TOOLS = ("AskUserQuestion", "request_user_input")


class Standing(NamedTuple):
    state: str
    title: str | None = None
    detail: str = ""
    part: str | None = None


def _masked(text: str) -> str:
    from uberbot.app.masking import masked  # Most events carry no text, and need not compile its pattern.

    return masked(text, os.environ)


def _tool_call(event: dict[str, Any]) -> str:
    """All that would be approved. Only the agent's own account of it is left out."""
    given = event.get("tool_input")
    if isinstance(given, dict) and "command" in given and given.keys() <= {"command", "description", "timeout"}:
        given = given["command"]
    return f"{event['tool_name']}: {given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)}"


def _questions(event: dict[str, Any]) -> str:
    return " ".join(str(asked.get("question", "")) for asked in event["tool_input"].get("questions", ()))


def standing(event: dict[str, Any]) -> Standing | None:
    """How an event leaves its thread. A subagent shares its parent's session, and is a part of that thread."""
    part = event.get("agent_id") or ""
    match event["hook_event_name"], event.get("notification_type"):
        case "UserPromptSubmit", _:
            return Standing("working", title=_masked(event["prompt"].strip().partition("\n")[0])[:_TITLE_CHARS] or None)
        case "PreToolUse" | "PermissionRequest", _ if event["tool_name"] in _ASKING_TOOLS:
            return Standing("question", detail=_masked(_questions(event)), part=part)
        case "PermissionRequest", _:
            return Standing("approval", detail=_masked(_tool_call(event)), part=part)
        case "PostToolUseFailure", _ if event.get("is_interrupt"):
            return Standing("idle")
        case "PostToolUse" | "PostToolUseFailure", _:
            return Standing("working", part=part)
        case "Notification", "elicitation_dialog":
            return Standing("question", detail=event.get("message") or "", part=part)
        case "StopFailure", _:
            return Standing("failed", detail=str(event.get("error") or "the turn ended in an error"))
        case ("Stop", _) | ("Notification", "idle_prompt"):  # A turn that the person breaks off has no Stop.
            return Standing("idle", part=part)
        case "Interrupt" | "SessionEnd", _:
            return Standing("idle")
    return None


def main(agent: str, home: str, wait_s: float) -> None:
    event = json.loads(sys.stdin.buffer.read())
    if not (now := standing(event)):
        return
    report = {
        "id": f"{agent}-{event['session_id'][-12:]}",
        "project": event.get("cwd"),
        "pid": os.getppid(),  # The installed command begins with `exec`, so no shell stands between.
        **now._asdict(),
    }
    # A title cut through an emoji holds half of it, which no store takes.
    report = json.loads(json.dumps(report, ensure_ascii=False).encode(errors="replace"))
    with Client(home, timeout_s=_PATIENCE_S) as machine:
        machine.call("report_thread", **report)  # Also shows that the machine answers, before any long wait.
    if now.state == "approval" and wait_s:
        del report["state"]
        with Client(home, timeout_s=wait_s + _PATIENCE_S) as machine:
            verdict = machine.call("await_approval", **report, wait_s=wait_s, waiter=os.getpid())
        if verdict in ("allow", "deny"):
            decision = {"behavior": verdict} | ({"message": "Denied by the person."} if verdict == "deny" else {})
            print(json.dumps({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}))


if __name__ == "__main__":
    with suppress(Exception, KeyboardInterrupt):
        main(sys.argv[1], sys.argv[2], float(sys.argv[3]))
