import json
import shutil
import signal
import stat
import zipfile
from pathlib import Path

import pytest

from tests.machines import until
from uberbot import Refused

FORMATS = Path(__file__).with_name("formats")


def test_a_machine_restored_from_an_old_backup_rejoins_and_loses_nothing_that_a_peer_has(fleet, cli, tmp_path):
    desk, laptop = fleet.joined("desk", "laptop")
    home, file = laptop.folder.path, tmp_path / "laptop.backup"
    laptop.remember("old", "from before the backup")
    laptop.call(
        "set_model", backend="openai", url=f"http://{fleet.port().address}", model="m", key_env="K", key="sk-9z"
    )
    notes = laptop.folder.bot(laptop.status().uberbot.uid) / "notes.txt"
    notes.write_text("the bot's own")
    invite = laptop.invite().invite
    assert cli(home, "backup", file)["machine"] == "laptop"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with zipfile.ZipFile(file) as archive:
        assert b"sk-9z" in laptop.folder.model.read_bytes()
        assert not any(b"sk-9z" in archive.read(name) for name in archive.namelist())
    assert "already up" in cli(home, "restore", file, status=1)

    laptop.remember("later", "only the peer has this")
    laptop.add_routine("once", at="in 1s", remind="stretch", pin="here")
    until(lambda: [run.state for run in desk.runs("once")] == ["ran"])
    laptop.end(signal.SIGKILL)
    shutil.rmtree(home)
    desk.remember("missed", "while it was gone")
    cli(home, "restore", file)
    laptop.start().remember("new", "after the restore")

    for machine in desk, laptop:
        until(lambda m=machine: [row.key for row in m.recall()] == ["later", "missed", "new", "old"])
        assert [(run.state, run.duplicate) for run in machine.runs("once")] == [("ran", False)]
    assert notes.read_text() == "the bot's own"
    with pytest.raises(Refused, match="has been used"):
        desk.link(invite)


@pytest.mark.parametrize("kept", sorted(FORMATS.glob("*.backup")) + sorted(FORMATS.glob("*.db")), ids=lambda p: p.name)
def test_every_format_that_was_ever_written_still_opens(fleet, cli, kept):
    """These files are never made again. A new format adds its own."""
    machine = fleet.add("desk")
    cli(machine.folder.path, "restore", kept.with_suffix(".backup"))
    if kept.suffix == ".db":
        shutil.copy(kept, machine.folder.store)
    machine.start()
    assert {row.key: row.text for row in machine.recall()} == {"dentist": "Tuesday at 9", "café": "zwei\nZeilen"}
    assert [row.key for row in machine.recall("tuesday")] == ["dentist"]
    assert [(row.name, row.pin) for row in machine.routines()] == [("briefing", "desk")]
    assert [(row.role, row.text) for row in machine.call("transcript")] == [("user", "hello"), ("assistant", "hi")]
    assert (machine.profile().persona, machine.zone(), machine.home().holder) == ("Brief.", "Europe/Berlin", "desk")


def repacked(backup, path, **changes):
    with zipfile.ZipFile(backup) as source:
        files = {name: source.read(name) for name in source.namelist()}
    extra = changes.pop("extra", {})
    manifest = json.loads(files["manifest.json"]) | changes
    manifest["files"] += len(extra.keys() - files.keys())
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (files | extra | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda backup, path: path.write_bytes(backup.read_bytes()[:-30]), "not a whole"),
        (lambda backup, path: path.write_bytes(b""), "not a whole"),
        (lambda backup, path: shutil.copy(backup.with_suffix(".db"), path), "not a whole"),
        (lambda backup, path: zipfile.ZipFile(path, "w").close(), "no manifest"),
        (lambda backup, path: None, "not a file"),
        (lambda backup, path: repacked(backup, path, uberbot_backup=2), "upgrade uberbot"),
        (lambda backup, path: repacked(backup, path, files=9), "missing"),
        (lambda backup, path: repacked(backup, path, id="other"), "another machine's"),
        (lambda backup, path: repacked(backup, path, extra={"bots/../../out": "x"}), "no backup does"),
        (lambda backup, path: repacked(backup, path, extra={"model.json": "{}"}), "no backup does"),
        (lambda backup, path: repacked(backup, path, extra={"uberbot.db": "x" * 9999}), "not a database"),
    ],
)
def test_a_truncated_or_foreign_file_restores_nothing(cli, backup, tmp_path, spoil, why):
    spoil(backup, tmp_path / "file")
    assert why in cli(tmp_path / "home", "restore", tmp_path / "file", status=1)
    assert {path.name for path in tmp_path.rglob("*")} <= {"file", "home", "lock"}


def test_a_restore_replaces_nothing(cli, backup, home, contents):
    before = contents(home)
    assert "already has a store" in cli(home, "restore", backup, status=1)
    assert contents(home) == before


def test_a_backup_replaces_only_an_earlier_one_and_never_with_a_damaged_store(cli, home, tmp_path):
    (tmp_path / "thesis").write_text("years of work")
    assert "not a backup of this machine" in cli(home, "backup", tmp_path / "thesis", status=1)
    assert (tmp_path / "thesis").read_text() == "years of work"
    assert "choose a folder that exists" in cli(home, "backup", tmp_path / "nowhere/file", status=1)
    assert cli(home, "backup", tmp_path / "file")["id"] == cli(home, "backup", tmp_path / "file")["id"]
    sound = (tmp_path / "file").read_bytes()
    with (home / "uberbot.db").open("r+b") as store:
        store.seek(2048)
        store.write(b"\xff" * 2048)
    assert "damaged" in cli(home, "backup", tmp_path / "file", status=1)
    assert (tmp_path / "file").read_bytes() == sound
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "home", "thesis"]
