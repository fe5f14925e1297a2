"""The commands and the client, against real machines."""

import json
import re
import shlex
import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import uberbot
from tests.machines import Fleet, until
from uberbot import BadInput, Refused
from uberbot.app.cli import main


def command(machine, *arguments, status=0):
    """Runs in this process, which saves an interpreter's start."""
    done = CliRunner().invoke(main, ["--home", str(machine.folder.path), *arguments], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return json.loads(done.stdout) if "--json" in arguments else done.stderr if status else done.stdout


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    # Deeper than a socket's address can be.
    root = tmp_path_factory.mktemp("commands") / ("deep" * 30 if sys.platform == "linux" else "")
    root.mkdir(exist_ok=True)
    with Fleet(root) as fleet:
        yield fleet.joined("desk")[0]


def test_the_readme_walk_through_works_as_written(fleet):
    section = (Path(__file__).parents[2] / "README.md").read_text().split("## Two machines")[1].split("\n## ")[0]
    lines = re.findall(r"^(desk|laptop)\$ uberbot (.*)\n((?:(?!desk\$|laptop\$|```).+\n)*)", section, re.M)
    machines, invite = {}, None
    assert len(lines) >= 10
    for name, line, shown in lines:
        arguments = [invite if word.startswith("uberbot1-") else word for word in shlex.split(line, comments=True)]
        if arguments[0] == "up":
            machines[name] = fleet.add(name).start(*arguments[1:])
            continue

        def prints_as_shown(machine=machines[name], arguments=arguments, shown=shown):
            done = machine.run(*arguments)
            assert done.returncode == 0, done.stderr
            return re.match(re.escape(shown).replace("…", ".*"), done.stdout) and done.stdout

        printed = until(prints_as_shown)
        invite = printed.strip() if arguments == ["invite"] else invite
    until(lambda: machines["desk"].recall() == machines["laptop"].recall() != [])


def test_a_bot_is_promoted_joined_demoted_and_left(fleet):
    desk, laptop = fleet.up("desk", "laptop")
    laptop.link(desk.invite().invite)
    own = Path(command(desk, "bot", "new", "Ada", "--persona", "dry", "--look", "🦉", "--json")["folder"])
    (own / "notes.txt").write_text("mine")
    command(desk, "remember", "tea", "oolong")
    command(desk, "routine", "add", "once", "--at", "in 0.1s", "--remind", "now")
    command(desk, "routine", "add", "daily", "--cron", "@yearly", "--remind", "later", "--pin", "here")
    until(lambda: [run.state for run in desk.runs("once")] == ["ran"])
    assert b"oolong" not in laptop.stored_bytes()
    assert "no linked machine offers" in command(laptop, "join", status=1)

    desk.folder.backups.write_text("in the way")
    assert "nothing was changed" in command(desk, "promote", "Ada", status=1)
    assert (desk.status().uberbot, desk.get("tea")) == (None, "oolong")
    desk.folder.backups.unlink()
    promoted = command(desk, "promote", "Ada", "--json")
    backup = Path(promoted["backup"])
    assert (backup / "home/notes.txt").read_text() == Path(promoted["folder"], "notes.txt").read_text() == "mine"
    assert "oolong" in [json.loads(line)["value"] for line in (backup / "events.jsonl").read_text().splitlines()]
    assert until(lambda: laptop.status().offer) == {
        "uid": promoted["uid"],
        "name": "Ada",
        "look": "🦉",
        "machine": "desk",
    }

    laptop.new_bot("Ada")
    assert "already has a bot named" in command(laptop, "join", status=1)
    laptop.promote("Ada")
    until(lambda: "has another uberbot" in command(desk, "status"))
    assert "already has an uberbot" in command(laptop, "join", status=1)
    assert laptop.get("tea") is None
    command(laptop, "demote")
    command(laptop, "bot", "edit", "Ada", "--name", "Old Ada")
    command(laptop, "join")
    assert (laptop.get("tea"), laptop.zone(), laptop.profile().persona) == ("oolong", "Europe/Berlin", "dry")
    assert ([bot.name for bot in laptop.bots()], desk.bots(), laptop.status().offer) == (["Old Ada"], [], None)
    assert [(run.machine, run.state) for run in laptop.runs("once")] == [("desk", "ran")]

    until(lambda: desk.sees(laptop).replica)
    demoted = command(desk, "demote", "--json")
    assert (demoted["unpinned"], "daily" in demoted["paused"]) == (["daily"], True)
    until(lambda: laptop.home().holder == "laptop" and not laptop.sees(desk).replica)
    desk.remember("tea", "only here")
    command(desk, "bot", "rm", "Ada")
    assert b"only here" not in desk.stored_bytes()
    desk.join()
    assert command(desk, "home", "here", "--json") == {"holder": "desk", "term": 3, "chosen": "desk"}
    assert "oolong" in Path(command(desk, "leave", "--json")["backup"], "events.jsonl").read_text()
    until(lambda: laptop.home() == {"holder": "laptop", "term": 4, "chosen": None})
    assert (laptop.get("tea"), desk.bots(), desk.log.read_text().count("Reminder")) == ("oolong", [], 1)


def test_sync_returns_when_the_peers_have_everything_and_names_who_has_not(fleet):
    desk, laptop = fleet.joined("desk", "laptop")
    for number in range(50):
        desk.remember("key", str(number))
    desk.sync()
    assert (laptop.get("key"), desk.json("sync")) == ("49", {"synced": ["laptop"], "others": []})
    laptop.end()
    assert until(lambda: "No direct link with laptop" in desk.run("sync").stdout)


def test_text_stays_text(desk):
    command(desk, "remember", "-5°", "- hail \x1b[2J\nsoon")
    assert command(desk, "recall", "hail") == "-5°  - hail \\x1b[2J\\nsoon\n"
    assert "backup quotes it" in command(desk, "forget", "-5°")
    assert command(desk, "recall", "hail", "--json") == []
    desk.remember("big", big := "ü" * (1 << 19))
    assert desk.get("big") == big


def test_space_page_and_zone_can_be_set_and_read(desk, tmp_path):
    (tmp_path / "page").write_text("<p>é</p>", encoding="utf-8-sig")
    command(desk, "bot", "edit", "--space", "notes", "--page-file", str(tmp_path / "page"))
    shown = command(desk, "bot", "show", "--json")
    assert (shown["space"], shown["page"]) == ("notes", "<p>é</p>")
    assert command(desk, "zone", "asia/tokyo") == command(desk, "zone") == "Asia/Tokyo\n"


def test_a_routine_is_added_paused_pinned_and_removed(desk):
    added = command(desk, "routine", "add", "r", "--cron", "0 9 * * *", "--zone", "Asia/Tokyo", "--prompt", "hello")
    assert len(re.findall(r"T00:00:00Z .* 09:00:00 JST", added)) == 3
    command(desk, "routine", "pause", "r")
    assert "paused" in command(desk, "routine", "list")
    command(desk, "routine", "resume", "r")
    command(desk, "routine", "edit", "r", "good morning")
    command(desk, "routine", "pin", "r", "desk")
    until(lambda: [(row.pin, row.state, row.text) for row in desk.routines()] == [("desk", "waiting", "good morning")])
    assert "pinned to desk" in command(desk, "status")
    command(desk, "routine", "rm", "r")
    assert command(desk, "routine", "list", "--json") == []


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("remember '' text", 2, "one line of visible text"),
        ("remember k \udcff", 2, "UTF-8"),
        ("remember k t --bot Adda", 1, "did you mean 'Ada'"),
        ("routine add x --remind t", 2, "exactly one of --cron"),
        ("routine add x --at '3/4/2099 9am' --remind t", 2, "ambiguous"),
        ("routine add x --at 2020-01-01T00:00Z --remind t", 2, "has passed"),
        ("routine add x --every 1m --remind t --pin dusk", 1, "did you mean 'desk'"),
        ("routine runs x", 1, "unknown routine"),
        ("link uberbot1-cut", 2, "whole invite"),
        ("unlink desk", 2, "is this machine"),
        ("bot new Ada", 1, "already has a bot"),
        ("bot rm Ada", 1, "is the uberbot"),
        ("promote Ada", 1, "already this machine's uberbot"),
        ("zone Berlin", 2, "Europe/Berlin"),
        ("up --listen a:b", 2, "HOST:PORT"),
        ("up --name here", 2, "choose another name"),
        ("--home /nonexistent status", 1, "start it with `uberbot up`"),
    ],
)
def test_a_mistake_gets_its_reason_and_status(desk, line, status, message):
    assert message in command(desk, *shlex.split(line), status=status)


def test_a_home_has_one_process_and_one_owner(desk):
    second = desk.run("up", "--listen", "127.0.0.1:0")
    assert (second.returncode, "already up" in second.stderr) == (1, True)
    paths = [desk.folder.path, *desk.folder.path.rglob("*")]
    assert {desk.folder.socket, desk.folder.store, desk.folder.identity} <= set(paths)
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_malformed_request_is_refused_and_a_stalled_client_holds_up_nobody(desk):
    with socket.socket(socket.AF_UNIX) as raw, desk.folder.socket_address() as address:
        raw.connect(address)
        raw.sendall(b'nonsense\n[]\n{"verb": "remember"}\n' + b"[" * 100_000 + b'\n{"verb": "sta')
        answers = raw.makefile()
        assert [list(json.loads(answers.readline())) for _ in range(4)] == [["bad_input"]] * 4
        with uberbot.connect(desk.folder.path) as client:
            with pytest.raises(BadInput, match="must be str"):
                client.remember("k", None)
            with pytest.raises(BadInput, match="over the limit"):
                client.remember("k", "x" * (33 << 20))
            with pytest.raises(Refused, match="unknown bot"):
                client.get("k", bot="nobody")
            assert client.get("k") is None


def test_a_command_imports_neither_trio_nor_the_actors(desk):
    script = "from uberbot.app.cli import main; import sys; main(['remember', 'a', 'b'], standalone_mode=False)"
    done = subprocess.run([sys.executable, "-c", f"{script}; print(*sys.modules)"], env=desk.env, capture_output=True)
    modules = set(done.stdout.decode().split())
    assert "uberbot.app.client" in modules
    assert not modules & {"trio", "cattrs", "sqlite3", "uberbot.actors", "uberbot.sim"}
