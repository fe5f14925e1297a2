import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import trio.testing

from uberbot import BadInput
from uberbot.app.drill import traces
from uberbot.app.drill.lag import Lag
from uberbot.app.drill.playing import play
from uberbot.app.drill.scaling import generated, scaled
from uberbot.app.drill.steps import playable
from uberbot.app.instruments.clock_file import ClockFile
from uberbot.sim import Scenario
from uberbot.sim.checks import judge

GRACE_S = 3


def story(machines, routine, *steps):
    scenario = Scenario(
        machines=machines,
        grace=GRACE_S,
        routines=[{"name": "tick", "every": "2s", "remind": "stretch", **routine}],
        steps=[{"at": at, "do": do, **fields} for at, do, fields in steps],
    )
    return scaled(scenario, GRACE_S)


DESK, LAPTOP = {"machine": "desk"}, {"machine": "laptop"}
STORIES = {
    "split": story(
        ["desk", "laptop"],
        {},
        (0.1, "partition", {"groups": [["desk"], ["laptop"]]}),
        (0.2, "remember", DESK | {"key": "dentist", "text": "Monday"}),
        (0.3, "remember", LAPTOP | {"key": "dentist", "text": "Tuesday"}),
        (0.35, "say", DESK | {"text": "ponder 0 hello"}),
        (0.38, "report", LAPTOP | {"thread": "job", "state": "question"}),
        (0.4, "skew", DESK | {"by": "-1s"}),
        (4.5, "heal", {}),
    ),
    "deaths": story(
        ["desk", "laptop"],
        {"pin": "laptop"},
        (0.1, "backup", DESK),
        (0.2, "remember", DESK | {"key": "wifi", "text": "hunter2"}),
        (0.8, "kill", DESK),
        (1.2, "sleep", LAPTOP),
        (1.3, "restore", DESK),
        (1.4, "remember", DESK | {"key": "keys", "text": "hook"}),
        (2.0, "wake", LAPTOP),
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="drills run on Linux")
def test_real_processes_keep_the_promises_and_the_judge_would_know_if_not(tmp_path_factory):
    """In one test, because they spend their time waiting and can do that together."""
    with ThreadPoolExecutor() as pool:
        split, deaths = pool.map(play, STORIES.values(), map(tmp_path_factory.mktemp, STORIES))
    for result in split, deaths:
        details = {check.name: check.detail for check in result.checks}
        assert result.ok, details
        unjudged = [name for name, detail in details.items() if detail.startswith("nothing") or "too little" in detail]
        assert unjudged == ["access"] + ["conversation"] * (result is deaths)
        assert details["durability"].startswith("2 acknowledged")
        assert result.facts.events["run"]
    assert [final["conflicts"] for final in split.facts.finals.values()] == [{"dentist": ["Monday"]}] * 2
    assert split.facts.finals["laptop"]["talk"][-1]["text"] == "You said: ponder 0 hello"
    assert split.facts.finals["desk"]["threads"] == [["laptop", "job", "question", ""]]
    assert [(e["machine"], e["how"]) for e in deaths.facts.events["down"]] == [
        ("desk", "kill"),
        ("laptop", "sleep"),
        ("desk", "crash"),
    ]
    assert all(final["memory"]["keys"] == "hook" for final in deaths.facts.finals.values())

    rerun = next(event for event in split.history if event["event"] == "run")
    doubled = [event for event in split.history for _ in range(1 + (event is rerun))]
    assert [verdict.name for verdict in judge(split.scenario, doubled) if not verdict.ok] == ["slot-once"]


def test_a_step_that_only_the_simulator_can_take_is_refused_before_anything_starts(tmp_path):
    with pytest.raises(BadInput, match=r"step 1 .* can only be simulated"):
        play(Scenario(machines=["desk"]).at(1).crash("desk", on="vote"), tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("stall_s", "said"), [(0.55, "latency of 550ms$"), (9.05, "1.47s, but the host stalled for 9s")]
)
async def test_a_busy_host_raises_the_latency_no_further_than_a_link_could_bear(mock_clock, nursery, stall_s, said):
    lag = Lag(Scenario(machines=["desk"], grace=GRACE_S))
    nursery.start_soon(lag.measure)
    await trio.testing.wait_all_tasks_blocked()
    mock_clock.jump(stall_s)
    await trio.testing.wait_all_tasks_blocked()
    assert re.search(said, str(lag))


def test_generated_scenarios_are_short_and_playable():
    scenarios = generated(0, 20, 2)
    assert all(playable(step.action) for scenario in scenarios for step in scenario.steps)
    assert max(scenario.end_s for scenario in scenarios) < 300


def test_a_frozen_holder_does_not_hold_and_a_thawed_one_does():
    events = [("hold", {"term": 4}), ("down", {"how": "sleep"}), ("up", {"how": "wake"}), ("down", {"how": "kill"})]
    events.append(("up", {"how": "restart"}))
    history = traces.merged([{"t": t, "event": e, "machine": "a", **rest} for t, (e, rest) in enumerate(events)], 0, 9)
    tenure = [(event["t"], event["event"]) for event in history if "term" in event]
    assert tenure == [(0, "hold"), (1, "release"), (2, "hold"), (3, "release")]


@pytest.mark.parametrize("data", [b"-5400", b"-90m\n", b"\xef\xbb\xbf -1h30m\r\n\r\n", "-90m\r\n".encode("utf-16")])
def test_a_clock_file_reads_the_same_however_it_was_saved_and_outlasts_a_half_written_one(tmp_path, data, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 10_000.0)
    (tmp_path / "clock").write_bytes(data)
    clock = ClockFile(tmp_path / "clock")
    for later in data, b"", b"-", b"1\nnan nan":
        (tmp_path / "clock").write_bytes(later)
        assert clock.wall_s() == 4600
    with pytest.raises(BadInput, match="clock file"):
        ClockFile(tmp_path / "clock")


def test_the_command_needs_a_scenario_or_seeds(cli, tmp_path):
    assert "a scenario or --seeds" in cli(tmp_path, "drill", status=2)
