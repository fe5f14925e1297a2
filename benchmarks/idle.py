"""Three linked replicas that are left alone, while the other benchmarks run on machines of their own."""

import tempfile
import time

import psutil

from benchmarks.rows import Row
from tests.machines import Fleet

IDLE_S = 130
"""At least two heartbeats, at the default grace."""


def rows(meanwhile=()):
    with tempfile.TemporaryDirectory() as folder, Fleet(folder) as fleet:
        machines = fleet.joined("a", "b", "c")
        processes = [psutil.Process(machine.process.pid) for machine in machines]
        time.sleep(6)

        def used():
            return [(sum(process.cpu_times()[:2]), process.io_counters().write_bytes) for process in processes]

        before, since_s = used(), time.monotonic()
        yield from meanwhile
        time.sleep(max(0, since_s + IDLE_S - time.monotonic()))
        idle_s = time.monotonic() - since_s
        cpu_s, written = zip(*((b[0] - a[0], b[1] - a[1]) for a, b in zip(before, used(), strict=True)), strict=True)
        yield Row.within("idle memory", "MB", [max(process.memory_info().rss for process in processes) / 1e6], 60)
        yield Row.within("idle processor", "% of a core", [100 * max(cpu_s) / idle_s], 0.1)
        yield Row.within("idle machines that wrote nothing", "of 3", [written.count(0)], 3, higher_is_better=True)
