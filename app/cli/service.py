"""`uberbot service`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from uberbot.app.cli.asking import home_path, report
from uberbot.app.cli.output import json_option
from uberbot.app.cli.up import _grace_s, up
from uberbot.app.folder import Folder
from uberbot.app.service import Launchd, Service, Systemd


def _service() -> Service:
    return (Launchd if sys.platform == "darwin" else Systemd)(Folder(home_path()))


@click.group()
def service() -> None:
    """Run this machine from login on, and again after a crash."""


@service.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED, metavar="[OPTIONS OF UP]")
@json_option
def install(options: tuple[str, ...], as_json: bool) -> None:
    """Install the service and start it, in place of any earlier one for this home folder.

    It takes the options of `up`, and keeps the present PATH and UBERBOT_GRACE.
    """
    _check(options)
    installed = _service()
    installed.install(Path(sys.argv[0]).absolute(), options)
    lines = [f"Installed {installed.file}.", f"It logs to {installed.log}. `uberbot doctor` checks the machine."]
    report(as_json, asdict(installed.standing()), lines)


def _check(options: tuple[str, ...]) -> None:
    """A mistake would otherwise show only as a service that keeps failing."""
    from uberbot.core.members import checked_machine_name
    from uberbot.transport.endpoints import Endpoint, parse_address

    given = up.make_context("uberbot up", list(options)).params
    _grace_s()
    Endpoint.parse(given["listen"])
    if given["name"] is not None:
        checked_machine_name(given["name"])
    for address in filter(None, [given["advertise"], *(entry.rpartition("=")[2] for entry in given["dial"])]):
        parse_address(address)


@service.command()
@json_option
def uninstall(as_json: bool) -> None:
    """Stop the service and remove it. The home folder stays."""
    removed = _service()
    line = f"Removed {removed.file}." if removed.file.exists() else "No service is installed for this home folder."
    removed.uninstall()
    report(as_json, asdict(removed.standing()), [line])


@service.command()
@json_option
def status(as_json: bool) -> None:
    """Show whether the service is installed and running. Exits 1 unless it is running."""
    standing = _service().standing()
    if standing.running:
        line = f"{standing.name} is running, and logs to {standing.log}."
    elif standing.installed:
        line = f"{standing.name} is installed but not running; see `uberbot doctor` and {standing.log}."
    else:
        line = "No service is installed for this home folder; run `uberbot service install`."
    report(as_json, asdict(standing), [line])
    click.get_current_context().exit(0 if standing.running else 1)
