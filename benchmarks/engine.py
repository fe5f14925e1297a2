"""The simulator: its engines beside other simulators, and the whole system against our own budgets."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random

from benchmarks.rows import Row, alternated
from uberbot.sim import Scenario, run, sweep

MACHINES = ["desk", "laptop", "server"]


def _deliveries():
    """All sides run in one process, on a Python that simloop supports."""
    command, env = [sys.executable], dict(os.environ)
    if sys.version_info < (3, 12):
        command = ["uv", "run", "-q", "--isolated", "--no-dev", "--group", "bench", "--python", ">=3.12", "python"]
        installed = sorted(map(str, Path.home().glob(".pyenv/versions/3.1[2-9]*/bin")), reverse=True)
        env["PATH"] = os.pathsep.join([*installed, env["PATH"]])  # uv cannot see through pyenv's shims.
    output = subprocess.check_output([*command, "-m", "benchmarks.deliveries"], env=env, cwd=Path(__file__).parents[1])
    rates = json.loads(output)
    fastest = max(("SimPy, timeout callbacks", "simloop"), key=lambda peer: sorted(rates[peer])[2])
    slower = "simloop" if fastest != "simloop" else "SimPy, timeout callbacks"
    for engine, peer, target in [
        ("step", fastest, 2),
        ("step", slower, None),
        ("step", "SimPy, a mailbox for each node", None),
        ("step", "a bare heap loop", None),
        ("trio", "trio, a sleep for each message", 3),
    ]:
        case = f"five nodes on the {engine} engine, beside {peer}"
        yield Row(case, "deliveries per CPU s", rates[engine], peer, rates[peer], target, higher_is_better=True)


def _days(days, engine):
    chance = Random()
    writes = [
        {"at": chance.randrange(days * 86400), "do": "remember", "machine": chance.choice(MACHINES)}
        | {"key": f"key{chance.randrange(50 * days)}", "text": chance.randbytes(50).hex()}
        for _ in range(100 * days)
    ]
    scenario = Scenario(MACHINES, days * 86400, routines=[{"name": "hourly", "cron": "@hourly"}], steps=writes)

    def measure():
        began_s = time.process_time()
        assert run(scenario, chance.getrandbits(32), engine=engine).ok
        return time.process_time() - began_s

    return measure


def _sweep():
    first_seed, began_s, cpu_s = Random().getrandbits(32), time.perf_counter(), sum(os.times()[:4])
    found = sweep(600, first_seed, jobs=2)
    wall_s, cpu_s = time.perf_counter() - began_s, sum(os.times()[:4]) - cpu_s
    assert found.ok, found.failures
    yield Row.within("a sweep on two cores", "seeds per s", [found.seeds / wall_s], 18, higher_is_better=True)
    yield Row.within(
        "a sweep's mean seed", "simulated h", [found.simulated_s / found.seeds / 3600], 2, higher_is_better=True
    )
    yield Row("a sweep's pace", "simulated h per CPU s", [found.simulated_s / 3600 / cpu_s])


def rows():
    yield from _deliveries()
    for engine, budget_s in (("step", 1), ("trio", 4)):
        samples = alternated({days: _days(days, engine) for days in (1, 10)}, rounds=3)
        for days, span in ((1, "a day"), (10, "ten days")):
            yield Row.within(
                f"{span} of three machines on the {engine} engine", "CPU s", samples[days], budget_s * days
            )
    yield from _sweep()
