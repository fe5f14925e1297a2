"""`uberbot hooks`."""

import click

from uberbot.app import hooks as settings
from uberbot.app.cli.asking import home_path, report
from uberbot.app.cli.output import json_option
from uberbot.app.folder import Folder
from uberbot.core.errors import BadInput, Refused
from uberbot.core.limits import APPROVAL_WAIT_S_MAX
from uberbot.core.timetext import format_duration, parse_duration

_agents_argument = click.argument("names", metavar="[claude|codex]...", nargs=-1, type=click.Choice(settings.AGENTS))


@click.group()
def hooks() -> None:
    """Show your Claude Code and Codex threads in the status plane."""


def _agents(names: tuple[str, ...]) -> list[settings.Agent]:
    """Those named, or else those that have been used here."""
    found = [agent for agent in settings.AGENTS.values() if agent.settings.parent.is_dir()]
    return [settings.AGENTS[name] for name in dict.fromkeys(names)] or found


@hooks.command()
@_agents_argument
@click.option(
    "--wait",
    metavar="DURATION",
    help="How long an approval can be answered from the plane. Codex holds its own prompt back meanwhile."
    "  [default: 5m for Claude Code, 0 for Codex]",
)
@json_option
def install(names: tuple[str, ...], wait: str | None, as_json: bool) -> None:
    """Add the hooks to an agent's settings, or to those of every agent found."""
    wait_s = None if wait is None else parse_duration(wait)
    if wait_s and wait_s > APPROVAL_WAIT_S_MAX:
        raise BadInput(f"--wait {wait} is over the limit of {format_duration(APPROVAL_WAIT_S_MAX)}; shorten it")
    if not (agents := _agents(names)):
        raise Refused("found neither ~/.claude nor ~/.codex; name the agent, as in `uberbot hooks install claude`")
    done, lines = [], []
    for agent in agents:
        changed = settings.install(agent, Folder(home_path()).path, agent.wait_s if wait_s is None else wait_s)
        done.append({"agent": agent.name, "file": str(agent.settings), "changed": changed})
        lines.append(f"{agent.title}: hooks {'added to' if changed else 'are already in'} {agent.settings}")
        lines += [f"  {agent.afterwards}"] * changed
    report(as_json, done, lines)


@hooks.command()
@_agents_argument
@json_option
def remove(names: tuple[str, ...], as_json: bool) -> None:
    """Take the hooks out again, and nothing else."""
    done, lines = [], []
    for agent in _agents(names):
        changed = settings.remove(agent)
        done.append({"agent": agent.name, "file": str(agent.settings), "changed": changed})
        lines.append(f"{agent.title}: {'hooks removed from' if changed else 'no hooks of ours in'} {agent.settings}")
    report(as_json, done, lines or ["Found no agent's settings, so there is nothing to remove."])
