"""What must not grow: over a simulated year, a million real overwrites, and a thousand simulated restarts.

Each figure is a late measure beside an early one, or the bytes that one more restart adds.
"""

import gc
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple
from unittest.mock import patch

import uberbot
from benchmarks.meter import Meter
from benchmarks.rows import Row
from tests.machines import Fleet, until
from uberbot.actors import codec
from uberbot.actors.conversation import Conversation
from uberbot.sim import Scenario, World

_KEYS = 1000
_WRITERS = 8
_LULL_S = 3
"""A machine indexes its memory in a lull, so each sample follows one."""


class Sample(NamedTuple):
    memory: int
    store_bytes: int
    traffic_bytes: int


def _stored_bytes(world, machine):
    """Of its keys and its vector, as they would travel."""
    disk = world.cluster.nodes[machine].disk
    return len(codec.to_json([list(disk.scan("")), disk.progress()[0]]))


def traffic(world, duration):
    """The frames that are delivered as a world advances, and their bytes."""
    network = world.cluster.network
    frames, size_bytes = network.deliveries, network.wire_bytes
    network.taps.append(network.through_codec)
    world.advance(duration)
    network.taps.remove(network.through_codec)
    return network.deliveries - frames, network.wire_bytes - size_bytes


def _traffic_bytes(world, duration):
    return traffic(world, duration)[1]


def routine_days(days):
    """A sample after each of these days, with a routine every minute. Memory is in the interpreter's blocks.

    The conversation grows by design, with a line for each run, so its entries are not written.
    """
    world = World(
        Scenario(machines=["desk", "laptop"], routines=[{"name": "tick", "every": "1m", "remind": "stretch"}])
    )
    for day in days:
        with patch.object(Conversation, "_write", lambda _, name, entry: name):
            while world.now_s < day * 86400 - 3600:
                world.advance(min(86400, day * 86400 - 3600 - world.now_s))
                world.history.clear()  # The simulator's record is not the machines' memory.
            traffic_bytes = _traffic_bytes(world, "1h")
        world.history.clear()
        gc.collect()
        yield Sample(sys.getallocatedblocks(), _stored_bytes(world, "laptop"), traffic_bytes)


class Restarted(NamedTuple):
    store_bytes: int
    first_exchange_bytes: int
    idle_hour_bytes: int


def restarts(counts):
    """A sample after each of these numbers of restarts. Every process writes, so each enters the vector."""
    world, done = World(Scenario(machines=["desk", "laptop"])), 0
    for count in counts:
        for done in range(done + 1, count + 1):  # noqa: B020
            world.kill("laptop")
            world.advance("1s")
            world.restart("laptop")
            first_bytes = _traffic_bytes(world, "5s") if done == count else world.advance("5s")
            world.remember("laptop", "key", f"{done:06}")
            world.advance("1s")
        world.advance("10m")
        yield Restarted(_stored_bytes(world, "desk"), first_bytes, _traffic_bytes(world, "1h"))


def overwrites(counts):
    """After each of these numbers of 100-byte writes: the larger of two real machines' memory and store, and the
    bytes that crossed their link for each write since the last sample."""
    import psutil

    with tempfile.TemporaryDirectory() as root, Fleet(root) as fleet, ThreadPoolExecutor(_WRITERS) as pool:
        desk, laptop = machines = fleet.joined("desk", "laptop")
        desk.end(), laptop.end()
        meter = Meter(desk.port.number)
        desk.start("--dial", f"laptop={fleet.port().address}")
        laptop.start("--dial", f"desk={meter.address}")

        def write(numbers):
            with uberbot.connect(desk.folder.path) as client:
                for number in numbers:
                    client.remember(f"key {number % _KEYS}", f"{number:0100}")

        for done, count in zip([0, *counts], counts, strict=False):
            meter.sizes.clear()
            list(pool.map(write, [range(done + writer, count, _WRITERS) for writer in range(_WRITERS)]))
            desk.remember("done", str(count))
            until(lambda count=count: laptop.get("done") == str(count))
            time.sleep(_LULL_S)
            yield Sample(
                max(psutil.Process(machine.process.pid).memory_info().rss for machine in machines),
                max(machine.folder.store.stat().st_size for machine in machines),
                sum(meter.sizes) / (count - done),
            )
        meter.close()


def _bounded(case, early, late, memory_unit):
    for name, unit, before, after in zip(Sample._fields, [memory_unit, "B", "B"], early, late, strict=True):
        yield Row(f"{case}: {name.removesuffix('_bytes')}", unit, [after], "early", [before], 0.9)


def rows():
    yield from _bounded("a routine every minute, day 365 beside day 30", *routine_days([30, 365]), "blocks")
    samples = list(overwrites(range(100_000, 1_000_001, 100_000)))
    yield from _bounded("overwrites, after 1,000,000 beside 300,000", samples[2], samples[-1], "B")
    early, late = restarts([100, 1000])
    yield Row.within("restarts: store, for each", "B", [(late.store_bytes - early.store_bytes) / 900], 200)
    added = late.first_exchange_bytes - early.first_exchange_bytes
    yield Row.within("restarts: first exchange, for each", "B", [added / 900], 200)
    idle = late.idle_hour_bytes / early.idle_hour_bytes
    yield Row.within("restarts: idle traffic, after 1,000 over 100", "times", [idle], 1.1)
