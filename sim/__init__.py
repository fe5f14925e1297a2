"""A deterministic simulator for the actors that real machines run."""

from uberbot.sim.result import Result
from uberbot.sim.scenario import Scenario
from uberbot.sim.world import World, run

__all__ = ["Result", "Scenario", "World", "run"]
