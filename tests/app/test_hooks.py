import json
import os
import signal
import subprocess

import pytest
from click.testing import CliRunner

from tests.machines import until
from uberbot.app import hooks
from uberbot.app.cli import main
from uberbot.app.hooks_entry import standing

THEIRS = {
    "model": "opus",
    "env": {"GREETING": "grüß dich"},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "PreCompact": []},
}
SESSION = {"session_id": "0199aaaa-bbbb-cccc-dddd-eeeeffff0000", "cwd": "/src/shop", "permission_mode": "default"}
BASH = {"tool_name": "Bash", "tool_input": {"command": "rm -r build", "description": "Tidy up"}}
ASK = {"tool_name": "AskUserQuestion", "tool_input": {"questions": [{"question": "Which one?", "options": []}]}}


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for agent in hooks.AGENTS.values():
        monkeypatch.delenv(agent.folder_variable, raising=False)
    (tmp_path / ".claude").mkdir()
    return tmp_path / ".claude" / "settings.json"


def uberbot(*arguments):
    return CliRunner().invoke(main, ["--home", "/a b's/home", "hooks", *arguments])


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n",
        "\ufeff" + (json.dumps(THEIRS, indent="\t", ensure_ascii=False) + "\n").replace("\n", "\r\n"),
        '{\n    "model": "opus"\n}\n',
    ],
)
def test_installing_twice_and_removing_leaves_the_file_as_it_was(settings, tmp_path, text):
    (real := tmp_path / "dotfile.json").write_bytes(text.encode())
    real.chmod(0o640)
    settings.symlink_to(real)
    assert [json.loads(uberbot("install", "--json").stdout)[0]["changed"] for _ in range(2)] == [True, False]
    assert real.read_text().count("hooks_entry") == len(hooks.AGENTS["claude"].events)
    assert not (tmp_path / ".codex").exists()
    assert uberbot("remove").exit_code == 0
    assert (real.read_bytes().decode(), real.stat().st_mode & 0o777, settings.is_symlink()) == (text, 0o640, True)


@pytest.mark.parametrize("text", [b'{"a": 1, // why\n}', b'{"a": 1, "a": 2}', b"[]", b'{"hooks": []}', b"\xff\xfe{"])
def test_a_file_that_cannot_be_rewritten_faithfully_is_refused_and_kept(settings, text):
    settings.write_bytes(text)
    done = uberbot("install")
    assert (done.exit_code, str(settings) in done.stderr, settings.read_bytes()) == (1, True, text)


def test_codex_is_made_to_wait_only_on_request(tmp_path):
    def timeout_s(*options):
        uberbot("install", "codex", *options)
        (group,) = json.loads((tmp_path / ".codex/hooks.json").read_text())["hooks"]["PermissionRequest"]
        return group["hooks"][0]["timeout"]

    assert (timeout_s(), timeout_s("--wait", "1m")) == (3, 63)


@pytest.mark.parametrize(
    ("name", "fields", "expected"),
    [
        ("UserPromptSubmit", {"prompt": " Fix it\nplease"}, ("working", "Fix it", "")),
        ("PermissionRequest", BASH, ("approval", None, "Bash: rm -r build")),
        (
            "PermissionRequest",
            {"tool_name": "Bash", "tool_input": {"command": "ls", "dangerouslyDisableSandbox": True}},
            ("approval", None, 'Bash: {"command": "ls", "dangerouslyDisableSandbox": true}'),
        ),
        ("PermissionRequest", ASK, ("question", None, "Which one?")),
        ("PreToolUse", ASK, ("question", None, "Which one?")),
        ("PostToolUse", ASK, ("working", None, "")),
        (
            "Notification",
            {"notification_type": "elicitation_dialog", "message": "Log in"},
            ("question", None, "Log in"),
        ),
        ("Notification", {"notification_type": "auth_success"}, None),
        ("StopFailure", {"error": "rate_limit"}, ("failed", None, "rate_limit")),
        ("Stop", {"stop_hook_active": False}, ("idle", None, "")),
        ("Notification", {"notification_type": "idle_prompt"}, ("idle", None, "")),
        ("Interrupt", {}, ("idle", None, "")),
    ],
)
def test_each_event_gives_its_state(name, fields, expected):
    found = standing({"hook_event_name": name, **SESSION, **fields})
    assert (found and found[:3]) == expected


def fire(home, name, wait_s=60, cwd=None, **fields):
    """As an agent does: through a shell, with the event on standard input."""
    command = hooks.command(hooks.AGENTS["claude"], home, wait_s)
    pipe = subprocess.PIPE
    hook = subprocess.Popen(command, shell=True, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True, cwd=cwd)
    with hook.stdin:
        hook.stdin.write(json.dumps({"hook_event_name": name, **SESSION, **fields}))
    return hook


def outcome(hook):
    with hook:
        printed = hook.stdout.read()
    assert hook.returncode == 0
    return printed and json.loads(printed)["hookSpecificOutput"]["decision"]["behavior"]


def test_a_hook_is_silent_when_uberbot_is_down_or_the_event_is_strange(tmp_path):
    (tmp_path / "json.py").write_text("print('the project was imported')")
    assert outcome(fire(tmp_path, "PermissionRequest", cwd=tmp_path, **BASH)) == ""
    assert outcome(fire(tmp_path, "UserPromptSubmit", prompt=None)) == ""


def test_an_approval_is_answered_from_another_machine_and_never_by_default(fleet):
    desk, laptop = fleet.joined("desk", "laptop")
    home = laptop.folder.path

    def asked():
        hook = fire(home, "PermissionRequest", **BASH)
        return hook, until(lambda: next((row for row in desk.status().need if row.ask not in (None, *codes)), None))

    codes = []
    assert outcome(fire(home, "UserPromptSubmit", prompt="Ship it \ud83d")) == ""
    assert until(lambda: desk.status().run)[0].title == "Ship it ?"
    for verdict in "allow", "deny":
        hook, row = asked()
        codes.append(row.ask)
        assert (row.id, row.project, row.detail) == ("laptop~claude-eeeeffff0000", "/src/shop", "Bash: rm -r build")
        assert outcome(fire(home, "PostToolUse", agent_id="a subagent", **BASH)) == ""
        desk.answer_thread(row.ask, verdict)
        assert outcome(hook) == verdict

    hook, row = asked()
    assert desk.run("thread", "allow", codes[0]).returncode == 1
    assert outcome(fire(home, "PostToolUse", **BASH)) == ""  # The person has answered at the terminal.
    assert outcome(hook) == ""

    assert outcome(fire(home, "PermissionRequest", wait_s=0.05, **BASH)) == ""
    assert [(row.state, row.ask) for row in laptop.status().need] == [("approval", None)]
    assert outcome(fire(home, "PermissionRequest", tool_name="Bash", tool_input={"command": "x" * 5000})) == ""

    os.kill(laptop.process.pid, signal.SIGSTOP)
    assert outcome(fire(home, "PermissionRequest", **BASH)) == ""
