from uberbot.actors.addresses import MACHINE, replica_address
from uberbot.actors.frames import Beat
from uberbot.actors.kinds import BALLOT
from uberbot.actors.messages import Announce
from uberbot.core.lease import Ballot
from uberbot.sim import Scenario, World


def test_a_beat_that_waits_in_a_mailbox_while_a_higher_ballot_is_committed_is_not_sent():
    """The engines empty every mailbox after each delivery, so the order that real tasks can take is made by hand."""
    world = World(Scenario(machines=["desk", "laptop"]))
    world.advance("1s")
    host, bot = world.cluster.nodes["desk"].process.host, world.cluster.bot
    host.cells[MACHINE].update("beat", Announce(bot, Beat(host.ledger.read(BALLOT, bot))))
    host.ledger.write(BALLOT, bot, "", Ballot(2, host.ledger.stamp(), "laptop", "silence"))
    host.commit(host.cells[replica_address(bot)])
    world.advance("1s")
    assert [event["term"] for event in world.history if event["event"] == "beat" and event["t"] >= 1] == [2]
