import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from uberbot.app.cli import main
from uberbot.sim import Scenario


@pytest.fixture
def uberbot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(line, status=0):
        outcome = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert outcome.exit_code == status, outcome.output
        return json.loads(outcome.stdout) if "--json" in line and status < 2 else outcome.output

    return command


def test_the_readme_shows_what_the_main_command_prints(uberbot):
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    assert re.search(r"```text\n(.*?)```", readme, re.S)[1] == uberbot("sim run")


def test_run_prints_its_json_and_overwrites_the_history(uberbot):
    Path("h.jsonl").write_text("old\n" * 100_000)
    printed = uberbot("sim run relay --seed 3 --history h.jsonl --json")
    assert printed.keys() == {"ok", "seed", "digest", "simulated_s", "deliveries", "checks"}
    assert (printed["ok"], printed["seed"], printed["simulated_s"]) == (True, 3, 12600)
    assert json.loads(Path("h.jsonl").read_text().splitlines()[-1])["t"] == 12600


def test_the_engine_is_trio_unless_the_scenario_or_the_option_says_otherwise(uberbot):
    Scenario(["a"], "1m", engine="step").save("s.toml")
    assert "trio engine" in uberbot("sim run two-machines")
    assert "step engine" in uberbot("sim run s.toml")
    assert "trio engine" in uberbot("sim run s.toml --engine trio")


def test_a_failure_says_what_where_when_and_how_to_replay(uberbot):
    printed = uberbot("sim run --plant no-step-down --seed 4 --json", status=1)
    detail = next(check["detail"] for check in printed["checks"] if check["name"] == "single-holder")
    assert re.match(r"at 3h \(2027-01-04T11:00:00Z\), desk ran digest, though its disk says that laptop holds", detail)
    assert uberbot(detail.partition("Replay: uberbot ")[2] + " --json", status=1)["digest"] == printed["digest"]


def test_a_sweeps_finding_replays_and_shrinks(uberbot):
    (failure,) = uberbot("sim sweep --plant no-step-down --stop-after 1 --jobs 1 --json", status=1)["failures"]
    uberbot(f"sim run {failure['scenario']} --plant no-step-down", status=1)
    uberbot(f"sim shrink {failure['scenario']} --plant no-step-down --out small.toml")
    uberbot("sim run small.toml")


def test_a_sweep_points_out_its_blind_spots(uberbot):
    assert "never reached" in uberbot("sim sweep --seeds 1")


def test_search_list_and_bugs_print_their_json(uberbot):
    assert (
        uberbot("sim search two-machines --depth 2 --json").items()
        >= {"ok": True, "depth": 2, "exhausted": False}.items()
    )
    assert len(uberbot("sim list --json")) >= 10
    assert {tuple(bug) for bug in uberbot("sim bugs --json")} == {("name", "check", "summary")}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sim run splti", "did you mean 'split'"),
        ("sim run .", "cannot read"),
        ("sim run --plant no-stepdown", "did you mean 'no-step-down'"),
        ("sim run s.toml --history s.toml", "would overwrite the scenario"),
        ("sim run s.toml --history s.toml/h", "cannot write"),
        ("sim sweep --out s.toml", "is a file"),
        ("routine next --cron '0 9 31 2 *'", "never comes"),
        ("routine next --cron @daily --zone Mars/Olympus", "unknown time zone 'Mars/Olympus'"),
    ],
)
def test_bad_input_exits_2_with_the_cause(uberbot, line, words):
    Scenario(["a"], "1m").save("s.toml")
    assert words in uberbot(line, status=2)


def test_a_scenarios_text_cannot_drive_the_terminal(uberbot):
    Scenario(["a"], "1m", about="\x1b]0;owned\x07").at(1).remember("a", "k", "\x1b[2J\x9b").save("s.toml")
    assert not re.search("[\x1b\x07\x9b]", uberbot("sim run s.toml"))


def test_routine_next_needs_no_machine(uberbot):
    line = "routine next --cron '0 9 * * Mon-Fri' --zone Europe/Berlin --after 2026-10-23T07:00:00Z --count 2 --json"
    assert uberbot(line) == ["2026-10-26T08:00:00Z", "2026-10-27T08:00:00Z"]
