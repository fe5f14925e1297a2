import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.app.conftest import fleet  # noqa: F401
from uberbot.app.cli import main

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture
def cli():
    """Runs a command in this process, which saves starting one."""

    def run(home, *arguments, status=0):
        done = CliRunner().invoke(main, ["--home", str(home), *map(str, arguments), "--json"], catch_exceptions=False)
        assert done.exit_code == status, done.output
        return json.loads(done.stdout) if done.stdout else done.stderr

    return run


@pytest.fixture
def backup():
    return FORMATS / "1.backup"


@pytest.fixture
def home(cli, backup, tmp_path):
    """Of a machine that is not up."""
    cli(tmp_path / "home", "restore", backup)
    return tmp_path / "home"


@pytest.fixture
def contents():
    return lambda folder: {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
