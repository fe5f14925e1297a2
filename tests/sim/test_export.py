"""`sim export`."""

import time
from dataclasses import replace

from click.testing import CliRunner

from tests.machines import Fleet, until
from uberbot.actors.verbs.deployment import Deployment, RoutineShape
from uberbot.app.cli import main
from uberbot.core.schedules import Cron, Once
from uberbot.sim import Scenario, run
from uberbot.sim.exporting import scenario_of


def export(home, *options):
    return CliRunner().invoke(main, ["--home", str(home), "sim", "export", *options], catch_exceptions=False)


def test_a_running_deployment_becomes_a_scenario_with_none_of_its_words(tmp_path):
    with Fleet(tmp_path) as fleet:
        desk, laptop = fleet.joined("desk", "laptop", grace="8m")
        desk.edit_bot(persona="SECRET persona")
        desk.remember("SECRET key", "SECRET text")
        desk.add_routine("briefing", cron="0 9 * * *", zone="Asia/Tokyo", prompt="SECRET prompt", pin="laptop")
        desk.add_routine("pay", every="6h", prompt="SECRET prompt", never_twice=True)
        desk.add_routine("renew", at="2999-01-01T00:00:00Z", remind="SECRET reminder")
        desk.pause_routine("pay")
        laptop.home("here")
        until(lambda: desk.home().chosen == "laptop")
        laptop.end()
        until(lambda: desk.sees(laptop).away)
        answer = str(desk.call("deployment"))
        printed = export(desk.folder.path, "--duration", "1d").stdout
        assert export(desk.folder.path, "--out", str(tmp_path / "mine.toml")).exit_code == 0

    assert "SECRET" not in answer + printed
    assert 'duration = "1d"' in printed
    scenario = Scenario.load(tmp_path / "mine.toml")
    assert (set(scenario.machines), scenario.links, scenario.no_replica) == ({"desk", "laptop"}, None, ())
    assert (scenario.grace, scenario.zone) == (480, "Europe/Berlin")
    assert abs(scenario.start_s - time.time()) < 600
    assert {spec.name: spec.to_table().keys() - {"name"} for spec in scenario.routines} == {
        "briefing": {"cron", "zone", "pin"},
        "pay": {"every", "never_twice"},
        "renew": {"at"},
    }
    result = run(replace(scenario, duration="1d"))
    assert result.ok
    assert [(e["routine"], e["machine"]) for e in result.history if e["event"] == "run"] == [("briefing", "laptop")]
    assert result.history[-1]["chosen"] == "laptop"


def test_what_a_scenario_cannot_hold_is_mended_and_said():
    daily = RoutineShape("r", Cron("0 9 * * *"), None, None, False, None, False)
    routines = [daily, daily, replace(daily, name="past", schedule=Once(5)), replace(daily, name="stray", pin="relay")]
    machines, links = ["a", "b", "lost", "relay"], [("a", "relay"), ("b", "relay")]
    deployment = Deployment("relay", 1.8e9, 600, "UTC", machines, links, ["a", "b", "lost"], "b", None, routines)
    scenario = scenario_of(deployment, "1h")
    assert (scenario.machines[0], scenario.no_replica) == ("b", ("relay",))
    assert scenario.links == (*links, ("relay", "lost"))
    assert [spec.name for spec in scenario.routines] == ["r", "r-2"]
    assert "No path to lost is known" in scenario.about
    assert "stray is left out" in scenario.about
    assert scenario_of(replace(deployment, replicas=[], holder=None, routines=[]), "1h").replicas[0] == "relay"


def test_with_no_machine_up_it_says_how_to_start_one(tmp_path):
    done = export(tmp_path)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "uberbot up" in done.stderr
