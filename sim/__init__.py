"""A deterministic simulator for the actors that real machines run."""

from uberbot.sim.generator import generate
from uberbot.sim.result import Result
from uberbot.sim.scenario import Scenario
from uberbot.sim.searching import search
from uberbot.sim.shrinking import shrink
from uberbot.sim.sweeping import Sweep, sweep
from uberbot.sim.world import World, run

__all__ = ["Result", "Scenario", "Sweep", "World", "generate", "run", "search", "shrink", "sweep"]
