"""The status plane: in a machine's own process, as whole commands, and from one machine to another's page."""

import json
import subprocess
import tempfile
import time

from benchmarks.inputs import ledger_of
from benchmarks.interfaces import Browser
from benchmarks.rows import Row, samples_ms
from tests.machines import UBERBOT, Fleet, until
from uberbot.actors.kinds import MEMBER, SHARED, THREAD
from uberbot.actors.messages import Reach
from uberbot.actors.verbs.status import ShowCounts, ShowKey, ShowStatus
from uberbot.app import hooks
from uberbot.core.members import Member
from uberbot.core.threads import NEED, RUN, Thread
from uberbot.sim import Scenario, World

SIZES = [(10, 10_000), (100, 100_000)]
BUSY = [*NEED, *RUN]


def _fill(ledger, machines, count, now_s):
    """One thread in a hundred needs the person or runs. The rest went idle within the day."""
    for number in range(count):
        place, machine = divmod(number, len(machines))
        state = BUSY[place // 100 % len(BUSY)] if place % 100 == 0 else "idle"
        thread = Thread(f"job-{place}", state, now_s - 3600 + number / 100, f"Thread number {number}", "/src/shop")
        ledger.write(THREAD, SHARED, f"{machines[machine]}/{place}", thread)
    ledger.commit()


def _in_process(machines, count):
    """The requests that a real machine's faces send, with every machine answering."""
    host = World(Scenario(["desk"])).cluster.nodes["desk"].process.host
    names = ["desk", *(f"machine-{number}" for number in range(1, machines))]
    for name in names:
        host.ledger.write(MEMBER, SHARED, name, Member(name, ""))
    _fill(host.ledger, names, count, host.ports.clock.wall_s())
    machine = host.machine
    machine.reach = Reach(frozenset(names[1:]), frozenset(names))
    shown = ShowStatus().apply(machine)
    assert (shown.need_n + shown.run_n, shown.idle_n) == (count // 100, count - count // 100)
    size = f"{machines} machines, {count:,} threads"
    both = samples_ms(lambda: (ShowKey().apply(machine), ShowCounts().apply(machine)), 500)
    yield Row.within(f"the plane's key and counts, {size}", "ms", both, 0.1)
    yield Row.within(f"the plane, {size}", "ms", samples_ms(lambda: ShowStatus().apply(machine), 100), 5)


def _processes(count):
    """Two real machines, each with half of the threads."""
    with tempfile.TemporaryDirectory() as root, Fleet(root) as fleet:
        desk, laptop = fleet.joined("desk", "laptop")
        ids = [row.id for row in desk.status().machines]
        with ledger_of(desk) as ledger:
            _fill(ledger, ids, count, time.time())
        desk.start("--web", fleet.port().address)
        until(lambda: laptop.status().idle_n == desk.status().idle_n > 0 and not desk.sees(laptop).away, 1)
        time.sleep(3)  # Lets both stores finish tidying.
        size = f"{count:,} threads"

        def status():
            subprocess.run([UBERBOT, "status"], env=desk.env, stdout=subprocess.DEVNULL, check=True)

        def hook():
            event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": f"at {time.time()}"}
            command = hooks.command(hooks.AGENTS["claude"], desk.folder.path, 0)
            subprocess.run(command, shell=True, input=json.dumps(event).encode(), check=True)

        yield Row.within(f"`uberbot status` as a whole process, {size}", "ms", samples_ms(status, 11), 200)
        yield Row.within(f"a hook as a whole process, {size}", "ms", samples_ms(hook, 11), 100)
        assert "claude-s" in [row.id for row in desk.status().run]
        yield Row.within(f"from a report to another machine's page, {size}", "ms", _to_the_page(laptop, desk), 100)


def _to_the_page(reporter, viewer):
    """Until the page's live connection has delivered the row. The browser's drawing is not in it."""
    with Browser(viewer).open("live") as live:

        def report():
            reporter.report_thread("probe", "question", title := f"probe {time.time()}")
            next(line for line in live if title.encode() in line)

        samples = []
        for _ in range(15):
            time.sleep(0.3)
            samples += samples_ms(report, 1)
        return samples


def rows():
    for machines, count in SIZES:
        yield from _in_process(machines, count)
    for _, count in SIZES:
        yield from _processes(count)
