"""Real `uberbot up` processes on loopback, for the tests and the benchmarks."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import uberbot
from uberbot.app.client import Client

UBERBOT = str(Path(sys.executable).with_name("uberbot"))
PATIENCE_S = 60


def until(probe, pause_s=0.02):
    """The first true value of `probe`. A refusal counts as not yet."""
    deadline_s, last = time.monotonic() + PATIENCE_S, None
    while time.monotonic() < deadline_s:
        try:
            if last := probe():
                return last
        except uberbot.Refused as refusal:
            last = refusal
        time.sleep(pause_s)
    raise AssertionError(f"still {last!r} after {PATIENCE_S} s")


class Port:
    """Bound but not listening. It refuses callers, and no other test can be given it, while its machine is down."""

    def __init__(self):
        self._socket = socket.socket()
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.bind(("127.0.0.1", 0))
        self.number = self._socket.getsockname()[1]
        self.address = f"127.0.0.1:{self.number}"
        if sys.platform != "linux":  # Only Linux lets a listener share it.
            self.close()

    def close(self):
        self._socket.close()


class Machine(Client):
    def __init__(self, home, name, port, grace):
        super().__init__(home)
        self.name, self.port, self.process = name, port, None
        self.log = Path(f"{home}.log")
        self.env = os.environ | {"UBERBOT_HOME": str(home), "UBERBOT_GRACE": grace, "TZ": "Europe/Berlin"}

    def launch(self, *options):
        command = [UBERBOT, "up", "--name", self.name, "--listen", self.port.address, "--web", "off", *options]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        return self

    def ready(self):
        def answers():
            assert self.process.poll() is None, self.log.read_text()
            return self.status()

        until(answers)
        return self

    def start(self, *options):
        return self.launch(*options).ready()

    def end(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_S)

    def run(self, *arguments):
        return subprocess.run(
            [UBERBOT, *arguments], env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60
        )

    def json(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def sees(self, other):
        return next((row for row in self.status().machines if row.name == other.name), None)

    def stored_bytes(self):
        return b"".join(path.read_bytes() for path in self.folder.path.glob("uberbot.db*"))


class Fleet:
    def __init__(self, root):
        self.root, self.machines, self._ports = Path(root), [], []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for machine in self.machines:
            machine.close()
            if machine.process:
                with suppress(ProcessLookupError):
                    machine.end(signal.SIGKILL)
        for port in self._ports:
            port.close()

    def port(self):
        self._ports.append(Port())
        return self._ports[-1]

    def add(self, name, grace="10m", folder=None):
        self.machines.append(Machine(self.root / (folder or name), name, self.port(), grace))
        return self.machines[-1]

    def up(self, *names, grace="10m"):
        return [machine.ready() for machine in [self.add(name, grace).launch() for name in names]]

    def joined(self, *names, grace="10m"):
        """Linked each to each, and all with a replica of Ada, which the first promoted."""
        first, *others = machines = self.up(*names, grace=grace)
        first.new_bot("Ada")
        first.promote("Ada")
        for other in others:
            other.link(first.invite().invite)
            until(other.join)
        for machine in machines:
            until(lambda m=machine: [row.direct and row.replica for row in m.status().machines] == [True] * len(names))
        return machines
