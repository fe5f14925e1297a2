"""Plays a run again, to see the messages that it did not record."""

from uberbot.core.errors import Refused
from uberbot.sim.analysis.messages import Message, Recording
from uberbot.sim.result import Result
from uberbot.sim.world import World


def messages(result: Result, start_s: float, end_s: float) -> list[Message]:
    scenario = result.scenario
    world = World(scenario, rules=result.rules, plant=result.plant)
    world.advance_to(max(start_s - 1e-6, 0))  # Just before, so that what a step at the start sends is seen.
    recording = Recording(world.cluster.network)
    # A sender gives up within a heartbeat and a deadline, which settles the fate of the last ones.
    world.advance_to(min(end_s + 2 * (scenario.timing.heartbeat_s + scenario.timing.deadline_s), scenario.end_s))
    if world.history != result.history[: len(world.history)]:
        raise Refused(
            "this run's scenario does not replay it, as when a search chose its order, so its messages cannot be"
            " shown; use its timeline or its story"
        )
    return [message for message in recording.messages() if start_s <= message.t <= end_s]
