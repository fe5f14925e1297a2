import json
from types import SimpleNamespace
from unittest.mock import Mock

from uberbot.actors.messages import Ran
from uberbot.app import instruments
from uberbot.app.startup import Instruments
from uberbot.sim import Scenario, World


def test_the_end_of_a_run_is_traced_with_its_commit_so_that_no_kill_falls_between(tmp_path):
    world = World(Scenario(machines=["desk"]))
    host = world.cluster.nodes["desk"].process.host
    instruments.attach(SimpleNamespace(host=host, roster=host.machine.roster), None, Instruments(tmp_path / "trace"))

    def finishes():
        return [line for line in map(json.loads, (tmp_path / "trace").read_text().splitlines()) if "failed" in line]

    run = Mock(bot=world.cluster.bot, routine=SimpleNamespace(name="tick"), slot=SimpleNamespace(id=7))
    host.ports.witness.noted(Ran(run, failed=True))
    assert finishes() == []
    world.remember("desk", "key", "text")
    assert [(line["event"], line["slot_id"]) for line in finishes()] == [("finish", 7)]
