"""`uberbot routine`."""

import time
from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

import click

from uberbot.app.cli.asking import FREE_TEXT, bot_option, local_time, machine, report, table
from uberbot.app.cli.output import json_option, print_json, print_line
from uberbot.app.line import Record
from uberbot.core.timetext import format_instant, parse_instant, parse_zone


@click.group()
def routine() -> None:
    """Things that the bot does on a schedule."""


def _placement(row: Record) -> str:
    now = f"pinned to {row.pin}" if row.pin else str(row.mode)
    return f"{now}; pin to {row.pending_pin} pending" if row.pending_pin else now


def routine_cells(row: Record) -> tuple[str, ...]:
    upcoming = f"next {local_time(row.next[0], row.zone)}" if row.next else ""
    return row.name, row.schedule, _placement(row), row.state, upcoming


@routine.command()
@click.argument("name")
@click.option("--cron", metavar="EXPR", help='As in a crontab, such as "0 9 * * 1-5" or @daily.')
@click.option("--every", metavar="DURATION", help="An interval from now, such as 15m.")
@click.option("--at", metavar="WHEN", help='Once, such as "in 20m", "tomorrow 9am" or "5 March 17:30".')
@click.option("--prompt", metavar="TEXT", help="What to ask the bot.")
@click.option("--remind", metavar="TEXT", help="What to remind you of.")
@click.option("--zone", help="A time zone of its own.  [default: follow yours]")
@click.option("--pin", metavar="MACHINE|here", help="Run on this machine alone, and at most once.")
@click.option("--never-twice", is_flag=True, help="Run only with a majority of today's replicas, and at most once.")
@click.option("--too-late", metavar="DURATION", help="Skip a run that is later than this.  [default: never]")
@bot_option
@json_option
def add(name: str, as_json: bool, **options: str | bool | None) -> None:
    """Add a routine, and print its next runs."""
    row = machine().add_routine(name, **options)
    upcoming = [f"  {instant}  {local_time(instant, row.zone)}" for instant in row.next]
    report(as_json, row, [f"Added {row.name}: {row.schedule}, {_placement(row)}. Next:", *upcoming])


@routine.command("list")
@bot_option
@json_option
def list_routines(bot: str | None, as_json: bool) -> None:
    """List the routines."""
    rows = machine().routines(bot=bot)
    report(as_json, rows, table(map(routine_cells, rows), empty="No routines. See: uberbot routine add --help"))


@routine.command(context_settings=FREE_TEXT)
@click.argument("name")
@click.argument("text")
@bot_option
@json_option
def edit(name: str, text: str, bot: str | None, as_json: bool) -> None:
    """Change a routine's prompt or reminder. For another schedule, remove it and add a new one."""
    machine().reword_routine(name, text, bot=bot)
    report(as_json, {"name": name}, [f"Changed {name}."])


def _simple(command: str, verb: str, done: str, summary: str) -> None:
    @routine.command(command, help=summary)
    @click.argument("name")
    @bot_option
    @json_option
    def run(name: str, bot: str | None, as_json: bool) -> None:
        machine().call(verb, name=name, bot=bot)
        report(as_json, {"name": name}, [f"{done} {name}."])


_simple("pause", "pause_routine", "Paused", "Stop a routine until it is resumed.")
_simple("resume", "resume_routine", "Resumed", "Let a paused routine run again, from its next slot.")
_simple("rm", "remove_routine", "Removed", "Remove a routine for good.")


@routine.command()
@click.argument("name")
@click.argument("to", metavar="MACHINE|here|none")
@click.option("--force", is_flag=True, help="Do not wait for absent machines, which may then run a slot too.")
@bot_option
@json_option
def pin(name: str, to: str, force: bool, bot: str | None, as_json: bool) -> None:
    """Run a routine on one machine alone, or with `none` on the holder."""
    row = machine().pin_routine(name, to, force=force, bot=bot)
    waiting = ["It takes effect once the machines that may be running it have heard."] * bool(row.pending_pin)
    report(as_json, row, [f"{row.name}: {_placement(row)}.", *waiting])


@routine.command()
@click.argument("name")
@bot_option
@json_option
def runs(name: str, bot: str | None, as_json: bool) -> None:
    """List what became of a routine's latest slots."""
    found = machine().runs(name, bot=bot)
    rows = ((run.slot, run.machine, run.state, "late" * run.late, "duplicate" * run.duplicate) for run in found)
    report(as_json, found, table(rows, empty="No slot has come yet."))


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
