import re
import signal
import socket
import subprocess

import pytest

from tests.machines import PATIENCE_S, until
from uberbot.transport import websockets


@pytest.fixture
def faults(cli, monkeypatch):
    monkeypatch.setattr("uberbot.app.doctor._ANSWER_S", PATIENCE_S)
    monkeypatch.setattr("uberbot.app.doctor.network._PROBE_S", PATIENCE_S)

    def examine(home, *options, status=1):
        checks = cli(home, "doctor", *options, status=status)["checks"]
        return {check["name"]: f"{check['detail']}: {check['remedy']}" for check in checks if not check["ok"]}

    return examine


@pytest.fixture
def free():
    return "--listen", "127.0.0.1:0"


def test_a_sound_home_has_no_fault_and_is_left_as_it_was(faults, home, free, contents):
    before = contents(home)
    assert faults(home, *free, status=0) == {}
    assert contents(home) == before


def test_a_folder_with_no_machine_is_not_made(faults, free, tmp_path):
    assert "there is no machine" in faults(tmp_path / "typo", *free)["home"]
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:5000],
        lambda data: b"x" * 99 + data[99:],
        lambda data: data[:2048] + bytes(2048) + data[4096:],
    ],
)
def test_a_damaged_store_is_named_and_left_alone(faults, home, free, contents, spoil):
    (home / "uberbot.db").write_bytes(spoil((home / "uberbot.db").read_bytes()))
    before = contents(home)
    assert re.search("is damaged.*set the store aside", faults(home, *free)["store"])
    assert contents(home) == before


def test_loose_permissions_come_with_the_command_that_mends_them(faults, home, free):
    home = home.rename(home.with_name("it's $HOME"))
    home.chmod(0o755)
    (home / "identity.pem").chmod(0o644)
    subprocess.run(re.search("`(chmod.*)`", faults(home, *free)["permissions"])[1], shell=True, check=True)
    assert faults(home, *free, status=0) == {}


def test_a_port_in_use_is_named(faults, home):
    with socket.create_server(("127.0.0.1", 0)) as other:
        address = f"127.0.0.1:{other.getsockname()[1]}"
        assert f"{address} is in use" in faults(home, "--listen", address)["port"]


def test_what_is_wrong_between_machines_is_named_and_a_damaged_store_is_refilled(
    fleet, faults, contents, tmp_path, monkeypatch
):
    clock = tmp_path / "clock"
    desk, laptop = fleet.add("desk").launch(), fleet.add("laptop").launch("--clock-file", clock)
    desk.ready().new_bot("Ada")
    desk.promote("Ada")
    laptop.ready().link(desk.invite().invite)
    until(laptop.join)
    desk.remember("dentist", "Tuesday")
    laptop.add_routine("water", every="1d", remind="the plants", pin="here")
    until(desk.routines)
    home = desk.folder.path
    assert faults(home, status=0) == {}

    clock.write_text("-2h")
    assert re.search("clock of laptop is [12]h.* behind", faults(home)["clock"])
    clock.write_text("0")
    with monkeypatch.context() as patch:
        patch.setattr(websockets, "PROTOCOL", "uberbot.0")
        assert "laptop runs another version" in faults(home)["version"]
    desk.add_routine("news", every="1d", prompt="Sum it up")
    assert re.search("'news' needs one.*model set", faults(home)["model"])
    desk.remove_routine("news")
    desk.remember("after", "the removal")
    until(lambda: laptop.get("after"))

    laptop.end(signal.SIGKILL)
    until(lambda: desk.sees(laptop).away)
    found = faults(home)
    assert found.keys() == {"peer", "routine"}
    assert "laptop cannot be reached: nothing listens" in found["peer"]
    assert "'water' is pinned to laptop" in found["routine"]
    until(lambda: "cannot link with the peer" in desk.log.read_text())
    before = contents(laptop.folder.path)
    assert faults(laptop.folder.path, status=0) == {}
    assert contents(laptop.folder.path) == before  # Even its write-ahead log, which a kill leaves.

    for path in laptop.folder.path.glob("uberbot.db*"):
        path.write_bytes(b"noise" * 999)
    subprocess.run(re.search("`(mkdir.*?)`", faults(laptop.folder.path)["store"])[1], shell=True, check=True)
    laptop.start().link(desk.invite().invite)
    assert until(lambda: laptop.get("dentist")) == "Tuesday"
    assert next(laptop.folder.path.glob("damaged-*/uberbot.db")).read_bytes() == b"noise" * 999
