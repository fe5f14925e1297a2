"""What the commands that talk to a running machine share."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import click

from uberbot.app.cli.output import print_json, print_line, printable
from uberbot.app.client import Client

bot_option = click.option("--bot", metavar="NAME", help="Which bot.  [default: the uberbot, or else the only bot]")

FREE_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
"""For a command whose arguments are a person's words, which may begin with a dash."""


def home_path() -> str | None:
    path: str | None = click.get_current_context().find_root().params["home"]
    return path


def machine() -> Client:
    return click.get_current_context().with_resource(Client(home_path()))


def report(as_json: bool, value: object, lines: Iterable[str]) -> None:
    if as_json:
        print_json(value)
    else:
        for line in lines:
            print_line(line)


def table(rows: Iterable[Sequence[object]], *, empty: str, indent: str = "") -> list[str]:
    cells = [[printable(str(cell or "")) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 40) for column in zip(*cells, strict=True)]
    return [indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells] or [indent + empty]


def local_time(instant: str, zone: str) -> str:
    from zoneinfo import ZoneInfo

    return f"{datetime.fromisoformat(instant).astimezone(ZoneInfo(zone)):%a %d %b %Y %H:%M:%S %Z}"
