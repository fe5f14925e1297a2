"""What a notebook waits for: a fork, and a timeline. In CPU time, against budgets of our own."""

import time
from dataclasses import replace
from io import BytesIO

from benchmarks.rows import Row
from uberbot.sim import Scenario, World

DAY_S = 86400
ROUTINES = [{"name": "poll", "every": "15m"}, {"name": "briefing", "cron": "0 9 * * 1-5"}]


def _samples_s(work, count):
    samples = []
    for _ in range(count):
        start_s = time.process_time()
        work()
        samples.append(time.process_time() - start_s)
    return samples


def _forks(case, world):
    return Row.within(case, "ms", [1000 * sample for sample in _samples_s(world.fork, 51)], 10)


def _timelines(case, result):
    """Each sample begins from the bare history. The first in a process also imports matplotlib."""
    return Row.within(case, "s", _samples_s(lambda: replace(result).timeline().savefig(BytesIO(), format="png"), 5), 2)


def _month_of_five():
    """A ring, with a machine that sleeps every night, a partition every week, and a write every day."""
    names = [f"m{number}" for number in range(5)]
    world = World(Scenario(names, links=list(zip(names, names[1:] + names[:1], strict=True)), routines=ROUTINES))
    for day in range(30):
        world.remember(names[day % 5], f"key {day}", "text")
        if day % 7 == 3:
            world.partition([names[:2], names[2:]])
        world.advance("16h")
        world.heal()
        world.sleep("m1")
        world.advance("8h")
        world.wake("m1")
    return world


def rows():
    names = ["desk", "laptop", "server"]
    world = World(Scenario(names, routines=ROUTINES))
    world.advance("1h")
    yield _forks("fork of three machines, after an hour", world)
    writes = 5000
    for number in range(writes):
        world.remember(names[number % 3], f"key {number}", "x" * 100)
        world.advance(30 * DAY_S / writes)
    yield _forks(f"fork of three machines, after 30 days and {writes:,} writes", world)
    yield _timelines(f"30-day timeline of three machines and {writes:,} writes, to PNG", world.result())
    yield _timelines("30-day timeline of five machines, to PNG", _month_of_five().result())
