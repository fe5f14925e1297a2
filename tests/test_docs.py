import re
from pathlib import Path

import click
import pytest

from uberbot.app.cli import main
from uberbot.sim import run
from uberbot.sim.checks import CHECKS
from uberbot.sim.steps import ACTIONS

ROOT = Path(__file__).parents[1]
SCENARIOS = (ROOT / "docs/scenarios.md").read_text()


def block(language):
    return re.search(f"```{language}\n(.*?)```", SCENARIOS, re.S)[1]


def test_the_example_scenario_plays(tmp_path):
    (tmp_path / "example.toml").write_text(block("toml"))
    assert run(tmp_path / "example.toml").ok


def test_the_python_example_runs():
    names = {}
    exec(block("python"), names)
    assert names["world"].holders() != names["other"].holders()


def test_every_step_and_every_promise_is_documented():
    assert [
        verb for verb in ACTIONS if f"`{verb}`" not in SCENARIOS.partition("## Steps")[2].partition("## History")[0]
    ] == []
    assert [name for name in CHECKS if f"| `{name}` |" not in (ROOT / "docs/promises.md").read_text()] == []


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def _commands(group=main, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from _commands(command, (*path, name))


def test_the_reference_has_every_command_and_no_page_has_an_option_that_is_gone():
    commands, reference = dict(_commands()), (ROOT / "docs/commands.md").read_text()
    assert [
        path
        for path in commands
        if not re.search(rf"[`|]({' '.join(path[:-1])} )?(\w+ |\w+\\\|)?{path[-1]}\b", reference)
    ] == []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for words in map(str.split, re.findall(r"(?:`|^|\$ |run )uberbot ([a-z][^`#\n]*)", page.read_text(), re.M)):
            if paths := [path for path in commands if tuple(words[: len(path)]) == path]:
                known = {option for parameter in commands[paths[-1]].params for option in parameter.opts}
                assert {word for word in words if re.fullmatch(r"--[a-z-]+", word)} <= known, words


def test_the_map_names_code_and_tests_that_exist_for_every_promise():
    rows = [
        line.split("|")[1:-1]
        for line in (ROOT / "docs/map.md").read_text().splitlines()
        if "`" in line and line[0] == "|"
    ]
    rows = [row for row in rows if len(row) == 3]
    for _, code, tests in rows:
        assert [path for path in re.findall("`(.*?)`", code) if not (ROOT / path).exists()] == []
        assert [path for path in re.findall("`(.*?)`", tests) if not (ROOT / "tests" / path).exists()] == []
    assert {f"`{name}`" for name in CHECKS} <= {subject.strip() for subject, _, _ in rows}
