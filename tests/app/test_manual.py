"""The manual's examples, as they are typed. The README's two machines have their own test."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.machines import PATIENCE_S, UBERBOT

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ELSEWHERE = {
    "service": "tests/operations/test_service.py",
    "restore": "tests/operations/test_backup.py",
    "drill": "tests/operations/test_drills.py",
    "notify test": "tests/app/test_conversation.py",
    "status --watch": "tests/app/test_plane_commands.py",
    "sim sweep": "tests/sim/test_dask.py",
}
"""These need a stand-in, never end or take minutes, so each is run where it has what it needs."""


def blocks(page, languages):
    return [
        text for language, text in re.findall(r"```(\w*)\n(.*?)```", page.read_text(), re.S) if language in languages
    ]


def test_every_example_command_works(fleet, tmp_path):
    desk = fleet.add("desk").start("--web", fleet.port().address)
    desk.new_bot("Ada")
    desk.promote("Ada")
    (tmp_path / ".claude").mkdir()
    env = {name: value for name, value in desk.env.items() if name not in ("CLAUDE_CONFIG_DIR", "CODEX_HOME")}
    env |= {"HOME": str(tmp_path), "PATH": f"{Path(UBERBOT).parent}:{env['PATH']}", "ANTHROPIC_API_KEY": "unused"}
    text = "".join(block for page in PAGES for block in blocks(page, ("sh", "console", "")))
    lines = dict.fromkeys(re.findall(r"^(?:\$ | *)uberbot (.*?)(?:  +#.*)?$", text, re.M))
    assert len(lines) > 15
    for line in lines:
        if not line.startswith(tuple(ELSEWHERE)):
            desk.set_command("echo", "Done.")  # So that no example reaches a vendor.
            done = subprocess.run(
                f"uberbot {line}",
                shell=True,
                cwd=tmp_path,
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=PATIENCE_S,
            )
            assert done.returncode == ("--rules original" in line), (line, done.stderr)


def test_the_client_example_works(fleet, monkeypatch, capsys):
    (desk,) = fleet.joined("desk")
    monkeypatch.setenv("UBERBOT_HOME", str(desk.folder.path))
    exec(*blocks(ROOT / "docs/commands.md", ["python"]), {})
    assert capsys.readouterr().out == "on the fridge desk\n"


@pytest.mark.parametrize("code", blocks(ROOT / "docs/notebooks.md", ["python"]), ids=["a question", "a sweep"])
def test_a_notebook_example_shows_something(code):
    *steps, last = code.strip().split("\n")
    exec("\n".join(steps), names := {})
    assert type(eval(last, names)).__name__ in ("Picture", "DataFrame")


def test_a_missing_key_is_named_unless_the_name_may_be_the_key(fleet):
    desk = fleet.add("desk")
    desk.env.pop("ANTHROPIC_API_KEY", None)
    command = "model", "set", "anthropic", "--model", "m"
    assert "ANTHROPIC_API_KEY is not set" in desk.start().run(*command).stderr
    refused = desk.run(*command, "--key-env", "sk_secret")
    assert (refused.returncode, "sk_secret" in refused.stderr) == (2, False)
