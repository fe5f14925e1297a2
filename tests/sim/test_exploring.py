"""Stepping, inspecting, forking and sweeping, and the frames of a run."""

from copy import deepcopy
from dataclasses import replace

import pytest

from uberbot.core.errors import BadInput, Refused
from uberbot.sim import Scenario, World, generate, run, sweep
from uberbot.sim.analysis.messages import Recording
from uberbot.sim.fingerprint import fingerprint
from uberbot.sim.snapshot import Lease

ENGINES = ["step", "trio"]
PAIR = Scenario(["a", "b"], "1h", latency="10ms")


@pytest.mark.parametrize("engine", ENGINES)
def test_run_until_stops_at_the_very_event_and_the_world_replays(tmp_path, engine):
    world = World(Scenario(["a", "b", "c"]), seed=3, engine=engine)
    world.advance(90)
    world.crash("a")
    waited_s = world.run_until(World.holders)
    hold = [event for event in world.history if event["event"] == "hold"][-1]
    assert 90 + waited_s == pytest.approx(hold["t"], abs=2e-6) == world.now_s
    world.kill(hold["machine"])
    world.advance("5m")
    world.save(tmp_path / "s.toml")
    assert run(tmp_path / "s.toml").history == world.result().history


def test_run_until_sees_the_scenarios_own_steps_and_gives_up_in_time():
    world = World(PAIR.at("7s").sleep("b"))
    assert world.run_until(lambda w: w.machine("b").state == "sleep") == 7
    with pytest.raises(Refused, match="still false after 10m"):
        world.run_until(lambda w: "b" in w.holders(), within="10m")
    assert world.now_s == 607


def test_a_moment_is_a_duration_or_an_instant():
    world = World(PAIR.at("2027-01-01T01:30:00+01:00").crash("b"))
    world.advance_to("2027-01-01T00:45:00Z")
    assert (world.now_s, world.scenario.steps[0].at) == (2700, 1800)
    with pytest.raises(BadInput, match="has passed"):
        world.advance_to("10m")
    with pytest.raises(BadInput, match="before the start"):
        PAIR.at("2026-01-01T00:00:00Z")


def test_a_snapshot_shows_frames_in_flight_and_stalled_and_a_dead_machines_disk():
    world, untouched = World(PAIR), World(PAIR)
    for each in (world, untouched):
        each.advance(5)
        each.remember("a", "k", "v")
    assert [box.in_flight for box in world.machine("b").mailboxes.values() if box.in_flight] == [("page",)]
    for each in (world, untouched):
        each.sleep("b")
        each.advance(1)
    assert [box.stalled for box in world.machine("b").mailboxes.values() if box.stalled] == [("page",)]
    assert (world.machine("a").lease, world.machine("b").memory) == (Lease("a", 1, acting=True), {})
    for each in (world, untouched):
        each.crash("a")
    dead = world.machine("a")
    assert (dead.state, dead.memory, dead.lease.acting, dead.mailboxes) == ("crash", {"k": "v"}, False, {})
    assert world.result().digest == untouched.result().digest


def test_forks_of_forks_each_keep_their_own_past():
    worlds = [World(PAIR.at("30s").remember("b", "planned", "v"))]
    for n in range(4):
        worlds.append(worlds[-1].fork())
        worlds[-2].remember("a", "late", str(n))
        worlds[-1].remember("a", f"k{n}", "v")
    for n, world in enumerate(worlds):
        world.advance("1m")
        assert world.machine("b").memory.keys() - {"late"} == {"planned", *(f"k{i}" for i in range(n))}
        assert run(world.scenario).history == world.result().history


def test_compare_lists_only_what_differs():
    world = World(PAIR)
    other = world.fork()
    assert world.compare(other).rows == []
    other.remember("a", "k", "v")
    other.crash("b")
    assert world.compare(other).rows == [("a", "memory 'k'", "nothing", "'v'"), ("b", "state", "up", "crashed")]


@pytest.mark.parametrize("engine", ENGINES)
def test_recording_changes_no_history_and_sees_every_delivery(engine):
    for seed in range(2):
        scenario = generate(seed)
        world = World(scenario, engine=engine)
        network = world.cluster.network
        # What was sent before the recording began is delivered without being recorded.
        before, unseen = network.deliveries, len(world.cluster.agenda.heap)
        recording = Recording(network)
        world.advance(scenario.end_s)
        assert world.result().digest == run(scenario, engine=engine).digest
        arrived = sum(bool(message.size_bytes and message.arrived_s is not None) for message in recording.messages())
        assert 0 <= network.deliveries - before - arrived <= unseen


@pytest.mark.parametrize(("heal", "fate"), [("20s", "delayed"), ("30m", "lost")])
def test_a_message_is_delayed_by_a_short_outage_and_lost_in_a_long_one(heal, fate):
    result = run(PAIR.at(10).cut("a", "b").at(15).remember("a", "k", "v").at(heal).heal())
    sent = result.messages(15, 16)
    assert sent[["sender", "kind", "keys", "fate"]].values.tolist() == [["a", "page", 1, fate]]
    assert set(result.messages("40m", "45m").fate) == {"delivered"}


def test_messages_are_replayed_under_the_same_rules_and_only_if_the_run_replays():
    chain = Scenario(["a", "b", "c"], "5m", links=[("a", "b"), ("b", "c")])
    beaten = {
        rules: set(run(chain, rules=rules).messages().query("kind == 'beat'").receiver)
        for rules in ("ours", "original")
    }
    assert beaten == {"ours": {"b", "c"}, "original": {"b"}}
    result = run("split")
    with pytest.raises(Refused, match="does not replay"):
        replace(result, scenario=replace(result.scenario, seed=9)).messages(0, "1h")


def states(scenario):
    return [(row.t / 3600, row.state) for row in run(scenario).slots().itertuples()]


def test_each_slot_has_its_true_fate():
    hourly = Scenario(["a", "b"], "6h30m", routines=[{"name": "r", "cron": "@hourly", "takes": "5m"}])
    story = hourly.at("90m").cut("a", "b").at("150m").heal().at("182m").crash("b").at("182m").crash("a")
    fates = ["ran", "duplicate", "interrupted", "missed", "missed", "due"]
    assert states(story) == list(enumerate(fates, 1))
    paused = hourly.at("90m").pause("a", "r").at("210m").resume("a", "r").at("270m").remove("a", "r")
    assert states(paused) == [(1, "ran"), (4, "ran")]


def test_slots_follow_the_person_to_another_zone():
    daily = Scenario(["a"], "3d", grace="1h", routines=[{"name": "r", "cron": "0 9 * * *"}])
    moved = daily.at("12h").zone("a", "Asia/Tokyo").at("13h").crash("a")
    assert states(moved) == [(9, "ran"), (24, "missed"), (48, "missed"), (72, "due")]


def test_a_machine_lags_until_it_has_a_write_or_one_that_replaced_it():
    story = PAIR.at(10).backup("b").at(20).sleep("b").at(30).remember("a", "k", "1").at(40).remember("a", "k", "2")
    story = story.at(600).wake("b").at(900).crash("a").at(1000).restore("b")
    lags = run(story).lags()
    assert set(lags.machine) == {"b"}
    assert lags[["t", "arrived"]].values.tolist() == [[30, True], [40, True], [1000, False], [1000, False]]
    assert (lags.t + lags.lag_s).tolist() == pytest.approx([600, 600, 3600, 3600], abs=2)


def test_frames_have_local_times_and_their_columns_even_when_empty():
    result = run(replace(PAIR, zone="Asia/Tokyo"))
    events = result.to_frame()
    assert events.event.tolist() == [event["event"] for event in result.history]
    assert str(events.time.iloc[-1]) == "2027-01-01 10:00:00+09:00"
    assert result.terms()[["machine", "term", "start_s", "end_s"]].values.tolist() == [["a", 1, 0, 3600]]
    assert (len(result.slots().state), len(result.lags().lag_s)) == (0, 0)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_sweep_plays_ones_own_scenarios_and_keeps_their_measures(jobs):
    found = sweep(
        3,
        5,
        scenario=lambda seed: PAIR.at(seed * 60).crash("a"),
        measure=lambda result: {"played": result.seed, "ended_s": result.facts.tenures[0].end_s},
        jobs=jobs,
    )
    rows = found.to_frame()[["seed", "ok", "played", "ended_s"]].values.tolist()
    assert rows == [[seed, True, seed, seed * 60] for seed in (5, 6, 7)]


def test_a_sweep_says_what_its_functions_should_return():
    with pytest.raises(BadInput, match="must return a Scenario"):
        sweep(1, scenario=lambda seed: None)
    with pytest.raises(BadInput, match="return a dict"):
        sweep(1, scenario="two-machines", measure=lambda result: 3)


def test_a_fork_is_the_copy_that_deepcopy_makes():
    scenario = generate(0)
    world = World(scenario)
    world.advance(scenario.end_s / 2)
    fork, copy = world.fork(), deepcopy(world)
    assert fingerprint(fork.cluster) == fingerprint(copy.cluster) == (before := fingerprint(world.cluster))
    for each in (fork, copy):
        each.advance(scenario.end_s / 2)
    assert fork.history == copy.history
    assert fingerprint(world.cluster) == before
