import json

import pytest
from click.testing import CliRunner

from uberbot.app.cli import main
from uberbot.sim import Scenario, generate, run

CLEAN = """\
machines = ["desk", "laptop"]
duration = "1h"
start = 2027-03-26T00:00:00Z
zone = "Europe/Berlin"

[[routine]]
name = "briefing"
cron = "*/20 * * * fri"

[[step]]
at = "10m"
do = "crash"
machine = "desk"

[[step]]
at = "30m"
do = "restart"
machine = "desk"
"""


def sim_run(tmp_path, text):
    (tmp_path / "s.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return CliRunner().invoke(main, ["sim", "run", str(tmp_path / "s.toml"), "--engine", "step", "--json"])


@pytest.mark.parametrize(
    ("clean", "saved"),
    [
        ("\n", "\r\n"),
        ("machines", "\ufeffmachines"),
        ("2027-03-26T00:00:00Z", '"2027-03-26T00:00:00Z"'),
        ("2027-03-26T00:00:00Z", "2027-03-26 01:00:00+01:00"),
        ('"1h"', "3600"),
        ('"10m"', "600.0"),
        ('"30m"', '"0.5 Hours"'),
        ("Europe/Berlin", "europe/berlin"),
        ("fri", "FRI"),
        ('"crash"', '"Crash"'),
        ("\n\n", "\n\n  # a comment\n\n"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_history(tmp_path, clean, saved):
    assert clean in CLEAN
    digests = {json.loads(sim_run(tmp_path, text).stdout)["digest"] for text in (CLEAN, CLEAN.replace(clean, saved))}
    assert len(digests) == 1


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("duration =", "durration =", ["durration", "1h", "did you mean 'duration'"]),
        ('duration = "1h"', "", ["duration", "missing"]),
        ('"1h"', '"-1h"', ["duration", "-1h", "negative"]),
        ('"1h"', '"50y"', ["duration", "50y", "limit"]),
        ('machine = "desk"', 'machine = "dsek"', ["step 1", "machine", "dsek"]),
        ('machine = "desk"', 'machine = "desk"\nkey = "k"', ["step 1", "unknown field 'key'"]),
        ('machine = "desk"', "machine = 3", ["step 1", "machine", "3"]),
        ('"crash"', '"explode"', ["step 1", "do", "explode"]),
        ('"restart"', '"restore"', ["step 2", "desk", "no backup"]),
        ('"crash"\nmachine = "desk"', '"partition"\ngroups = [["desk"]]', ["step 1", "groups", "laptop"]),
        ('"crash"\nmachine = "desk"', '"cut"\nfrom = "desk"\nto = "desk"', ["step 1", "no path"]),
        ('"crash"', '"pin"\nroutine = "brief"\nto = ""', ["step 1", "routine", "brief"]),
        ('"30m"', '"90m"', ["step 2", "at", "90m", "after the end"]),
        ("Berlin", "Berlim", ["zone", "Europe/Berlim"]),
        ("00:00:00Z", "00:00:00", ["start", "2027-03-26T00:00:00", "Europe/Berlin"]),
        ("2027-03-26T00:00:00Z", '"03/04/2027"', ["start", "03/04/2027"]),
        ("*/20 * * * fri", "0 9 30 2 *", ["routine 1", "cron", "0 9 30 2 *", "never comes"]),
        ('cron = "*/20 * * * fri"', 'every = "0s"', ["routine 1", "every", "0s"]),
        ('cron = "*/20 * * * fri"', "at = 2020-01-01T00:00:00Z", ["routine 1", "at", "2020-01-01"]),
        ('name = "briefing"', 'name = "briefing"\nevery = "1h"', ["routine 1", "exactly one"]),
        ('name = "briefing"', 'name = "briefing"\npin = "attic"', ["routine 1", "pin", "attic"]),
        ("[[routine]]", '[[routine]]\nname = "briefing"\nevery = 60\n[[routine]]', ["name", "briefing", "twice"]),
        ("[[routine]]", "[routine]", ["[[routine]]"]),
        ('"laptop"]', '"desk"]', ["machines", "desk", "twice"]),
        ('["desk", "laptop"]', '"desk"', ["machines", "desk", "list"]),
        ('"laptop"', '"lap\\u001btop"', ["machines", "one line"]),
        ("zone =", 'no_replica = ["desk"]\nzone =', ["no_replica", "desk"]),
        ("zone =", 'links = [["desk", "attic"]]\nzone =', ["links", "attic"]),
        ("zone =", 'latency = ["1s", "5ms"]\nzone =', ["latency", "1s"]),
        ("zone =", "wire = 1\nzone =", ["wire", "true or false"]),
        ("zone =", "zone", ["not valid TOML", "line 4"]),
    ],
)
def test_a_mistake_exits_2_and_names_the_field_and_the_value(tmp_path, right, wrong, named):
    outcome = sim_run(tmp_path, CLEAN.replace(right, wrong, 1))
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert [word for word in named if word not in outcome.stderr] == []


def test_a_file_in_another_encoding_is_refused_with_the_remedy(tmp_path):
    assert "save it as UTF-8" in sim_run(tmp_path, CLEAN.encode("utf-16")).stderr


def test_steps_apply_by_time_and_ties_in_file_order():
    steps = [
        {"at": at, "do": "remember", "machine": "a", "key": "k", "text": text}
        for at, text in [(9, "z"), (5, "y"), (5, "x")]
    ]
    assert [
        event["text"] for event in run(Scenario(["a"], 10, steps=steps)).history if event["event"] == "write"
    ] == list("yxz")


def test_a_generated_scenario_survives_its_file(tmp_path):
    for seed in range(150):
        generate(seed).save(tmp_path / "s.toml")
        assert Scenario.load(tmp_path / "s.toml") == generate(seed)
