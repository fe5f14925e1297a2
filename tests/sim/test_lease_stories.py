import pytest

THREE = ["desk", "laptop", "server"]


def holds(world):
    return [(event["machine"], event["term"]) for event in world.history if event["event"] == "hold"]


def test_the_first_machine_holds_from_the_first_instant_on_any_topology(make):
    world = make(links=[("desk", "laptop")])
    assert [event["t"] for event in world.history if event["event"] == "hold"] == [0]
    assert world.holders() == {"desk": 1}


def test_a_holder_heard_through_a_bare_relay_keeps_its_term(make):
    world = make(["a", "relay", "b"], links=[("a", "relay"), ("relay", "b")], no_replica=["relay"])
    world.advance("3h")
    assert holds(world) == [("a", 1)]


def test_a_silent_holder_is_replaced_after_the_grace_and_not_before(make):
    world = make()
    world.advance("1s")
    world.crash("desk")
    world.advance("9m58s")
    assert world.holders() == {}
    world.advance("2s")
    assert world.holders() == {"laptop": 2}


def test_the_next_rank_takes_over_when_the_first_is_away_too(make):
    world = make()
    world.crash("desk")
    world.crash("laptop")
    world.advance("10m31s")
    assert world.holders() == {"server": 2}


def test_a_killed_holder_is_replaced_at_once(make):
    world = make()
    world.kill("desk")
    world.advance("0.5s")
    assert world.holders() == {"laptop": 2}


def test_a_link_that_redials_after_a_reset_is_no_evidence_of_death(make):
    world = make()
    world.degrade("desk", "laptop", resets=1)
    world.advance("1h")
    assert holds(world) == [("desk", 1)]
    assert sum(event["event"] == "link" for event in world.history) > 10


def test_a_clean_stop_hands_over_even_through_a_relay(make):
    world = make(["a", "relay", "b"], links=[("a", "relay"), ("relay", "b")], no_replica=["relay"])
    world.stop("a")
    world.advance("0.5s")
    assert world.holders() == {"b": 2}


def test_two_holders_of_one_term_become_one(make):
    world = make()
    world.partition([["desk"], ["laptop"], ["server"]])
    world.advance("15m")
    assert world.holders() == {"desk": 1, "laptop": 2, "server": 2}
    world.heal()
    world.advance("3m")
    assert world.holders() == {"server": 2}


@pytest.mark.parametrize(("leave", "back"), [("crash", "restart"), ("sleep", "wake")])
def test_a_returning_holder_never_acts_on_its_old_term(make, leave, back):
    world = make()
    getattr(world, leave)("desk")
    world.advance("1h")
    getattr(world, back)("desk")
    world.advance("1h")
    assert holds(world) == [("desk", 1), ("laptop", 2)]


def test_a_sleeper_counts_silence_from_its_wake(make):
    world = make(["desk", "laptop"])
    world.crash("desk")
    world.advance("9m")
    world.sleep("laptop")
    world.advance("1h")
    world.wake("laptop")
    world.advance("9m")
    assert world.holders() == {}


def test_making_a_machine_the_home_takes_the_next_term_unless_it_holds(make):
    world = make()
    world.home("desk")
    assert world.holders() == {"desk": 1}
    world.advance("1s")
    world.home("server")
    world.advance("1s")
    assert world.holders() == {"server": 2}


def test_a_chosen_home_gets_the_lease_back_after_half_a_grace(make):
    world = make()
    world.home("desk")
    world.advance("1s")
    world.crash("desk")
    world.advance("1h")
    world.restart("desk")
    world.advance("4m59s")
    assert world.holders() == {"laptop": 2}
    world.advance("5s")
    assert world.holders() == {"desk": 3}


def test_a_member_that_joins_late_has_everything_and_can_take_over(make):
    world = make(["desk", "laptop"], no_replica=["laptop"])
    world.remember("desk", "key", "text")
    world.advance("1m")
    world.join("laptop")
    assert world.shown("laptop")["memory"] == {"key": "text"}
    world.crash("desk")
    world.advance("11m")
    assert world.holders() == {"laptop": 2}


def test_heartbeats_write_nothing_to_any_disk(make):
    world = make()
    heads = [node.disk.head() for node in world.cluster.nodes.values()]
    world.advance("2h")
    assert [node.disk.head() for node in world.cluster.nodes.values()] == heads


def backlog(make):
    """The laptop has a few hundred slow pages to catch up on."""
    world = make(["desk", "laptop"], grace="20s", latency="200ms", page_keys=1)
    world.home("laptop")
    world.advance("5s")
    world.stop("laptop")
    world.advance("5s")
    for number in range(400):
        world.remember("desk", f"key{number}", "text")
    world.restart("laptop")
    return world


def test_a_chosen_home_gets_the_lease_back_only_when_it_has_caught_up(make):
    world = backlog(make)
    world.advance("1m")
    assert world.holders() == {"desk": 3}
    world.advance("1m")
    assert (world.holders(), len(world.shown("laptop")["memory"])) == ({"laptop": 4}, 400)


def test_a_hand_over_does_not_wait_behind_a_long_sync(make):
    world = backlog(make)
    world.advance("10s")
    world.stop("desk")
    world.advance("1s")
    assert world.holders() == {"laptop": 4}


def test_a_long_sync_keeps_two_pages_on_their_way(make):
    world = backlog(make)
    world.advance("10s")
    before = len(world.shown("laptop")["memory"])
    world.advance("20s")  # Fifty round trips.
    assert len(world.shown("laptop")["memory"]) - before == 100


def test_a_sync_that_stalls_with_two_pages_on_their_way_is_given_up_within_one_deadline(make):
    world = backlog(make)
    world.advance("10s")
    world.crash("laptop")
    world.advance("3.5s")
    assert [event["why"] for event in world.history if event["event"] == "link"][-1] == "it stopped answering"
