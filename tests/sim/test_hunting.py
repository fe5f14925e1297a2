from collections import Counter

import pytest

from uberbot.core.errors import Refused
from uberbot.sim import Scenario, generate, run, search, shrink, sweep
from uberbot.sim.bugs import BUGS
from uberbot.sim.steps import ACTIONS

APART = [["desk"], ["laptop"]]


@pytest.mark.parametrize("variant", [*({"plant": name} for name in BUGS), {"rules": "original"}], ids=str)
def test_a_sweep_finds_wrong_rules_and_shrinks_them_to_a_story_that_ours_pass(tmp_path, variant):
    (failure,) = sweep(200, jobs=1, stop_after=1, out=tmp_path, **variant).failures
    assert len(Scenario.load(failure.path).steps) <= 6
    assert failure.check in [check.name for check in run(failure.path, **variant).checks if not check.ok]
    assert run(failure.path).ok


@pytest.mark.parametrize(("engine", "seeds"), [("step", 100), ("trio", 15)])
def test_our_rules_pass_a_sweep(engine, seeds):
    assert sweep(seeds, 5000, engine=engine, jobs=1).failures == []


def test_the_generator_uses_every_do_and_every_size():
    scenarios = [generate(seed) for seed in range(300)]
    assert {step.action.verb() for scenario in scenarios for step in scenario.steps} == ACTIONS.keys()
    assert {len(scenario.machines) for scenario in scenarios} == set(range(1, 10))
    kinds = Counter(field for scenario in scenarios for spec in scenario.routines for field in spec.to_table())
    assert kinds.keys() >= {"cron", "every", "at", "pin", "never_twice", "remind", "zone", "too_late"}


def test_a_sweep_is_the_same_on_one_core_and_on_two():
    assert sweep(8, jobs=1).outcomes == sweep(8, jobs=2).outcomes


def test_ctrl_c_keeps_the_findings(tmp_path):
    def interrupt(found):
        if found.failures:
            raise KeyboardInterrupt

    found = sweep(10_000, jobs=2, plant="no-step-down", out=tmp_path, progress=interrupt)
    assert (found.interrupted, found.ok) == (True, False)
    assert [failure.path for failure in found.failures] == list(tmp_path.iterdir())


def test_an_exception_in_an_actor_is_a_finding(monkeypatch):
    monkeypatch.setattr("uberbot.actors.holder.Holder.gone", lambda *_: 1 / 0)
    (failure,) = sweep(200, jobs=1, stop_after=1).failures
    assert (failure.check, len(failure.scenario.steps)) == ("exception", 1)
    assert "ZeroDivisionError" in failure.detail


def test_shrinking_drops_machines_routines_steps_and_time():
    small = shrink("split", plant="no-step-down")
    assert (len(small.machines), small.routines, [step.action.verb() for step in small.steps]) == (
        2,
        (),
        ["partition", "heal"],
    )
    assert small.end_s < 20 * 60


def test_a_scenario_that_passes_cannot_be_shrunk():
    with pytest.raises(Refused, match="nothing to shrink"):
        shrink("split")


def test_a_search_exhausts_a_small_scenario_and_says_when_it_did_not():
    scenario = Scenario(["desk", "laptop"], "3m").at("5s").remember("desk", "k", "v").at("5s").kill("desk")
    whole, part = search(scenario, 1000), search(scenario, 1)
    assert (whole.ok, whole.exhausted, part.exhausted) == (True, True, False)
    assert part.states < whole.states


def test_a_search_finds_an_order_that_a_plain_run_misses():
    scenario = Scenario(["desk", "laptop"], "4m", page_keys=1).at(0).crash("laptop")
    scenario = scenario.at(0).remember("desk", "a", "1").at(0).remember("desk", "b", "2")
    scenario = scenario.at(3).restart("laptop").at(9).restart("laptop")
    assert run(scenario, plant="vector-before-rows").ok
    found = search(scenario, 8, plant="vector-before-rows")
    assert [check.name for check in found.failure.checks if not check.ok] == ["convergence"]
    assert search(scenario, 4).ok


def test_a_search_finds_a_holder_that_does_not_step_down():
    assert not search("two-machines", 3, plant="no-step-down").ok


def test_shrinking_drops_the_steps_that_only_keep_a_sync_going():
    scenario = Scenario(["desk", "laptop"], "1m", grace="1m", latency="100ms", page_keys=1).at(0).backup("desk")
    for number in range(12):
        scenario = scenario.at(1).remember("laptop", f"padding{number}", "text")
    scenario = (
        scenario.at(5).remember("desk", "lost", "text").at(10).restore("desk").at(11).remember("desk", "new", "text")
    )
    assert len(shrink(scenario, plant="counter-reused").steps) == 4


def test_shrinking_drops_a_needless_backup_and_the_writes_that_only_fill_a_page():
    scenario = Scenario(["desk", "laptop"], "3m", grace="1m", page_keys=3).at(0).sleep("laptop")
    for number in range(8):
        scenario = scenario.at(1).remember("desk", f"key{number}", "text")
    scenario = scenario.at(9).crash("laptop", "mid-sync").at(10).wake("laptop")
    small = shrink(scenario.at(50).backup("laptop").at(51).restore("laptop"), plant="vector-before-rows")
    assert (small.page_keys, len(small.steps) <= 6, small.steps[-1].action.verb()) == (1, True, "restart")
