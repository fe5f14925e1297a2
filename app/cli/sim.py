"""`uberbot sim`."""

import shlex
import sys
import textwrap
from dataclasses import replace
from pathlib import Path

import click

from uberbot.app.cli.output import json_option, print_json, print_line, printable
from uberbot.core.errors import BadInput
from uberbot.core.timetext import format_duration
from uberbot.sim import Result, Scenario, run
from uberbot.sim.cluster import EngineName
from uberbot.sim.narration import Narrator

_COLOURS = {"fault": "magenta", "lease": "cyan", "merge": "green", "warning": "yellow"}

seed_option = click.option("--seed", type=int, help="Overrides the scenario's seed.")
engine_option = click.option("--engine", type=click.Choice(["trio", "step"], case_sensitive=False))


@click.group()
def sim() -> None:
    """Run the real actors on a virtual network, and check the promises."""


@sim.command("list")
@json_option
def list_scenarios(as_json: bool) -> None:
    """List the bundled scenarios."""
    abouts = {name: Scenario.load(name).about for name in Scenario.bundled()}
    if as_json:
        print_json([{"name": name, "about": about} for name, about in abouts.items()])
        return
    width = max(map(len, abouts)) + 2
    for name, about in abouts.items():
        click.echo(textwrap.fill(about, 100, initial_indent=name.ljust(width), subsequent_indent=" " * width))


@sim.command("run")
@click.argument("source", metavar="[SCENARIO]", default="split")
@seed_option
@engine_option
@click.option(
    "--history", type=click.Path(dir_okay=False, path_type=Path), help="Write the history here, as JSON Lines."
)
@json_option
def run_scenario(source: str, seed: int | None, engine: EngineName | None, history: Path | None, as_json: bool) -> None:
    """Play SCENARIO, a bundled name or a TOML file, and judge it.

    With none, it plays a partition of three machines. The engine is trio, unless the scenario names another.
    """
    scenario = Scenario.load(source)
    if history and history.exists() and Path(source).exists() and history.samefile(source):
        raise BadInput(f"--history {history} would overwrite the scenario; choose another file")
    result = run(scenario, seed, engine=engine or scenario.engine or "trio")
    replay = shlex.join(
        ["uberbot", "sim", "run", source, "--seed", str(result.seed), "--engine", str(result.scenario.engine)]
    )
    checks = [
        check if check.ok else replace(check, detail=f"{check.detail}. Replay: {replay}") for check in result.checks
    ]
    result = replace(result, checks=checks)
    if history:
        try:
            result.save_history(history)
        except OSError as error:
            raise BadInput(f"cannot write --history {history}: {error.strerror}") from None
    if as_json:
        print_json(result.to_json())
    else:
        _tell(result)
    sys.exit(0 if result.ok else 1)


def _tell(result: Result) -> None:
    scenario, narrator = result.scenario, Narrator(result)
    for line in textwrap.wrap(scenario.about, 100):
        print_line(line)
    lasting, grace = format_duration(result.simulated_s), format_duration(scenario.grace)
    setting = f"grace {grace} · times in {scenario.zone} · seed {result.seed} · {scenario.engine} engine"
    print_line(f"{', '.join(scenario.machines)} · {lasting} · {setting}")
    print_line()
    for entry in narrator.timeline():
        text = click.style(printable(entry.text), fg=_COLOURS.get(entry.tone), bold=entry.tone == "fault")
        click.echo(f"{click.style(narrator.clock(entry.t), dim=True)}  {text}")
    print_line()
    for line in narrator.ending():
        print_line(line)
    print_line()
    for check in result.checks:
        mark = click.style("pass", fg="green") if check.ok else click.style("FAIL", fg="red", bold=True)
        click.echo(f"{mark}  {check.name:<13}  {printable(check.detail)}")
