"""Real machines on loopback, beside a three-node etcd and pycrdt. Both sides are durable and driven from Python."""

import signal
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count
from random import Random

import pycrdt

import uberbot
from benchmarks import etcd
from benchmarks.inputs import ledger_of
from benchmarks.meter import Meter
from benchmarks.rows import Row, alternated, samples_ms, timed_ms
from tests.machines import Fleet, until
from uberbot.actors.kinds import MEMORY

TEXT = "x" * 100
WRITES = 300
CLIENTS = 16
POLL_S = 0.0002

_keys = (f"key-{number}" for number in count())


def _acknowledged(nodes):
    nodes[0].remember(next(_keys), TEXT)


def _visible(nodes):
    nodes[0].remember(key := next(_keys), TEXT)
    while nodes[1].get(key) is None:
        time.sleep(POLL_S)


def _percentiles_ms(work, nodes):
    time.sleep(0.3)  # Lets the other side's last writes settle.
    cuts = statistics.quantiles(samples_ms(partial(work, nodes), WRITES), n=100)
    return {"median": cuts[49], "p99": cuts[98]}


def _writes_per_s(clients, indexers=()):
    """A thread for each client. etcd's share one channel, as gRPC recommends."""
    time.sleep(0.3)
    keys = [[next(_keys) for _ in range(WRITES)] for _ in clients]

    def write(client, keys):
        for key in keys:
            client.remember(key, TEXT)

    with ThreadPoolExecutor(len(clients)) as pool:
        took_ms = timed_ms(lambda: list(pool.map(write, clients, keys)))
    for machine in indexers:  # Or they would index these writes in the lull that is etcd's turn.
        machine.recall("anything")
    return len(clients) * WRITES * 1000 / took_ms


def _writes():
    with tempfile.TemporaryDirectory() as folder, Fleet(folder) as fleet, etcd.cluster(folder) as theirs:
        ours = fleet.joined("a", "b", "c")
        for case, work, target in (
            ("a write acknowledged", _acknowledged, 2),
            ("a write visible elsewhere", _visible, 1.2),
        ):
            sides = alternated(
                {side: partial(_percentiles_ms, work, nodes) for side, nodes in enumerate([ours, theirs])}
            )
            for cut in "median", "p99":
                mine, peers = ([sample[cut] for sample in sides[side]] for side in (0, 1))
                yield Row(f"{case}, {cut}", "ms", mine, "etcd", peers, target if cut == "median" else None)
        clients = [uberbot.connect(ours[0].folder.path) for _ in range(CLIENTS)]
        sides = alternated(
            {"ours": partial(_writes_per_s, clients, ours), "etcd": partial(_writes_per_s, [theirs[0]] * CLIENTS)}
        )
        case = f"writes from {CLIENTS} concurrent clients"
        yield Row(case, "per s", sides["ours"], "etcd", sides["etcd"], 2, higher_is_better=True)


def _our_takeover_s():
    with tempfile.TemporaryDirectory() as folder, Fleet(folder) as fleet:
        holder, *others = fleet.joined("a", "b", "c")
        time.sleep(1)

        def replace():
            holder.process.send_signal(signal.SIGKILL)
            until(lambda: any(other.home().holder == other.name for other in others), 0.001)

        return timed_ms(replace) / 1000


def _their_takeover_s():
    with tempfile.TemporaryDirectory() as folder, etcd.cluster(folder) as (leader, *others):
        time.sleep(2)

        def replace():
            leader.process.kill()
            until(lambda: any(other.leads() for other in others), 0.001)

        return timed_ms(replace) / 1000


def _history(keys):
    chance = Random()
    return [(f"key-{number % keys}", chance.randbytes(50).hex()) for number in range(100_000)]


def _catch_ups(history):
    """For each of three new machines, the seconds from `link` until it shows the last write, and the bytes."""
    with tempfile.TemporaryDirectory() as folder, Fleet(folder) as fleet:
        (old,) = fleet.joined("old")
        uid, names = old.status().uberbot.uid, ["a", "b", "c"]
        with ledger_of(old) as ledger:
            for key, text in history:
                ledger.write(MEMORY, uid, key, text)
        with closing(Meter(old.port.number)) as meter:
            old.start("--advertise", meter.address, *(f"--dial={name}={fleet.port().address}" for name in names))
            for name in names:
                new = fleet.add(name).start()
                meter.sizes.clear()
                yield timed_ms(partial(_arrive, new, old.invite().invite, *history[-1])) / 1000, sum(meter.sizes)
                assert {memory.key: memory.text for memory in new.recall()} == dict(history)
                new.end()


def _arrive(machine, invite, key, text):
    machine.link(invite)
    until(machine.join)
    until(lambda: machine.get(key) == text, 0.01)


def _pycrdt_bytes(history):
    document = pycrdt.Doc()
    memory = document.get("memory", type=pycrdt.Map)
    for key, text in history:
        memory[key] = text
    return len(document.get_update())


def rows():
    yield from _writes()
    sides = alternated({"ours": _our_takeover_s, "etcd": _their_takeover_s}, rounds=3)
    yield Row("from SIGKILL of the holder to a new one", "s", sides["ours"], "etcd", sides["etcd"], 2)
    few, many = _history(1000), _history(100_000)
    sizes = [size_bytes for _, size_bytes in _catch_ups(few)]
    yield Row("catching up on 100,000 writes over 1,000 keys", "B", sizes, "pycrdt", [_pycrdt_bytes(few)], 2)
    yield Row.within("catching up on 100,000 keys", "s", [took_s for took_s, _ in _catch_ups(many)], 3)
