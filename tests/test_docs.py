import re
from pathlib import Path

import pytest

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
