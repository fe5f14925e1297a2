"""`uberbot routine`."""

import time
from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

import click

from uberbot.app.cli.output import json_option, print_json, print_line
from uberbot.core.timetext import format_instant, parse_instant, parse_zone


@click.group()
def routine() -> None:
    """Things that the bot does on a schedule."""


@routine.command("next")
@click.option("--cron", required=True, metavar="EXPR", help='As in a crontab, such as "0 9 * * 1-5" or @daily.')
@click.option("--zone", default="UTC", show_default=True, help="An IANA time zone, such as Europe/Berlin.")
@click.option("--after", metavar="INSTANT", help="Such as 2027-03-29T07:00:00Z.  [default: now]")
@click.option("--count", default=5, show_default=True, type=click.IntRange(1, 100_000))
@json_option
def next_slots(cron: str, zone: str, after: str | None, count: int, as_json: bool) -> None:
    """Print when a schedule is next due. Needs no running machine."""
    from uberbot.core.schedules import Cron

    zone = parse_zone(zone)
    after_s = time.time() if after is None else parse_instant(after, zone)
    instants_s = [slot.at_s for slot in islice(Cron.parse(cron).forwards(after_s, zone), count)]
    if as_json:
        print_json([format_instant(at_s) for at_s in instants_s])
        return
    for at_s in instants_s:
        print_line(f"{format_instant(at_s)}  {datetime.fromtimestamp(at_s, ZoneInfo(zone)):%a %d %b %Y %H:%M %Z}")
