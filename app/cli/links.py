"""`uberbot invite`, `link`, `unlink` and `sync`."""

import click

from uberbot.app.cli.asking import machine, report
from uberbot.app.cli.output import json_option


@click.command()
@click.option("--expires", default="1h", show_default=True, metavar="DURATION", help="How long it stays usable.")
@json_option
def invite(expires: str, as_json: bool) -> None:
    """Print a line that links one other machine, once."""
    made = machine().invite(expires)
    report(as_json, made, [made.invite])
    if not as_json:
        click.echo(f"Keep it secret. On the other machine, before {made.expires}, run: uberbot link INVITE", err=True)


@click.command()
@click.argument("invite", nargs=-1, required=True)
@json_option
def link(invite: tuple[str, ...], as_json: bool) -> None:
    """Link with the machine that made INVITE, and with all of its peers."""
    linked = machine().link("".join(invite))
    report(as_json, linked, [f"Linked with {linked.machine}. `uberbot status` shows what it offers."])


@click.command()
@click.argument("name", metavar="MACHINE")
@json_option
def unlink(name: str, as_json: bool) -> None:
    """Shut a machine out, on every machine that hears of it."""
    machine().unlink(name)
    report(as_json, {"machine": name}, [f"Unlinked {name}. It keeps what it has; only a new invite lets it back."])


@click.command()
@json_option
def sync(as_json: bool) -> None:
    """Wait until everything has been exchanged with the linked machines, as before you close the lid."""
    client = machine()
    client.sync()
    status = client.status()
    others = [row for row in status.machines if row.name != status.machine]
    synced, rest = ([row.name for row in others if row.direct == direct] for direct in (True, False))
    lines = [f"In step with {', '.join(synced)}." if synced else "No other machine is linked now."]
    report(as_json, {"synced": synced, "others": rest}, lines + [f"No direct link with {name}." for name in rest])
