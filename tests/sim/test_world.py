import hashlib
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from uberbot.core.errors import BadInput
from uberbot.sim import Scenario, World, generate, run
from uberbot.sim.steps import ACTIONS

ENGINES = ["step", "trio"]
FOUND = sorted((Path(__file__).parent / "found").glob("*.toml"))


@pytest.mark.parametrize("source", [*Scenario.bundled(), *FOUND], ids=lambda source: Path(source).stem)
def test_every_bundled_scenario_and_every_past_finding_keeps_the_promises(source):
    scenario = Scenario.load(source)
    assert scenario.about
    for engine in ENGINES if scenario.end_s < 86400 else ["step"]:
        assert [check.detail for check in run(scenario, engine=engine).checks if not check.ok] == []


@pytest.mark.parametrize("engine", ENGINES)
def test_one_seed_gives_one_history_in_any_process(engine):
    program = f"from uberbot.sim import *; print([run(generate(s), engine={engine!r}).digest for s in range(8)])"
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": salt}, text=True)
        for salt in ("1", "2")
    }
    assert outputs == {f"{[run(generate(seed), engine=engine).digest for seed in range(8)]}\n"}


def test_another_seed_gives_another_history():
    assert run("split", seed=1).digest != run("split", seed=2).digest


def test_the_digest_is_that_of_the_history_file_which_is_in_time_order(tmp_path):
    result = run("split")
    result.save_history(tmp_path / "h.jsonl")
    data = (tmp_path / "h.jsonl").read_bytes()
    assert hashlib.sha256(data).hexdigest() == result.digest
    assert (
        [json.loads(line) for line in data.splitlines()]
        == result.history
        == sorted(result.history, key=lambda e: e["t"])
    )


def test_the_real_codec_changes_nothing():
    for seed in range(5):
        assert len({run(replace(generate(seed), wire=wire)).digest for wire in (True, False)}) == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_a_fork_is_independent_and_has_the_same_future(engine):
    scenario = Scenario.load("split")
    world = World(scenario, engine=engine)
    world.advance("1h30m")
    twin, rebel = world.fork(), world.fork()
    rebel.kill("laptop")
    rebel.remember("desk", "only", "here")
    for each in (rebel, twin, world):
        each.advance("2h")
    assert twin.result().digest == world.result().digest == run(scenario, engine=engine).digest != rebel.result().digest


@pytest.mark.parametrize("engine", ENGINES)
def test_what_was_done_by_hand_replays_from_a_file(tmp_path, engine):
    world = World(Scenario(["a", "b", "c"], routines=[{"name": "r", "every": "7m"}]), seed=5, engine=engine)
    for verb in (world.kill, world.restart, world.sleep, world.wake, world.stop):
        world.advance(400.25)
        verb("a")
        world.advance(0.01)
        world.remember("b", "k", str(world.now_s))
    world.scenario.save(tmp_path / "s.toml")
    assert run(tmp_path / "s.toml").history == world.result().history


def test_a_world_has_a_method_for_every_do():
    assert [verb for verb in ACTIONS if not hasattr(World, verb)] == []


def test_a_mistake_by_hand_is_refused_and_changes_nothing():
    world = World("split")
    with pytest.raises(BadInput, match="unknown machine 'attic'"):
        world.crash("attic")
    assert world.scenario.steps == ()


def test_a_write_to_a_machine_that_is_away_is_refused_and_not_acknowledged():
    history = run(Scenario(["a"], "1m").at(1).sleep("a").at(2).remember("a", "k", "v")).history
    assert [event["event"] for event in history if event["t"] == 2] == ["step", "refused"]


@pytest.mark.parametrize(("moment", "memory"), [("before-commit", {}), ("after-commit", {"k": "v"})])
def test_a_disk_keeps_exactly_what_was_committed(moment, memory):
    result = run(Scenario(["a"], "1m").at(1).crash("a", moment).at(2).remember("a", "k", "v").at(3).restart("a"))
    assert result.history[-1]["memory"] == memory
    assert "write" not in {event["event"] for event in result.history}


def test_a_drifting_clock_runs_a_slot_early():
    result = run(Scenario(["a"], "1h", routines=[{"name": "r", "cron": "@hourly"}]).at(0).skew("a", drift=0.01))
    assert [event["t"] for event in result.history if event["event"] == "run"] == [pytest.approx(3600 / 1.01, abs=1)]
