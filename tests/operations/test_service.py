import logging
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.machines import UBERBOT
from uberbot.app import logs

AWKWARD = 'a b "c" \\d %h $HOME ; <e>&'


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """What the stand-ins for the system's tools were asked. They fail while there is a file named `broken`."""
    tools, record = tmp_path / "tools", tmp_path / "calls"
    tools.mkdir()
    record.touch()
    for tool in "systemctl", "launchctl":
        script = f'echo "$*" >> {record}; echo "state = running"; [ ! -e {tmp_path}/broken ] || ! echo no bus >&2'
        (tools / tool).write_text(f"#!/bin/sh\n{script}\n")
        (tools / tool).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setattr(sys, "argv", [UBERBOT])
    monkeypatch.setattr(sys, "platform", "linux")
    return lambda: record.read_text().splitlines()


def test_a_unit_is_installed_started_and_removed(cli, calls, tmp_path):
    home = tmp_path / "home"
    assert not cli(home, "service", "status", status=1)["installed"]
    unit = Path(cli(home, "service", "install", "--listen", "127.0.0.1:9000")["file"])
    assert unit.parent == tmp_path / ".config/systemd/user"
    assert calls()[:3] == ["--user daemon-reload", f"--user enable {unit.name}", f"--user restart {unit.name}"]
    text = unit.read_text()
    assert all(line in text for line in ['"--listen" "127.0.0.1:9000"', "Restart=on-failure", "By=default.target"])
    assert "sk-secret" not in text
    assert cli(home, "service", "status")["running"]
    assert cli(tmp_path / "other", "service", "status", status=1)["file"] != str(unit)
    assert not cli(home, "service", "uninstall")["installed"]
    assert f"--user disable --now {unit.name}" in calls()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed (Debian: systemd)")
def test_systemd_accepts_the_unit_and_reads_every_argument_literally(cli, calls, tmp_path):
    unit = cli(tmp_path / AWKWARD, "service", "install")["file"]
    environment = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
    command = ["systemd-analyze", "--user", "--man=no", "verify", unit]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, [line for line in done.stderr.splitlines() if "uberbot" in line]) == (0, [])
    dump = subprocess.run(command, env=environment | {"SYSTEMD_LOG_LEVEL": "debug"}, capture_output=True, text=True)
    assert f'--home "{tmp_path}/a b \\"c\\" \\\\d %h \\$HOME ; <e>&" up' in dump.stdout


def test_an_agent_is_installed_started_and_removed(cli, calls, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    home = tmp_path / AWKWARD
    file = Path(cli(home, "service", "install", "--name", "<desk>")["file"])
    agent = plistlib.loads(file.read_bytes())
    assert agent["ProgramArguments"] == [
        UBERBOT,
        "--home",
        str(home),
        "up",
        "--log",
        f"{home}/uberbot.log",
        "--name",
        "<desk>",
    ]
    assert (agent["RunAtLoad"], agent["KeepAlive"]) == (True, {"SuccessfulExit": False})
    assert f"bootstrap gui/{os.getuid()} {file}" in calls()
    cli(home, "service", "uninstall")
    assert not file.exists()


def test_a_mistake_or_a_refusal_leaves_no_service(cli, calls, tmp_path):
    assert "not an address" in cli(tmp_path / "home", "service", "install", "--listen", "a b", status=2)
    assert "--lisen" in cli(tmp_path / "home", "service", "install", "--lisen", status=2)
    assert "control characters" in cli(tmp_path / "a\nExecStartPre=b", "service", "install", status=2)
    assert calls() == []
    (tmp_path / "broken").touch()
    assert "no bus" in cli(tmp_path / "home", "service", "install", status=1)
    assert list(tmp_path.rglob("*.service")) == []


@pytest.fixture
def log(tmp_path):
    logger = logging.Logger("machine")
    logger.addHandler(logs.handler(str(tmp_path / "new/log")))
    yield logger
    logger.handlers[0].close()


def test_the_log_is_bounded_and_private(log, tmp_path):
    for _ in range(3000):
        log.warning("%s", "x" * 9999)
    files = [path.stat() for path in (tmp_path / "new").iterdir()]
    assert len(files) == logs.OLD_FILES_MAX + 1
    assert all(file.st_size <= logs.FILE_BYTES_MAX and not file.st_mode & 0o77 for file in files)


def test_the_log_quotes_no_exception_and_no_peer_can_forge_a_line(log, tmp_path):
    memory = "my PIN"
    try:
        int(memory)
    except ValueError:
        log.exception("link with %s", "peer\n2027-01-01 holding term 9\x1b[2J")
    first, *rest = (tmp_path / "new/log").read_text().splitlines()
    assert first.endswith(r"peer\n2027-01-01 holding term 9\x1b[2J")
    assert (rest[-1], memory in "".join(rest)) == ("ValueError", False)
