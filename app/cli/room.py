"""`uberbot room`."""

import click

from uberbot.app.cli.asking import FREE_TEXT, machine, report, table
from uberbot.app.cli.output import json_option


@click.group()
def room() -> None:
    """Rooms, where you and the bots of every machine post."""


@room.command("list")
@json_option
def list_rooms(as_json: bool) -> None:
    """List the rooms, with their unread posts and who has posted."""
    rooms = machine().rooms()
    rows = ((each.name, f"{each.unread} unread", ", ".join(each.members)) for each in rooms)
    report(as_json, rooms, table(rows, empty="No rooms. Begin one with: uberbot room post ROOM TEXT"))


@room.command(context_settings=FREE_TEXT)
@click.argument("name", metavar="ROOM")
@click.argument("text")
@click.option("--bot", metavar="NAME", help="Post as this bot.  [default: as yourself]")
@json_option
def post(name: str, text: str, bot: str | None, as_json: bool) -> None:
    """Post to a room, which need not exist yet."""
    report(as_json, machine().post(name, text, bot=bot), [f"Posted to {name}."])


@room.command("open")
@click.argument("name", metavar="ROOM")
@click.option("--count", default=50, show_default=True, help="How many posts.")
@json_option
def open_room(name: str, count: int, as_json: bool) -> None:
    """Print a room's latest posts, and mark it read on every machine."""
    posts = machine().open_room(name, count=count)
    report(as_json, posts, (line for p in posts for line in f"{p.author} ({p.machine}): {p.text}".split("\n")))
