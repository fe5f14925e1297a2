"""Each check fails when it should: on a planted bug, and on a true history that is altered to tell a lie."""

import pytest

from uberbot.sim import Scenario, run
from uberbot.sim.bugs import BUGS
from uberbot.sim.checks import CHECKS, judge


@pytest.fixture(scope="module")
def split():
    return run("split")


def failed(result, alter):
    """`alter` returns the events that stand in each event's place."""
    history = [altered for event in result.history for altered in alter(event)]
    return {check.name: check for check in judge(result.scenario, history) if not check.ok}


def without(**fields):
    return lambda event: [] if fields.items() <= event.items() else [event]


def changed(change, **fields):
    return lambda event: [event | change(event) if fields.items() <= event.items() else event]


def doubled(change, **fields):
    return lambda event: [event, event | change] if fields.items() <= event.items() else [event]


def digest_runs(change):
    return lambda final: {"runs": final["runs"] | {"digest": change(final["runs"]["digest"])}}


LIES = [
    ("durability", "reached no disk", without(event="store", key="wifi")),
    ("durability", "shows dentist", changed(lambda _: {"conflicts": {}}, event="final")),
    ("convergence", "differ on zone", changed(lambda _: {"zone": "Asia/Tokyo"}, event="final", machine="server")),
    (
        "convergence",
        "differ on routines",
        changed(lambda _: {"routines": {}, "runs": {}}, event="final", machine="server"),
    ),
    ("convergence", "to be reachable", changed(lambda _: {"reachable": ["desk"]}, event="final", machine="desk")),
    ("single-holder", "both still hold", without(event="release")),
    ("single-holder", "disagree on the holder", changed(lambda _: {"term": 1}, event="final", machine="desk")),
    ("single-holder", "ran backup", changed(lambda _: {"mode": "unpinned"}, event="run", routine="backup")),
    ("takeover", "no holder among laptop and server", without(event="hold", term=2)),
    ("stability", "within its reach", changed(lambda _: {"t": 1000}, event="ballot", term=2, machine="laptop")),
    ("stability", "for no reason", changed(lambda _: {"holder": "server"}, event="ballot", term=2, machine="laptop")),
    ("slot-once", "on its disk", doubled({}, event="run", routine="backup")),
    ("slot-once", "knew it as pinned", doubled({"machine": "desk"}, event="run", routine="backup")),
    ("slot-once", "connected and settled", doubled({"machine": "server"}, event="run", slot="2027-01-04T09:00:00Z")),
    ("slot-once", "never ran backup", without(routine="backup")),
    ("accounting", "does not report", changed(lambda _: {"duplicates": []}, event="final", machine="server")),
    ("accounting", "as nothing", changed(digest_runs(lambda runs: runs[1:]), event="final", machine="server")),
    ("accounting", "never finished", without(event="finish", routine="backup")),
    ("accounting", "which it is not", without(event="claim", machine="laptop")),
]


@pytest.mark.parametrize(("check", "words", "alter"), LIES, ids=[f"{check}: {words}" for check, words, _ in LIES])
def test_a_check_sees_through_an_altered_history(split, check, words, alter):
    verdict = failed(split, alter)[check]
    assert words in verdict.detail
    assert verdict.machines
    assert "(2027-01-04T" in verdict.detail


def test_a_missed_slot_may_not_vanish_from_the_account():
    def hide(final):
        return {"runs": {"backup": [entry for entry in final["runs"]["backup"] if entry["state"] != "missed"]}}

    assert "has no account of backup" in failed(run("pinned-away"), changed(hide, event="final"))["accounting"].detail


def test_every_check_has_a_planted_bug():
    assert {bug.check for bug in BUGS.values()} == CHECKS.keys()
    assert len(BUGS) >= 12


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("original-flapping", "stability"),
        ("original-no-holder", "takeover"),
        ("original-no-ops", "convergence"),
        ("original-reused-counter", "convergence"),
        ("original-high-water", "slot-once"),
        ("original-pin-twice", "slot-once"),
    ],
)
@pytest.mark.parametrize("engine", ["step", "trio"])
def test_the_original_rules_break_where_the_docs_say(name, check, engine):
    assert check in [verdict.name for verdict in run(name, rules="original", engine=engine).checks if not verdict.ok]


def test_a_run_that_ends_before_calm_says_what_was_not_judged():
    checks = {check.name: check for check in run(Scenario(["a", "b"], "1m").at("59s").heal()).checks}
    assert checks["convergence"].detail.startswith("nothing to compare")
    assert checks["takeover"].detail.startswith("nothing to judge")
