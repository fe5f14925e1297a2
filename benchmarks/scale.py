"""Simulated machines, each linked to every other: how long a write takes to reach all, and what each machine is sent.

Traffic grows no faster than the machines if it stays within so many frames for each of them.
"""

from random import Random

from benchmarks.growth import traffic
from benchmarks.rows import Row
from uberbot.sim import Scenario, World

SIZES = [3, 10, 30, 100]
_IDLE_MINUTES = 3


def _traffic(world, duration):
    """The frames and the bytes that a machine receives, on average."""
    return [total / len(world.cluster.nodes) for total in traffic(world, duration)]


def rows():
    for size in SIZES:
        names = [f"m{number}" for number in range(size)]
        world = World(Scenario(names), seed=Random().getrandbits(32))
        world.advance("90s")
        frames, size_bytes = (total / _IDLE_MINUTES for total in _traffic(world, _IDLE_MINUTES * 60))
        yield Row.within(f"{size} machines: idle traffic", "frames a minute for each", [frames], size)
        yield Row(f"{size} machines: idle traffic in bytes", "B a minute for each", [size_bytes])
        converged_ms, frames = [], []
        for number in range(3):
            world.remember(names[-number], f"key {number}", "x" * 100)
            written_s = world.now_s
            frames.append(_traffic(world, "2s")[0])
            stored_s = [e["t"] for e in world.history if e["event"] == "store" and e["key"] == f"key {number}"]
            assert len(stored_s) == size
            converged_ms.append((max(stored_s) - written_s) * 1000)
        yield Row(f"{size} machines: a write reaches all", "simulated ms", converged_ms)
        yield Row.within(f"{size} machines: a write's traffic", "frames for each", frames, 2 * size)
