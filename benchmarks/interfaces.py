"""Each feature through each interface that offers it, on a machine with a short past and on one with a long one.

A command is timed as a whole process, an MCP call from the official client, and the page until its last byte.
"""

import http.cookiejar
import json
import subprocess
import tempfile
import urllib.request
from contextlib import contextmanager
from itertools import count
from urllib.parse import urlencode

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.inputs import Prose, give_a_past
from benchmarks.rows import Row, samples_ms
from tests.machines import UBERBOT, Fleet
from tests.mock_model import MockModel

SIZES = [100, 100_000]
"""Memories, and as many entries. The larger is ten times what years of use would leave."""
BUDGETS_MS = {
    ("recall a name", "client"): 10,
    ("recall a question", "client"): 10,
    ("remember", "command"): 150,
    ("status", "command"): 200,
}
_SAMPLES = {"client": 31, "MCP": 15, "page": 15, "command": 5}
_FEWER = {"forget": 3, "doctor": 3, "backup": 3, "export": 1}


class Browser:
    def __init__(self, machine):
        jar = urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), jar)
        with self._opener.open(machine.web().url) as page:
            self._url = page.url

    def open(self, path):
        return self._opener.open(self._url + path)

    def show(self, **query):
        with self.open(f"?{urlencode(query)}") as page:
            assert b"</html>" in page.read()

    def do(self, verb, **arguments):
        headers = {"origin": self._url.rstrip("/")}
        self._opener.open(
            urllib.request.Request(f"{self._url}do/{verb}", json.dumps(arguments).encode(), headers)
        ).close()


@contextmanager
def _mcp(machine):
    client = Client(StdioServerParameters(command=UBERBOT, args=["mcp"], env=machine.env))
    with start_blocking_portal("trio") as portal, portal.wrap_async_context_manager(client) as session:

        def use(tool, /, **arguments):
            assert not (result := portal.call(session.call_tool, tool, arguments)).is_error, result

        yield use


def _features(machine, tool, page, prose):
    """By feature and interface, one use."""
    numbers, doomed, root = count(), count(), machine.folder.path.parent

    def command(*arguments):
        subprocess.run([UBERBOT, *arguments], env=machine.env, capture_output=True, check=True)

    def fresh():
        return f"new-{next(numbers)}"

    def old():
        return f"note {next(doomed)}"

    def recall(query):
        return {
            "client": lambda: machine.recall(query()),
            "MCP": lambda: tool("recall", query=query()),
            "page": lambda: page.show(tab="memory", q=query()),
            "command": lambda: command("recall", query()),
        }

    return {
        "recall a name": recall(prose.name),
        "recall a question": recall(lambda: prose.text(6)),
        "remember": {
            "client": lambda: machine.remember(fresh(), prose.text()),
            "MCP": lambda: tool("remember", key=fresh(), text=prose.text()),
            "page": lambda: page.do("remember", key=fresh(), text=prose.text()),
            "command": lambda: command("remember", fresh(), prose.text()),
        },
        "forget": {
            "client": lambda: machine.forget(old()),
            "MCP": lambda: tool("forget", key=old()),
            "page": lambda: page.do("forget", key=old()),
            "command": lambda: command("forget", old()),
        },
        "conflicts": {"client": machine.conflicts, "command": lambda: command("conflicts")},
        "status": {
            "client": machine.status,
            "MCP": lambda: tool("plane_read"),
            "page": lambda: page.show(tab="status"),
            "command": lambda: command("status"),
        },
        "report a thread": {
            "client": lambda: machine.report_thread(fresh(), "working"),
            "command": lambda: command("thread", "report", fresh(), "--state", "working"),
        },
        "a whole turn": {
            "client": lambda: machine.say(prose.text(10)),
            "command": lambda: command("say", prose.text(10)),
        },
        "the latest entries": {"client": machine.follow, "page": lambda: page.show(tab="chat")},
        "post to a room": {
            "client": lambda: machine.post("hall", prose.text()),
            "MCP": lambda: tool("room_post", room="hall", text=prose.text()),
            "page": lambda: page.do("post", room="hall", text=prose.text()),
            "command": lambda: command("room", "post", "hall", prose.text()),
        },
        "add a routine": {
            "client": lambda: machine.add_routine(fresh(), cron="0 9 * * 1-5", remind=prose.text()),
            "MCP": lambda: tool("routine_add", name=fresh(), cron="0 9 * * 1-5", remind=prose.text()),
            "command": lambda: command("routine", "add", fresh(), "--cron", "0 9 * * 1-5", "--remind", prose.text()),
        },
        "list 51 routines": {
            "client": machine.routines,
            "MCP": lambda: tool("routine_list"),
            "page": lambda: page.show(tab="routines"),
            "command": lambda: command("routine", "list"),
        },
        "doctor": {"command": lambda: command("doctor")},
        "backup": {"command": lambda: command("backup", f"{root}/{fresh()}")},
        "export": {"command": lambda: command("export", f"{root}/{fresh()}")},
    }


def rows():
    for size in SIZES:
        with tempfile.TemporaryDirectory() as root, Fleet(root) as fleet, MockModel() as model:
            (desk,), prose = fleet.joined("desk"), Prose()
            give_a_past(desk, prose, memories=size, entries=size)
            desk.start("--web", fleet.port().address)
            desk.set_model("openai", url=model.url, model="m")
            desk.say("This imports the SDK.")
            with _mcp(desk) as tool:
                for feature, uses in _features(desk, tool, Browser(desk), prose).items():
                    for interface, use in uses.items():
                        case = f"{feature}, by {interface}, {size:,} memories"
                        samples = samples_ms(use, _FEWER.get(feature) or _SAMPLES[interface])
                        budget_ms = BUDGETS_MS.get((feature, interface))
                        yield Row.within(case, "ms", samples, budget_ms) if budget_ms else Row(case, "ms", samples)
