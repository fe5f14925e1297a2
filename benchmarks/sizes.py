"""What should cost the same whatever a store holds: a write, an exchange with nothing to say, and nearly a start."""

import tempfile
from contextlib import ExitStack
from functools import partial
from statistics import median

from benchmarks.inputs import Prose, give_a_past, pair_with_a_past
from benchmarks.rows import Row, alternated, samples_ms, timed_ms
from tests.machines import Fleet, until

SAME = 0.8
"""The least ratio that counts as the same cost. Two runs of one size differ by as much."""


def _median_ms(work, machine):
    return median(samples_ms(partial(work, machine), 100))


def _flat():
    with ExitStack() as stack:
        prose, fleets = Prose(), [Fleet(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2)]
        small, large = (
            pair_with_a_past(stack.enter_context(f), prose, memories=n, words=2)[0]
            for f, n in zip(fleets, (1000, 1_000_000), strict=True)
        )
        for case, work in {
            "a write": lambda machine: machine.remember(f"note {prose.chance.random()}", prose.text()),
            "an idle sync": lambda machine: machine.sync(),
        }.items():
            sides = alternated({0: partial(_median_ms, work, small), 1: partial(_median_ms, work, large)}, rounds=9)
            yield Row(f"{case} with 1,000,000 keys", "ms", sides[1], "with 1,000", sides[0], SAME)


def _starts():
    with tempfile.TemporaryDirectory() as root, Fleet(root) as fleet:

        def start_s(machine):
            took_ms = timed_ms(lambda: until(machine.launch().status, 0.005))
            machine.end()
            return took_ms / 1000

        (full,) = fleet.joined("full")
        give_a_past(full, Prose(), memories=100_000)
        sides = alternated(
            {
                "an empty store": lambda: start_s(fleet.add(f"new-{len(fleet.machines)}")),
                "100,000 keys": lambda: start_s(full),
            },
            rounds=7,
        )
        for store, samples in sides.items():
            yield Row.within(f"from `up` to ready, with {store}", "s", samples, 0.5)


def rows():
    yield from _starts()
    yield from _flat()
