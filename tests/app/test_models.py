"""Each back end against a server or a program that misbehaves."""

import json
import os
import sys

import pytest
import trio

from tests.machines import Port
from tests.mock_model import MockModel, Status, Stream
from uberbot.actors import tools
from uberbot.app.models.calling import Caller
from uberbot.app.settings import Model
from uberbot.core.completions import Message, Prompt, Reply, ToolCall
from uberbot.core.limits import ANSWER_CHARS_MAX

KEY = "sk-very-secret"
HI = Prompt("Be brief.", (Message("user", "hi"),), tools.specs())


@pytest.fixture(params=["openai", "anthropic"])
def backend(request):
    return request.param


@pytest.fixture
def server():
    with MockModel() as server:
        yield server


def call(model, prompt=HI):
    drafts = []
    return trio.run(Caller(model).call, prompt, drafts.append), drafts


def served(backend, url, timeout_s=60):
    return Model(backend, timeout_s, "m", url, "KEY", KEY)


def test_text_streams_and_a_tool_call_is_put_together(backend, server):
    server.plans.append(Stream(("One", " two \ud83d"), ("recall", '{"query": "tea"}')))
    reply, drafts = call(served(backend, server.url))
    assert reply == Reply("One two ?", (ToolCall("c1", "recall", '{"query": "tea"}'),))
    assert drafts == ["One", "One two ?"]
    (request,) = server.requests
    assert KEY in str(request["headers"])
    assert len(request["body"]["tools"]) == len(HI.tools)
    assert "Be brief." in json.dumps(request["body"])


def test_a_malformed_call_goes_back_as_json_with_its_results_together(backend, server):
    calls = (ToolCall("a", "recall", "{oops"), ToolCall("b", "recall", '{"query": "x"}'))
    steps = (Message("assistant", "", calls), Message("tool", "bad", call_id="a"), Message("tool", "[]", call_id="b"))
    call(served(backend, server.url), Prompt("", HI.messages + steps))
    sent = server.requests[0]["body"]["messages"]
    if backend == "openai":
        assert [each["function"]["arguments"] for each in sent[2]["tool_calls"]] == ["{}", '{"query": "x"}']
        assert [message["tool_call_id"] for message in sent[3:]] == ["a", "b"]
    else:
        assert [block["input"] for block in sent[1]["content"]] == [{}, {"query": "x"}]
        assert [block["tool_use_id"] for block in sent[2]["content"]] == ["a", "b"]


FAILURES = [
    (Status(401, f"Incorrect API key: {KEY}"), "lasting", "refused the API key"),
    (Status(404, f"no model m for {KEY}"), "lasting", "no model m for [key]"),
    (Status(429, "Too many tokens a minute", {"retry-after": "7"}), "passing", "rate limit"),
    (Status(529, "Overloaded"), "passing", "Overloaded"),
    (Status(400, "This model's maximum context length is 8192 tokens."), "overflow", "does not fit"),
    (Status(400, "prompt is too long: 9 tokens > 8 maximum"), "overflow", "does not fit"),
    (Status(400, "request (9022 tokens) exceeds the available context size (8192 tokens)"), "overflow", "does not fit"),
    (Stream(("Half",), then="cut"), "passing", "cut off"),
    (Stream(("Half",), then="hang"), "passing", "silent"),
    (Stream(("Half",), then="error"), "passing", "Overloaded"),
    (Stream(("Half",), then="garble"), "passing", "not an answer"),
    (Stream(("x" * ANSWER_CHARS_MAX, "x")), "lasting", "was stopped"),
]


@pytest.mark.parametrize(("plan", "kind", "words"), FAILURES, ids=[words for *_, words in FAILURES])
def test_a_failure_is_told_apart_and_never_quotes_the_key(backend, server, plan, kind, words):
    server.plans.append(plan)
    failure = call(served(backend, server.url, 0.2 if words == "silent" else 60))[0].failure
    assert (failure.kind, failure.retry_after_s) == (kind, 7 if words == "rate limit" else 0)
    assert words in failure.why
    assert KEY not in failure.why
    assert len(server.requests) <= 1


def test_a_server_that_is_down_may_come_back(backend):
    port = Port()
    assert call(served(backend, f"http://{port.address}"))[0].failure.kind == "passing"
    port.close()


def test_a_vendors_key_is_not_sent_to_a_server_that_was_given_none(backend, server, monkeypatch):
    for variable in "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN":
        monkeypatch.setenv(variable, KEY)
    assert call(Model(backend, 60, "m", server.url))[0].text == "Hello there."
    assert KEY not in str(server.requests)


def shell(script, tmp_path, timeout_s=60):
    return Model("command", timeout_s, "sh", argv=("sh", "-c", script), folder=str(tmp_path))


def test_a_command_reads_the_prompt_and_may_call_a_tool(tmp_path):
    echoed = call(shell("cat", tmp_path))[0]
    assert (echoed.text[:9], echoed.text[-9:], echoed.calls) == ("Be brief.", "User: hi\n", ())
    reply, drafts = call(shell("""printf TOOL_; echo 'CALL recall {"query": "x"}'""", tmp_path))
    assert (reply.calls, drafts) == ((ToolCall("call_0", "recall", '{"query": "x"}'),), [])
    assert call(shell(r"printf 'TO\377'", tmp_path), Prompt("x" * 1_000_000, HI.messages))[0].text == "TO\ufffd"


@pytest.mark.parametrize(
    ("script", "words"),
    [("echo half; echo 'not logged in' >&2; exit 3", "status 3: not logged in"), ("yes", "was stopped")],
)
def test_a_command_that_fails_says_why(tmp_path, script, words):
    failure = call(shell(script, tmp_path))[0].failure
    assert (failure.kind, words in failure.why) == ("lasting", True)


def test_a_command_that_hangs_or_is_missing_fails(tmp_path):
    assert "silent" in call(shell("sleep 600", tmp_path, 0.1))[0].failure.why
    assert "could not start" in call(Model("command", 60, argv=(f"{sys.executable}-no",), folder="/"))[0].failure.why


async def test_a_cancelled_command_takes_its_children_with_it(tmp_path):
    os.mkfifo(tmp_path / "alive")
    alive = trio.lowlevel.FdStream(os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK))
    with trio.CancelScope() as scope:
        await Caller(shell("exec 3>alive; sleep 600 & echo begun; wait", tmp_path)).call(HI, lambda _: scope.cancel())
    assert scope.cancelled_caught
    with trio.fail_after(60):
        async with alive:
            assert await alive.receive_some() == b""  # Only once the child has let go of its end.
