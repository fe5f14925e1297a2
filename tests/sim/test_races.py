"""Races between one machine's actors. Each test also puts the fault back, to show that the simulator reaches it."""

import pytest

from uberbot.actors.cell import Cell
from uberbot.actors.link import Link
from uberbot.actors.machine import Machine
from uberbot.core.errors import BadInput
from uberbot.sim import Scenario, run


def failed_checks(scenario, seeds=range(40)):
    return {check.name for seed in seeds for check in run(scenario, seed).checks if not check.ok}


def test_a_beat_that_waits_while_a_higher_ballot_is_committed_is_not_sent(monkeypatch):
    scenario = Scenario(["desk", "laptop", "server"], "80s", grace="20s", actor_delay="300ms")
    scenario = scenario.at(0).partition([["desk"], ["laptop", "server"]]).at("1m").heal()
    assert failed_checks(scenario) == set()
    monkeypatch.setattr(Machine, "_overtaken", lambda *_: False)
    assert failed_checks(scenario) == {"single-holder"}


def test_a_replica_learns_of_a_sleep_before_it_reads_what_has_waited_through_it(monkeypatch):
    scenario = Scenario(["desk"], "3m", actor_delay="2s").at("10s").say("desk", "hello")
    scenario = scenario.at("12s").sleep("desk").at("2m").wake("desk")
    assert failed_checks(scenario) == set()
    monkeypatch.setattr(Cell, "update_first", Cell.update)
    assert failed_checks(scenario) == {"conversation"}


def test_a_frame_that_waits_while_its_sender_is_revoked_is_not_taken(monkeypatch):
    scenario = Scenario(["desk", "laptop", "nas"], "40s", actor_delay="2s").at("10s").unlink("nas", "laptop")
    for tenth in range(0, 60, 2):
        scenario = scenario.at(9 + tenth / 10).remember("laptop", "key", str(tenth))
    assert failed_checks(scenario, range(150)) == set()

    def trusting(link, message):
        link._receive(*message) if isinstance(message, tuple) else link._event(message)

    monkeypatch.setattr(Link, "handle", trusting)
    assert "access" in failed_checks(scenario, range(150))


def test_a_delay_that_would_break_every_link_is_refused():
    with pytest.raises(BadInput, match=r"actor_delay: .* keep it under 2.4"):
        Scenario(["desk", "laptop"], actor_delay="3s")


def test_a_run_whose_end_waits_while_the_disk_fails_is_interrupted():
    scenario = Scenario(["desk"], "9m", actor_delay="2s", routines=[{"name": "r", "every": "5m", "remind": "stretch"}])
    scenario = scenario.at("301s").fill("desk").at("301s").report("desk", "chore", "working")
    assert failed_checks(scenario.at("330s").free("desk"), range(150)) == set()
