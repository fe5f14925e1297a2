"""`uberbot status`, `home` and `zone`."""

from collections.abc import Iterator

import click

from uberbot.app.cli.asking import bot_option, machine, report, table
from uberbot.app.cli.output import json_option
from uberbot.app.cli.routine import routine_cells
from uberbot.app.client import Record


def _home_line(home: Record) -> str:
    return (
        f"Home: {home.holder or 'not known yet'} (term {home.term}{f', chosen: {home.chosen}' if home.chosen else ''})"
    )


def _machine_cells(row: Record, me: str) -> tuple[object, ...]:
    state = "this machine" if row.name == me else "away" if row.away else "linked" if row.direct else "relayed"
    return row.name, state, "replica" * row.replica, row.problem


def _lines(status: Record) -> Iterator[str]:
    if status.uberbot:
        yield f"Uberbot: {status.uberbot.name}"
        yield _home_line(status.home)
    elif not status.offers:
        yield "No uberbot yet. Make a bot with `uberbot bot new NAME`, then `uberbot promote NAME`."
    for offer in status.offers:
        command = f"uberbot join {offer.uid}" if len(status.offers) > 1 else "uberbot join"
        if status.uberbot:
            yield f"{offer.machine} has another uberbot, {offer.name}. Nothing is merged; choose one."
            yield f"  To take that one, run `uberbot demote`, then `{command}`. To keep this one, do so there."
        else:
            yield f"{offer.machine} offers the uberbot {offer.name}. Run: {command}"
    yield "Machines:"
    yield from table((_machine_cells(row, status.machine) for row in status.machines), empty="", indent="  ")
    if status.bots:
        yield "Bots: " + ", ".join(bot.name for bot in status.bots)
    if status.routines:
        yield "Routines:"
        yield from table(((row.bot, *routine_cells(row)) for row in status.routines), empty="", indent="  ")


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the machines, the uberbot or its offer, the home and the routines."""
    answer = machine().status()
    report(as_json, answer, _lines(answer))


@click.command()
@click.argument("choice", required=False, type=click.Choice(["here", "auto"]))
@json_option
def home(choice: str | None, as_json: bool) -> None:
    """Show which machine runs the uberbot, or choose it.

    `here` makes this machine the home, now and whenever it returns. `auto` clears that choice.
    """
    answer = machine().home(choice)
    report(as_json, answer, [_home_line(answer)])


@click.command()
@click.argument("name", metavar="[ZONE]", required=False)
@bot_option
@json_option
def zone(name: str | None, bot: str | None, as_json: bool) -> None:
    """Show or set your time zone, such as Europe/Berlin, for every machine."""
    answer = machine().zone(name, bot=bot)
    report(as_json, {"zone": answer}, [answer])
