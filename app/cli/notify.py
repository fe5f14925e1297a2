"""`uberbot notify`."""

import click

from uberbot.app.cli.asking import machine, report
from uberbot.app.cli.output import json_option


@click.group()
def notify() -> None:
    """Choose where this machine sends reminders and the results of routines."""


def _report(as_json: bool, services: list[str]) -> None:
    line = f"This machine notifies you by {' and '.join(services)}."
    report(as_json, services, [line if services else "No target is set here. Try: uberbot notify set ntfy://TOPIC"])


@notify.command("set")
@click.argument("targets", metavar="URL...", nargs=-1, required=True)
@json_option
def set_targets(targets: tuple[str, ...], as_json: bool) -> None:
    """Send to these apprise addresses. They stay on this machine, so set them on each that may run a routine."""
    _report(as_json, machine().set_targets(*targets))


@notify.command()
@json_option
def show(as_json: bool) -> None:
    """Print the services that are set."""
    _report(as_json, machine().call("targets"))


@notify.command()
@json_option
def clear(as_json: bool) -> None:
    """Send no more."""
    _report(as_json, machine().set_targets())


@notify.command()
@json_option
def test(as_json: bool) -> None:
    """Send one now."""
    _report(as_json, machine().call("try_targets"))
