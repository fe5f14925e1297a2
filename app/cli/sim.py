"""`uberbot sim`."""

import shlex
import sys
import textwrap
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import click

from uberbot.actors.codec import converter
from uberbot.actors.verbs.deployment import Deployment
from uberbot.app.cli import sim_output
from uberbot.app.cli.asking import machine
from uberbot.app.cli.output import json_option, print_json, print_line
from uberbot.core.errors import BadInput
from uberbot.core.timetext import parse_duration
from uberbot.sim import Scenario, run, search, shrink, sweep
from uberbot.sim.bugs import BUGS, RULES
from uberbot.sim.checks.facts import counted
from uberbot.sim.cluster import EngineName
from uberbot.sim.exporting import scenario_of
from uberbot.sim.fields import within
from uberbot.sim.trial import Trial

F = TypeVar("F", bound=Callable[..., object])

_FILE = click.Path(dir_okay=False, path_type=Path)
_seed_option = click.option("--seed", type=int, help="Overrides the scenario's seed.")
_engine_option = click.option("--engine", type=click.Choice(["trio", "step"], case_sensitive=False))
_history_option = click.option("--history", type=_FILE, help="Write the history here, as JSON Lines.")

_html_option = click.option("--html", type=_FILE, help="Write a report here: one page, with a timeline to zoom.")


def _wrong_rules_options(command: F) -> F:
    rules = click.option("--rules", type=click.Choice(list(RULES), case_sensitive=False), help="Whose rules to run.")
    return rules(click.option("--plant", metavar="BUG", help="Plant one of the bugs that `sim bugs` lists.")(command))


def _spare(source: str, *outputs: Path | None) -> None:
    for output in outputs:
        if output and output.exists() and Path(source).exists() and output.samefile(source):
            raise BadInput(f"writing to {output} would overwrite the scenario; choose another file")
    if len({output.resolve() for output in outputs if output}) < len(list(filter(None, outputs))):
        raise BadInput(f"two options both write to {outputs[0]}; give each a file of its own")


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
        click.echo(textwrap.fill(about, 110, initial_indent=name.ljust(width), subsequent_indent=" " * width))


@sim.command("run")
@click.argument("source", metavar="[SCENARIO]", default="split")
@_seed_option
@_engine_option
@_wrong_rules_options
@_history_option
@_html_option
@json_option
def run_scenario(
    source: str,
    seed: int | None,
    engine: EngineName | None,
    rules: str | None,
    plant: str | None,
    history: Path | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Play SCENARIO, a bundled name or a TOML file, and judge it.

    With none, it plays a partition of three machines. The engine is trio, unless the scenario names another.
    """
    scenario = Scenario.load(source)
    _spare(source, history, html)
    engine = engine or scenario.engine or "trio"
    result = run(scenario, seed, engine=engine, rules=rules, plant=plant)
    replay = ["uberbot", "sim", "run", source, "--seed", str(result.seed), "--engine", engine]
    hint = f". Replay: {shlex.join(replay + Trial(engine, rules, plant).options)}"
    result = replace(result, checks=[c if c.ok else replace(c, detail=c.detail + hint) for c in result.checks])
    if history:
        result.save_history(history)
    if html:
        result.save_report(html)
    if as_json:
        print_json(result.to_json())
    else:
        sim_output.tell_run(result)
    sys.exit(0 if result.ok else 1)


@sim.command("sweep")
@click.option("--seeds", default=1000, show_default=True, type=click.IntRange(min=1))
@click.option("--first-seed", default=0, show_default=True)
@click.option("--jobs", type=click.IntRange(min=1), help="How many processes.  [default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this dask scheduler.")
@_engine_option
@_wrong_rules_options
@click.option("--out", default="findings", show_default=True, metavar="DIR", help="Where shrunk failures are saved.")
@click.option("--stop-after", metavar="N", type=click.IntRange(min=1), help="Stop at the Nth failure.")
@json_option
def sweep_seeds(
    seeds: int,
    first_seed: int,
    jobs: int | None,
    scheduler: str | None,
    engine: EngineName | None,
    rules: str | None,
    plant: str | None,
    out: str,
    stop_after: int | None,
    as_json: bool,
) -> None:
    """Play random scenarios, and shrink each that fails. Ctrl-C keeps what was found."""
    trial = Trial(engine or "step", rules, plant)
    with sim_output.sweep_progress(seeds) as progress:
        found = sweep(
            seeds,
            first_seed,
            jobs=jobs,
            scheduler=scheduler,
            engine=trial.engine,
            rules=rules,
            plant=plant,
            out=out,
            stop_after=stop_after,
            progress=progress,
        )
    if as_json:
        print_json(found.to_json())
    else:
        sim_output.tell_sweep(found, trial)
    sys.exit(1 if found.failures else 130 if found.interrupted else 0)


@sim.command("shrink")
@click.argument("source", metavar="SCENARIO")
@_seed_option
@_engine_option
@_wrong_rules_options
@click.option("--out", required=True, type=_FILE, help="Where to save the smaller scenario.")
@json_option
def shrink_scenario(
    source: str,
    seed: int | None,
    engine: EngineName | None,
    rules: str | None,
    plant: str | None,
    out: Path,
    as_json: bool,
) -> None:
    """Find the smallest story that fails the same check as SCENARIO."""
    _spare(source, out)
    small = shrink(source, seed, engine=engine, rules=rules, plant=plant)
    small.save(out)
    if as_json:
        print_json({"scenario": str(out), "seed": small.seed, "steps": len(small.steps), "detail": small.about})
    else:
        print_line(small.about)
        print_line(f"Saved {counted(len(small.machines), 'machine')} and {counted(len(small.steps), 'step')} as {out}.")


@sim.command("search")
@click.argument("source", metavar="SCENARIO")
@click.option("--depth", required=True, type=click.IntRange(min=0), help="How many choices to explore in each run.")
@_wrong_rules_options
@_history_option
@_html_option
@json_option
def search_orders(
    source: str,
    depth: int,
    rules: str | None,
    plant: str | None,
    history: Path | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Explore every order of a small SCENARIO's deliveries, timers and faults.

    If one fails a check, its story is printed, and --history and --html save it.
    """
    _spare(source, history, html)
    with sim_output.search_progress() as progress:
        found = search(source, depth, rules=rules, plant=plant, progress=progress)
    if found.failure and history:
        found.failure.save_history(history)
    if found.failure and html:
        found.failure.save_report(html)
    if as_json:
        print_json(found.to_json())
    else:
        sim_output.tell_search(found)
    sys.exit(0 if found.ok else 1)


@sim.command("export")
@click.option("--out", type=_FILE, help="Save the scenario here.  [default: standard output]")
@click.option("--duration", default="7d", show_default=True, help="How long the scenario runs, from now.")
@json_option
def export_deployment(out: Path | None, duration: str, as_json: bool) -> None:
    """Write the running deployment as a scenario, to ask "what if" of it.

    It has the machines, links, grace and routine schedules, and no memory or prompt text.
    """
    with within("--duration"):
        duration_s = parse_duration(duration)
    scenario = scenario_of(converter.structure(machine().call("deployment"), Deployment), duration_s)
    if out:
        scenario.save(out)
    if as_json:
        print_json({"scenario": out and str(out), "toml": scenario.to_toml()})
    elif out:
        print_line(scenario.about)
        saved = f"{counted(len(scenario.machines), 'machine')} and {counted(len(scenario.routines), 'routine')}"
        print_line(f"Saved {saved}. Add steps, then play it: {shlex.join(['uberbot', 'sim', 'run', str(out)])}")
    else:
        click.echo(scenario.to_toml(), nl=False)


@sim.command("bugs")
@json_option
def list_bugs(as_json: bool) -> None:
    """List the bugs that --plant can put into the actors."""
    if as_json:
        print_json([{"name": bug.name, "check": bug.check, "summary": bug.summary} for bug in BUGS.values()])
        return
    for bug in BUGS.values():
        print_line(f"{bug.name:<21}{bug.check:<15}{bug.summary}")
