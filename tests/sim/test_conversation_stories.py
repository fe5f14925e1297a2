"""The conversation and the rooms through faults. `make` checks every promise at the end of each."""

import pytest

from uberbot.actors.verbs.conversation import ReadFeed, Transcript
from uberbot.actors.verbs.rooms import rooms_of
from uberbot.sim import Scenario, run
from uberbot.sim.checks import judge
from uberbot.sim.view import replica_of

APART = [["desk"], ["laptop", "server"]]
CHAIN = [("desk", "server"), ("server", "laptop")]


def replica(world, machine):
    return replica_of(world.cluster.nodes[machine])


def story(world, machine="laptop"):
    return [(row.role, row.machine) for row in Transcript().apply(replica(world, machine))]


def pending(world, machine="laptop"):
    return ReadFeed().apply(replica(world, machine)).pending


def prompted(world):
    return [event["machine"] for event in world.result().history if event["event"] == "prompt"]


def test_an_answer_streams_through_a_relay(make):
    world = make(links=CHAIN, wire=True)
    world.say("laptop", "ponder 10")
    world.advance(6)
    assert [(each.machine, each.draft, each.why) for each in pending(world)] == [("desk", "You said:", None)]
    world.advance("10m")
    assert (story(world), pending(world)) == ([("user", "laptop"), ("assistant", "desk")], [])


def test_a_message_waits_for_the_takeover_and_says_why(make):
    world = make()
    world.crash("desk")
    world.say("server", "hello")
    world.advance("5m")
    assert "desk, the holder, is not answering" in pending(world)[0].why
    world.advance("15m")
    assert story(world) == [("user", "server"), ("assistant", "laptop")]


@pytest.mark.parametrize("fault", ["kill", "crash", "stop", "sleep"])
def test_an_interrupted_turn_is_shown_and_its_tool_call_is_not_repeated(make, fault):
    world = make()
    world.say("laptop", "post hall hello")
    world.advance(1.5)
    getattr(world, fault)("desk")
    world.advance("20m")
    assert [role for role, _ in story(world)] == ["user", "tool", "interrupted"]
    assert world.shown("laptop")["rooms"] == {"hall": {"posts": 1, "unread": 1}}


def test_both_sides_of_a_partition_appear_in_one_order(make):
    world = make(routines=[{"name": "tea", "every": "30m", "remind": "Drink"}])
    world.partition(APART)
    for machine in "desk", "laptop", "desk":
        world.advance("12m")
        world.say(machine, "hello")
    world.advance("1m")
    world.heal()
    world.advance("10m")
    assert story(world, "desk") == story(world, "laptop") == story(world, "server")
    assert [machine for role, machine in story(world) if role == "assistant"] == ["desk", "laptop", "desk"]
    assert world.shown("desk")["notes"] == ["A duplicate run: tea ran for 2027-01-01T00:30:00Z on desk and laptop."]


def test_a_turn_is_cancelled_from_another_machine_and_the_next_begins(make):
    world = make()
    world.say("laptop", "ponder 60")
    world.advance(5)
    world.cancel("server")
    world.say("server", "hello")
    world.advance(5)
    assert story(world) == [("user", "laptop"), ("cancelled", "server"), ("user", "server"), ("assistant", "desk")]
    world.advance("10m")
    assert len(story(world)) == 4


def test_a_model_is_borrowed_through_a_relay_once_however_often_it_is_asked_for(make):
    world = make(links=CHAIN, wire=True)
    for machine in "desk", "server":
        world.model(machine, False)
    world.advance(1)
    world.say("server", "ponder 100")
    world.advance("20m")
    assert (story(world)[-1], prompted(world)) == (("assistant", "desk"), ["laptop"])
    assert not replica(world, "laptop").models.loans


@pytest.mark.parametrize("fault", ["crash", "kill"])
def test_another_model_is_borrowed_when_the_lender_goes(make, fault):
    world = make()
    world.model("desk", False)
    world.say("desk", "ponder 10")
    world.advance(5)
    getattr(world, fault)("laptop")
    world.advance("20m")
    assert (story(world, "desk")[-1], prompted(world)) == (("assistant", "desk"), ["laptop", "server"])


def test_a_routine_that_was_cut_off_says_so(make):
    world = make(routines=[{"name": "r", "every": "1h", "takes": "5m", "pin": "desk"}])
    world.advance("61m")
    world.restart("desk")
    world.advance("10m")
    assert story(world) == [("routine", "desk"), ("interrupted", "desk")]


def test_a_demoted_bot_keeps_the_conversation_and_does_not_answer_for_the_uberbot(make):
    world = make()
    world.say("laptop", "ponder 10")
    world.advance(1)
    world.demote("laptop")
    world.advance("10m")
    host = world.cluster.nodes["laptop"].process.host
    kept = host.cells[f"replica {host.machine.roster.ordinary[0]}"].actor
    assert [row.role for row in Transcript().apply(kept)] == ["user", "interrupted"]
    assert story(world, "desk") == [("user", "laptop"), ("assistant", "desk")]


def test_a_post_that_a_partition_held_up_is_unread_and_replicas_are_one_member(make):
    world = make()
    world.partition(APART)
    world.say("desk", "post hall early")
    world.advance("15m")
    world.say("laptop", "post hall late")
    world.advance("1m")
    world.open("server", "hall")
    world.post("server", "hall", "mine")
    world.heal()
    world.advance("10m")
    (room,) = rooms_of(replica(world, "desk")).rows()
    assert (room.posts, room.unread, room.members) == (3, 1, ["uberbot", "you"])


@pytest.fixture(scope="module")
def talked():
    scenario = Scenario(["desk", "laptop"], "1h", routines=[{"name": "r", "every": "25m"}]).at("5m").say("laptop", "hi")
    return run(scenario.at("6m").partition([["desk"], ["laptop"]]).at("30m").heal())


LIES = {
    "did not hold": ("turn", lambda event: [event | {"machine": "laptop"}]),
    "knew of an earlier turn": ("turn", lambda event: [event, event]),
    "though connected": ("turn", lambda e: [e, e | {"event": "hold", "machine": "laptop", "term": 1}, e | LAPTOP]),
    "no turn on any disk": ("turn", lambda event: []),
    "which no model did": ("prompt", lambda event: []),
    "had no turn running": ("entry", lambda event: [event, event]),
    "no answer and no interruption": ("final", lambda event: [event | {"talk": event["talk"][:1]}]),
    "different rooms": ("final", lambda event: [event | {"rooms": {event["machine"]: {}}}]),
    "2 lines for the duplicate": ("final", lambda event: [event | {"notes": event["notes"] * 2}]),
}
LAPTOP = {"machine": "laptop"}


@pytest.mark.parametrize("words", LIES)
def test_the_check_sees_through_an_altered_history(talked, words):
    kind, alter = LIES[words]
    history = [altered for event in talked.history for altered in (alter(event) if event["event"] == kind else [event])]
    verdict = next(verdict for verdict in judge(talked.scenario, history) if verdict.name == "conversation")
    assert (talked.ok, verdict.ok) == (True, False)
    assert words in verdict.detail


@pytest.mark.parametrize(("nap", "ending"), [("59s", "assistant"), ("61s", "interrupted")])
def test_a_turn_outlasts_only_a_sleep_too_short_to_notice(make, nap, ending):
    world = make()
    world.say("desk", "ponder 5")
    world.advance("1s")
    world.sleep("desk")
    world.advance(nap)
    world.wake("desk")
    world.advance("5m")
    assert (world.shown("laptop")["talk"][-1]["role"], world.holders()) == (ending, {"desk": 1})
