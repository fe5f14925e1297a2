"""The conversation on real machines."""

import json
import os
import pty
import select
import signal
import subprocess
import sys

import pytest
import trio

import uberbot
from tests.machines import PATIENCE_S, UBERBOT, until
from tests.mock_model import MockModel, Status, Stream


@pytest.fixture
def server():
    with MockModel() as server:
        yield server


def story(machine):
    return [(entry.role, entry.machine) for entry in machine.transcript()]


def test_a_conversation_goes_on_through_a_takeover(fleet, server):
    desk, laptop = fleet.joined("desk", "laptop")
    with pytest.raises(uberbot.Refused, match="uberbot model set"):
        laptop.say("anyone?")
    laptop.env["MY_KEY"] = "sk-very-secret"
    laptop.json("model", "set", "openai", "--url", server.url, "--model", "m", "--key-env", "MY_KEY")
    until(lambda: desk.model().others)
    server.plans += [Status(500), Stream(call=("remember", '{"key": "tea", "text": "oolong"}')), Stream(("No", "ted"))]
    assert laptop.json("say", "I like oolong").items() >= {"reply": "Noted", "machine": "desk"}.items()
    assert laptop.get("tea") == "oolong"

    server.plans += [Stream(call=("room_post", '{"room": "hall", "text": "hi"}')), Stream(("Half",), then="hang")]
    said = laptop.call("say", text="post it")
    until(lambda: [each.draft for each in laptop.follow().pending] == ["Half"] and laptop.rooms())
    desk.end(signal.SIGKILL)
    ending = laptop.await_ending(said)
    assert (ending.role, ending.text.endswith("Half")) == ("interrupted", True)
    assert laptop.say("still there?").machine == "laptop"
    prompt = json.dumps(server.requests[-1]["body"]["messages"])
    for words in "uberbot", "machine laptop", "Handoff", "tea: oolong", "Europe/Berlin", "I like", "room_post hall":
        assert words in prompt
    assert [(room.posts, room.unread, room.members) for room in laptop.rooms()] == [(1, 1, ["Ada"])]

    desk.start()
    until(lambda: desk.transcript() == laptop.json("chat"))
    assert desk.json("room", "open", "hall")[0]["text"] == "hi"
    until(lambda: not laptop.rooms()[0].unread)
    assert "sk-very-secret" in str(server.requests[-1]["headers"])
    assert laptop.folder.model.stat().st_mode & 0o077 == 0
    laptop.leave()
    kept = [path for path in fleet.root.rglob("*") if path.is_file() and b"sk-very-secret" in path.read_bytes()]
    assert kept == [laptop.folder.model]


def test_a_message_waits_for_a_silent_holder_and_says_why(fleet):
    desk, laptop = fleet.joined("desk", "laptop", grace="4s")
    laptop.set_command("tail", "-n1")
    desk.process.send_signal(signal.SIGSTOP)
    done = laptop.run("say", "hello\x1b[2J")
    assert (done.returncode, done.stdout) == (0, "User: hello\\x1b[2J\n")
    assert "desk, the holder" in done.stderr
    assert story(laptop) == [("user", "laptop"), ("assistant", "laptop")]


def test_chat_streams_cancels_and_recalls_history(fleet, server):
    (desk,) = fleet.up("desk")
    desk.new_bot("Ada")
    desk.set_model("openai", url=server.url, model="m")
    server.plans.append(Stream(("Thinking",), then="hang"))
    ours, theirs = pty.openpty()
    env = desk.env | {"TERM": "xterm"}
    chat = subprocess.Popen([UBERBOT, "chat"], env=env, stdin=theirs, stdout=theirs, stderr=theirs)

    def expect(text):
        seen = b""
        while text not in seen:
            assert select.select([ours], [], [], PATIENCE_S)[0], seen
            seen += os.read(ours, 1)

    try:
        expect(b"> ")
        os.write(ours, b"one\n")
        expect(b"Thinking")
        chat.send_signal(signal.SIGINT)
        expect(b"Cancelled.")
        assert server.hung_up.wait(PATIENCE_S)
        expect(b"> ")
        os.write(ours, b"\x1b[A more\n")
        expect(b"Hello there.")
        expect(b"> ")
        os.write(ours, b"\x04")
        assert chat.wait(PATIENCE_S) == 0
    finally:
        chat.kill()
        os.close(ours)
        os.close(theirs)
    assert [(entry.role, entry.text[:8]) for entry in desk.transcript()] == [
        ("user", "one"),
        ("cancelled", "You canc"),
        ("user", "one more"),
        ("assistant", "Hello th"),
    ]


def test_results_and_reminders_are_delivered_once_or_shown_as_undelivered(fleet, server):
    (desk,) = fleet.up("desk")
    desk.new_bot("Ada")
    desk.set_command("echo", "All quiet.")
    assert desk.json("notify", "set", server.url.replace("http", "json") + "/secret-path") == ["json"]
    desk.add_routine("news", at="in 1s", prompt="Any news?")
    until(lambda: server.requests)
    server.plans.append(Status(500))
    desk.add_routine("tea", at="in 1s", remind="Drink")
    until(lambda: [run.state for run in desk.runs("tea")] == ["failed"])
    assert [(each["body"]["title"], each["body"]["message"]) for each in server.requests] == [
        ("Routine (news)", "All quiet."),
        ("Reminder (tea)", "Drink"),
    ]
    assert [entry.text for entry in desk.transcript()] == [
        "Routine (news): Any news?",
        "All quiet.",
        "Reminder (tea): Drink",
        "Reminder (tea) could not be delivered: sending to json failed.",
    ]
    assert [run.state for run in desk.runs("news")] == ["ran"]
    assert "secret-path" not in desk.log.read_text()

    for words, ask in {
        "is empty": lambda: desk.say(" "),
        "must look like": lambda: desk.set_model("openai", url="localhost:1", model="m"),
        "is not set": lambda: desk.set_model("openai", url=server.url, model="m", key_env="NO_SUCH_KEY"),
        "no program": lambda: desk.set_command("no such program"),
        "not an address": lambda: desk.set_targets("nonsense"),
        "not a cursor": lambda: desk.follow("x"),
        "has a slash": lambda: desk.post("a/b", "hi"),
    }.items():
        with pytest.raises(uberbot.BadInput, match=words):
            ask()
    desk.end()
    assert (desk.start().say("and now?").reply, desk.call("targets")) == ("All quiet.", ["json"])


def test_the_official_mcp_client_shares_the_memory(fleet):
    from mcp import Client, StdioServerParameters

    desk, laptop = fleet.joined("desk", "laptop")

    async def session():
        async with Client(StdioServerParameters(command=UBERBOT, args=["mcp"], env=laptop.env)) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} >= {"remember", "recall", "forget"}
            assert not (await client.call_tool("remember", {"key": "tea", "text": "oolong"})).is_error
            found = await client.call_tool("recall", {"query": "oolong"})
            assert [memory["key"] for memory in json.loads(found.content[0].text)] == ["tea"]
            refused = await client.call_tool("remember", {"key": "tea"})
            assert (refused.is_error, refused.content[0].text) == (True, "remember needs key and text")
            laptop.end()
            assert "not up" in (await client.call_tool("recall", {})).content[0].text

    trio.run(session)
    assert desk.get("tea") == "oolong"


def test_a_machine_imports_no_sdk_until_it_needs_one():
    probe = "import sys, uberbot.app.runtime; print({'openai', 'anthropic', 'mcp', 'apprise'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"
