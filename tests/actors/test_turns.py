"""The turn loop, the tools and the prompt, with a model that the test plays."""

import json
from dataclasses import replace

import pytest

from uberbot.actors.messages import Complete, Completed, Notify
from uberbot.actors.verbs.conversation import ReadFeed, Transcript
from uberbot.actors.verbs.routines import runs
from uberbot.core import limits
from uberbot.core.completions import Failure, Reply, ToolCall
from uberbot.sim import Scenario, World
from uberbot.sim.script import Script
from uberbot.sim.view import replica_of


class Desk:
    def __init__(self):
        self.world, self.replies, self.prompts, self.notifications = World(Scenario(["desk"])), [], [], []

    @property
    def replica(self):
        return replica_of(self.world.cluster.nodes["desk"])

    def start(self, job):
        if isinstance(job, Complete):
            self.prompts.append(job.order.prompt)
            reply = self.replies.pop(0) if self.replies else Reply("OK")
            self.replica.cell.host.report(Completed(job.bot, job.number, reply))
        elif isinstance(job, Notify):
            self.notifications.append((job.title, job.text))

    def say(self, text, *replies, wait="5m"):
        self.replies += replies
        self.world.say("desk", text)
        self.world.advance(wait)
        return self.entries()[-1]

    def use(self, tool, /, **arguments):
        self.say("do it", Reply(calls=(ToolCall("c", tool, json.dumps(arguments)),)), wait=0.1)
        return self.prompts[-1].messages[-1].text

    def entries(self):
        return [(row.role, row.text) for row in Transcript(1000).apply(self.replica)]


@pytest.fixture
def desk(monkeypatch):
    desk = Desk()
    monkeypatch.setattr(Script, "start", lambda _, job: desk.start(job))
    return desk


def failing(kind, after_s=0.0):
    return Reply(failure=Failure(kind, "it broke", after_s))


@pytest.mark.parametrize(
    ("replies", "calls", "ending"),
    [
        ([failing("passing"), Reply(" \n")], 3, ("assistant", "OK")),
        ([Reply("")] * 3, 3, ("failed", "No answer: the model's answer was empty (tried 3 times).")),
        ([failing("lasting")], 1, ("failed", "No answer: it broke.")),
        ([failing("passing", 3600)], 1, ("failed", "No answer: it broke.")),
        ([failing("overflow")] * 6, 6, ("failed", "No answer: it broke.")),
    ],
)
def test_a_failure_ends_in_a_retry_or_a_plain_message(desk, replies, calls, ending):
    desk.say("hi", *replies)
    assert (desk.entries(), len(desk.prompts)) == ([("user", "hi"), ending], calls)


def test_a_rate_limit_is_waited_out_and_shown(desk):
    desk.say("hi", failing("passing", 30), wait=29)
    assert [pending.why for pending in ReadFeed().apply(desk.replica).pending] == ["it broke; trying again"]
    desk.world.advance(2)
    assert desk.entries()[-1] == ("assistant", "OK")


def test_steps_are_bounded(desk):
    ending = desk.say("loop", *[Reply(calls=(ToolCall("c", "recall", ""),))] * 99)
    assert (ending[0], len(desk.prompts)) == ("failed", limits.TURN_STEPS_MAX + 1)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("remember", "{oops", "not a JSON object"),
        ("remember", "[1]", "not a JSON object"),
        ("rember", "{}", "did you mean 'remember'"),
        ("remember", '{"key": 1, "text": "x"}', "must be str"),
        ("remember", '{"key": "k", "text": "x", "bot": "other"}', "unknown argument"),
        ("remember", '{"key": "\\ud800", "text": "x"}', "not valid Unicode"),
        ("room_read", '{"room": "\\ud800"}', "unknown room"),
    ],
)
def test_a_malformed_call_goes_back_to_the_model(desk, name, arguments, words):
    assert desk.say("hi", Reply("Well.", (ToolCall("c", name, arguments),))) == ("assistant", "Well.\n\nOK")
    assert words in desk.prompts[-1].messages[-1].text
    assert desk.entries()[1][1].endswith("(refused)")


def test_every_tool_does_its_work(desk):
    assert desk.use("remember", key="tea", text="oolong") == "Done."
    assert json.loads(desk.use("recall", query="oolong"))[0]["key"] == "tea"
    desk.use("forget", key="tea")
    assert desk.use("recall") == "[]"
    assert "oolong" not in str(desk.entries())
    desk.use("profile_set", persona="Speak like a pirate.", page="<p>Ahoy")
    assert (desk.use("profile_read", field="page"), "pirate" in desk.prompts[-1].system) == ("<p>Ahoy", True)
    desk.use("routine_add", name="tea", at="in 1h", remind="Drink")
    assert json.loads(desk.use("routine_pin", name="tea", to="here"))["name"] == "tea"
    assert [row["pin"] for row in json.loads(desk.use("routine_list"))] == ["desk"]
    desk.use("routine_remove", name="tea")
    assert desk.use("routine_list") == "[]"
    desk.use("room_post", room="hall", text="hi")
    assert [(post["author"], post["text"]) for post in json.loads(desk.use("room_read", room="hall"))] == [
        ("uberbot", "hi")
    ]
    assert all(tool.name in desk.prompts[-1].system for tool in desk.prompts[-1].tools)


def size(prompt):
    return len(prompt.system) + sum(len(message.text) for message in prompt.messages)


def test_a_prompt_has_all_memory_while_it_fits_and_then_what_is_relevant(desk):
    desk.world.remember("desk", "zebra", "the stripes are kept in the attic")
    desk.say("hello")
    assert "stripes" in desk.prompts[-1].system
    for number in range(200):
        desk.world.remember("desk", f"note {number}", "the filler " * 10)
    desk.say("where are the stripes?")
    assert "with recall:\n- zebra" in desk.prompts[-1].system
    desk.say("hello")
    assert "zebra" not in desk.prompts[-1].system


def test_a_prompt_keeps_its_budget_and_the_last_twenty_entries(desk):
    for number in range(15):
        desk.say(f"q{number}. " + "x" * 50_000, Reply(f"a{number}. " + "y" * 50_000), wait=0)
    desk.say("and?", failing("overflow"))
    first, second = desk.prompts[-2:]
    assert size(second) < limits.PROMPT_CHARS_MAX / 2 < size(first) < limits.PROMPT_CHARS_MAX
    for prompt in first, second:
        openings = [message.text.partition(".")[0] for message in prompt.messages]
        assert openings == [*(f"{who}{number}" for number in range(5, 15) for who in "qa"), "and?"]


def test_a_late_run_says_how_late_and_one_too_late_is_skipped(desk):
    desk.use("routine_add", name="news", at="in 1h", prompt="Any news?")
    desk.use("routine_add", name="lunch", at="in 1h", remind="Eat", too_late="30m")
    desk.world.crash("desk")
    desk.world.advance("3h")
    desk.world.restart("desk")
    desk.world.advance("1m")
    assert desk.prompts[-1].messages[-1].text.startswith("Routine (news, 2h late)")
    assert desk.notifications == [("Routine (news, 2h late)", "OK")]
    assert [role for role, _ in desk.entries()[-3:]] == ["note", "routine", "assistant"]
    assert "over 30m late" in desk.entries()[-3][1]
    assert [run.state for run in runs(desk.replica, desk.replica.timetable.find("lunch"))] == ["missed"]


def test_an_actor_that_fails_mid_turn_shows_it_and_goes_on(desk, monkeypatch):
    monkeypatch.setattr("uberbot.sim.witness.Witness.failed", lambda *_: None)
    desk.use("routine_add", name="news", at="in 1h", prompt="Any news?")
    broken = replace(Reply(), calls=[None])
    assert desk.say("hi", broken)[0] == "interrupted"
    desk.replies.append(broken)
    desk.world.advance("1h")
    assert "news" in desk.entries()[-1][1]
    assert [run.state for run in runs(desk.replica, desk.replica.timetable.find("news"))] == ["interrupted"]
    assert desk.say("again") == ("assistant", "OK")
