"""Who belongs, in the simulator: revoking, leaving, rival uberbots and copied homes."""

import pytest

from uberbot.sim import Scenario, World, run
from uberbot.sim.checks import judge

CHAIN = [("desk", "server"), ("server", "laptop")]
TICK = {"name": "tick", "every": "1m"}


def events(world, kind):
    return [event for event in world.history if event["event"] == kind]


def memory(world, machine):
    return world.shown(machine)["memory"]


def test_a_revocation_shuts_out_both_ways_through_a_relay_until_a_new_invite(make):
    world = make(links=CHAIN)
    world.unlink("desk", "laptop")
    world.advance("1s")
    world.remember("desk", "inside", "1")
    world.remember("laptop", "outside", "2")
    world.restart("server")
    world.advance("1h")
    assert (memory(world, "server"), memory(world, "laptop")) == ({"inside": "1"}, {"outside": "2"})
    world.link("laptop", "server")
    world.advance("5m")
    assert memory(world, "desk") == memory(world, "laptop") == {"inside": "1", "outside": "2"}
    assert len(world.holders()) == 1


def test_an_invite_from_a_member_that_has_not_heard_does_not_undo_a_revocation(make):
    world = make()
    world.partition([["desk"], ["laptop", "server"]])
    world.unlink("desk", "laptop")
    world.advance("1m")
    world.link("laptop", "server")
    world.heal()
    world.advance("5m")
    assert world.shown("server")["reachable"] == ["desk", "server"]


def test_a_revoked_holder_is_replaced_without_waiting_out_the_grace(make):
    world = make()
    world.advance("1s")
    world.unlink("laptop", "desk")
    world.advance("5s")
    assert world.shown("server")["holder"] == world.shown("laptop")["holder"] != "desk"


def test_access_fails_when_a_revoked_machine_stays_linked():
    scenario = Scenario(machines=["desk", "laptop", "server"], duration="5m").at("1m").unlink("desk", "laptop")
    verdicts = {check.name: check for check in run(scenario, plant="revoked-stays-linked").checks}
    assert not verdicts["access"].ok
    assert "laptop is revoked" in verdicts["access"].detail
    assert run(scenario).ok


@pytest.mark.parametrize(
    ("forged", "complaint"),
    [
        ({"event": "copy", "machine": "desk"}, "it has none"),
        ({"event": "link", "machine": "desk", "peer": "laptop", "up": True}, "opened a link"),
        ({"event": "store", "machine": "laptop"}, "passed from desk to laptop"),
    ],
)
def test_access_fails_on_a_history_with_a_breach(forged, complaint):
    world = World(Scenario(machines=["desk", "laptop"]))
    world.unlink("desk", "laptop")
    world.remember("desk", "secret", "x")
    result = world.result()
    history = [*result.history, events(world, "store")[-1] | forged]
    assert complaint in next(check for check in judge(result.scenario, history) if check.name == "access").detail


@pytest.mark.parametrize("depart", ["leave", "demote"])
def test_a_departing_holder_passes_on_its_lease_and_pins_and_may_join_again(make, depart):
    world = make(routines=[TICK | {"pin": "desk", "takes": "30s"}])
    world.advance("70s")
    getattr(world, depart)("desk")
    world.advance("2m")
    assert world.holders() == {"laptop": 2}
    world.join("desk")
    world.advance("30s")
    runs = [(run["machine"], run["state"]) for run in world.shown("desk")["runs"]["tick"]]
    assert runs == [("desk", "interrupted"), ("laptop", "ran"), ("laptop", "ran")]


def test_a_pin_does_not_wait_for_a_machine_that_has_left(make):
    world = make(routines=[TICK])
    world.leave("server")
    world.advance("1s")
    world.crash("server")
    world.pin("desk", "tick", "laptop")
    world.advance("5s")
    assert world.shown("desk")["routines"]["tick"]["pin"] == "laptop"


def test_two_promoted_bots_keep_their_own_leases_and_merge_nothing(make):
    world = make(no_replica=["laptop"])
    world.partition([["desk", "server"], ["laptop"]])
    world.promote("laptop")
    world.remember("desk", "tea", "oolong")
    world.heal()
    world.advance("1h")
    world.join("laptop")
    assert "already has an uberbot" in events(world, "refused")[-1]["why"]
    assert world.holders() == {"desk": 1}
    world.demote("laptop")
    world.join("laptop")
    world.advance("1m")
    assert (world.shown("laptop")["profile"], memory(world, "laptop")) == ({"name": "uberbot"}, {"tea": "oolong"})


@pytest.mark.parametrize("machine", ["desk", "laptop"])
def test_a_copied_home_is_refused_and_the_original_carries_on(make, machine):
    world = make()
    world.advance("1m")
    world.copy(machine)
    world.advance("5s")
    assert [event["machine"] for event in events(world, "copy")] == [machine]
    assert (world.cluster.nodes[machine].copy, events(world, "down")) == (None, [])
    world.remember(machine, "still", "here")
    world.advance("10m")
    assert memory(world, "server") == {"still": "here"}
    assert world.holders() == {"desk": 1}
