"""The simulator's results, for a person at a terminal. Progress goes to standard error."""

import shlex
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from uberbot.app.cli.output import print_line, printable
from uberbot.core.timetext import format_duration
from uberbot.sim import Result, Sweep
from uberbot.sim.checks.facts import counted
from uberbot.sim.narration import Narrator
from uberbot.sim.searching import Search
from uberbot.sim.trial import Trial

_COLOURS = {"fault": "magenta", "lease": "cyan", "merge": "green", "warning": "yellow"}
_FAILURES_TOLD = 10


def _mark(ok: bool) -> str:
    return click.style("pass", fg="green") if ok else click.style("FAIL", fg="red", bold=True)


def tell_run(result: Result) -> None:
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
        click.echo(f"{_mark(check.ok)}  {check.name:<13}  {printable(check.detail)}")


def tell_sweep(found: Sweep, trial: Trial) -> None:
    print_line("Seeds that reached each rare situation:")
    for name, count in found.situations.items():
        print_line(f"{count:>8,}  {name}{'' if count else '  <- never reached'}")
    print_line()
    for failure in found.failures[:_FAILURES_TOLD]:
        click.echo(f"{_mark(False)}  seed {failure.seed}, {failure.check}: {printable(failure.detail)}")
        replay = shlex.join(["uberbot", "sim", "run", str(failure.path), *trial.options])
        print_line(f"      {counted(len(failure.scenario.steps), 'step')}; replay: {replay}")
    if len(found.failures) > _FAILURES_TOLD:
        print_line(f"      and {len(found.failures) - _FAILURES_TOLD:,} more, in the same folder")
    played = f"{counted(found.seeds, 'seed')}, {found.simulated_s / 3600:,.0f} simulated hours"
    stopped = f"; interrupted before the other {found.planned - found.seeds:,}" if found.interrupted else ""
    click.echo(f"{_mark(found.ok)}  {played}, {counted(len(found.failures), 'failure')}{stopped}")


def tell_search(found: Search) -> None:
    if found.failure:
        tell_run(found.failure)
        print_line()
        extent = "the order above fails; the same search finds it again"
    else:
        extent = "every order was explored" if found.exhausted else "a greater --depth would explore more"
    click.echo(f"{_mark(found.ok)}  {counted(found.states, 'state')}, {counted(found.depth, 'choice')} deep: {extent}")


@contextmanager
def _progress(total: int | None) -> Iterator[Callable[[int, str], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=total)
        yield lambda done, text: bar.update(task, completed=done, description=text)


@contextmanager
def sweep_progress(seeds: int) -> Iterator[Callable[[Sweep], None]]:
    with _progress(seeds) as show:
        yield lambda found: show(found.seeds, f"seeds, {counted(len(found.failures), 'failure')}, time left")


@contextmanager
def search_progress() -> Iterator[Callable[[int], None]]:
    with _progress(None) as show:
        yield lambda states: show(states, "states")
