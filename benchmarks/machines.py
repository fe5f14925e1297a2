"""Real machines on loopback, beside a three-node etcd and pycrdt. Both sides are durable and driven from Python."""

import compileall
import signal
import socket
import statistics
import tempfile
import threading
import time
from contextlib import closing, suppress
from functools import partial
from itertools import count
from pathlib import Path
from random import Random
from types import SimpleNamespace

import psutil
import pycrdt

import uberbot
from benchmarks import etcd
from benchmarks.rows import Row, alternated
from tests.machines import Fleet, until
from uberbot.actors.kinds import MEMORY
from uberbot.actors.ledger import Ledger
from uberbot.app.store import SqliteStore
from uberbot.core.stamps import origin_of

TEXT = "x" * 100
WRITES = 300
POLL_S = 0.0002
IDLE_S = 130
"""Two heartbeats at the default grace."""

_keys = (f"key-{number}" for number in count())


def _timed_s(work):
    start_s = time.perf_counter()
    work()
    return time.perf_counter() - start_s


def _acknowledged(nodes):
    nodes[0].remember(next(_keys), TEXT)


def _visible(nodes):
    nodes[0].remember(key := next(_keys), TEXT)
    while nodes[1].get(key) is None:
        time.sleep(POLL_S)


def _percentiles_ms(work, nodes):
    time.sleep(0.3)  # Lets the other side's last writes settle.
    cuts = statistics.quantiles([_timed_s(partial(work, nodes)) * 1000 for _ in range(WRITES)], n=100)
    return {"median": cuts[49], "p99": cuts[98]}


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
        times_s = [_timed_s(lambda: ours[0].run("remember", "key", TEXT).check_returncode()) for _ in range(15)]
        yield Row.within("remember, as a whole process", "s", times_s, 0.15)


def _our_takeover_s():
    with tempfile.TemporaryDirectory() as folder, Fleet(folder) as fleet:
        holder, *others = fleet.joined("a", "b", "c")
        time.sleep(1)

        def replace():
            holder.process.send_signal(signal.SIGKILL)
            until(lambda: any(other.home().holder == other.name for other in others), 0.001)

        return _timed_s(replace)


def _their_takeover_s():
    with tempfile.TemporaryDirectory() as folder, etcd.cluster(folder) as (leader, *others):
        time.sleep(2)

        def replace():
            leader.process.kill()
            until(lambda: any(other.leads() for other in others), 0.001)

        return _timed_s(replace)


class _Meter:
    """A proxy that counts the bytes of both directions, TLS and all."""

    def __init__(self, port):
        self.sizes = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, args=[port], daemon=True).start()

    def close(self):
        self._listener.close()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for source, sink in ends, ends[::-1]:
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=[source, sink], daemon=True).start()

    def _pump(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                self.sizes.append(len(data))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


def _history(keys):
    chance = Random(1)
    return [(f"key-{number % keys}", chance.randbytes(50).hex()) for number in range(100_000)]


def _catch_up(history):
    """The seconds from `link` until a new machine shows the last write, and the bytes that it took."""
    with tempfile.TemporaryDirectory() as folder, Fleet(folder) as fleet:
        (old,) = fleet.joined("old")
        uid, machine_id = old.status().uberbot.uid, old.sees(old).id
        old.end()
        with closing(SqliteStore(old.folder.store)) as store:
            ledger = Ledger(store, SimpleNamespace(wall_s=time.time), origin_of(machine_id, 0))
            for key, text in history:
                ledger.write(MEMORY, uid, key, text)
            ledger.commit()
            while store.tidy():
                pass
        with closing(_Meter(old.port.number)) as meter:
            old.start("--advertise", meter.address, "--dial", f"new={fleet.port().address}")
            new, invite = fleet.add("new").start(), old.invite().invite

            def arrive():
                new.link(invite)
                until(new.join)
                until(lambda: new.get(history[-1][0]) == history[-1][1], 0.01)

            taken = _timed_s(arrive), sum(meter.sizes)
            assert {memory.key: memory.text for memory in new.recall()} == dict(history)
            return taken


def _pycrdt_bytes(history):
    document = pycrdt.Doc()
    memory = document.get("memory", type=pycrdt.Map)
    for key, text in history:
        memory[key] = text
    return len(document.get_update())


def _idle():
    with tempfile.TemporaryDirectory() as folder, Fleet(folder) as fleet:
        machines = fleet.joined("a", "b", "c")
        processes = [psutil.Process(machine.process.pid) for machine in machines]
        time.sleep(10)

        def used():
            return [(sum(process.cpu_times()[:2]), process.io_counters().write_bytes) for process in processes]

        before = used()
        time.sleep(IDLE_S)
        cpu_s, written = zip(*((b[0] - a[0], b[1] - a[1]) for a, b in zip(before, used(), strict=True)), strict=True)
        yield Row.within("idle memory", "MB", [max(process.memory_info().rss for process in processes) / 1e6], 60)
        yield Row.within("idle processor", "% of a core", [100 * max(cpu_s) / IDLE_S], 0.1)
        yield Row.within("idle machines that wrote nothing", "of 3", [written.count(0)], 3, higher_is_better=True)


def rows():
    # An installed package has its bytecode, and a checkout may not.
    for package in Path(uberbot.__file__).parent, *Path(uberbot.__file__).parent.glob("*/"):
        compileall.compile_dir(package, quiet=1)
    yield from _writes()
    sides = alternated({"ours": _our_takeover_s, "etcd": _their_takeover_s})
    yield Row("from SIGKILL of the holder to a new one", "s", sides["ours"], "etcd", sides["etcd"], 2)
    few, many = _history(1000), _history(100_000)
    yield Row(
        "catching up on 100,000 writes over 1,000 keys", "B", [_catch_up(few)[1]], "pycrdt", [_pycrdt_bytes(few)], 2
    )
    yield Row.within("catching up on 100,000 keys", "s", [_catch_up(many)[0] for _ in range(3)], 3)
    yield from _idle()
