"""`uberbot status`, `home` and `zone`."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

import click

from uberbot.app.cli.asking import bot_option, machine, report, table
from uberbot.app.cli.output import json_option, printable
from uberbot.app.cli.routine import routine_cells
from uberbot.app.line import Record
from uberbot.core.errors import Refused
from uberbot.core.plane_words import age, standing

_RETRY_S = 0.5


def _home_line(home: Record) -> str:
    return (
        f"Home: {home.holder or 'not known yet'} (term {home.term}{f', chosen: {home.chosen}' if home.chosen else ''})"
    )


def _machine_cells(row: Record, me: str) -> tuple[object, ...]:
    return (
        row.name,
        standing(here=row.name == me, away=row.away, direct=row.direct),
        "replica" * row.replica,
        row.problem,
    )


def _heading(status: Record) -> Iterator[str]:
    if status.uberbot:
        yield f"Uberbot: {status.uberbot.name} · {status.counts}"
        yield _home_line(status.home)
    else:
        yield status.counts
        if not status.offers:
            yield "No uberbot yet. Make a bot with `uberbot bot new NAME`, then `uberbot promote NAME`."
    for offer in status.offers:
        command = f"uberbot join {offer.uid}" if len(status.offers) > 1 else "uberbot join"
        if status.uberbot:
            yield f"{offer.machine} has another uberbot, {offer.name}. Nothing is merged; choose one."
            yield f"  To take that one, run `uberbot demote`, then `{command}`. To keep this one, do so there."
        else:
            yield f"{offer.machine} offers the uberbot {offer.name}. Run: {command}"


def _section(heading: str, rows: list[tuple[object, ...]]) -> list[str]:
    return ["", f"{heading}:", *table(rows, empty="", indent="  ")] if rows else []


def _threads(heading: str, rows: list[Record], count: int = 0) -> Iterator[str]:
    now_s = time.time()
    cells = [(f"was {r.state}" if r.away else r.state, age(r.at, now_s), r.id, r.title, r.project) for r in rows]
    lines = _section(heading, list(cells))
    yield from lines[:2]
    for row, line in zip(rows, lines[2:], strict=True):
        yield line
        if row.detail and not row.away:
            yield f"      {row.detail}"
        if row.ask:
            yield f"      Answer with: uberbot thread allow {row.ask}   or: uberbot thread deny {row.ask}"
        elif row.state in ("approval", "question") and not row.away:
            yield f"      Answer it on {row.machine}" + (f", in {row.project}" if row.project else "")
    if count > len(rows):
        yield f"  and {count - len(rows):,} more"


def _lines(status: Record, *, idle: bool) -> Iterator[str]:
    away = [row for row in status.idle if row.state != "idle"]
    yield from _heading(status)
    yield from _threads("Needs you", status.need, status.need_n)
    yield from _threads("Running", status.run, status.run_n)
    yield from _threads("Away", away)
    bots = [(bot.name, f"on {bot.machine}", "away" if bot.away else bot.state) for bot in status.bots]
    yield from _section("Bots", list(bots))
    yield from _section("Rooms", [(room.name, f"{room.unread} unread") for room in status.rooms])
    yield from _section("Routines", [(row.bot, *routine_cells(row)) for row in status.routines])
    if idle:
        yield from _threads("Idle", status.idle[len(away) :], status.idle_n - len(away))
    elif status.idle_n > len(away):
        yield from ["", f"Idle: {status.idle_n - len(away):,} today. List them with --idle."]
    yield from _section("Machines", [_machine_cells(row, status.machine) for row in status.machines])


def _watch(name: str | None, *, idle: bool, as_json: bool) -> None:
    """Outlasts a restart of the machine. Only what is wrong from the start ends it."""
    client, key, shown = machine(), None, None
    while True:
        try:
            key = client.await_status(key)
            status = client.status(machine=name)
            lines = [json.dumps(status)] if as_json else list(_lines(status, idle=idle))
        except Refused as refusal:
            if shown is None:
                raise
            key, lines = None, [json.dumps({"error": str(refusal)}) if as_json else f"Waiting, because {refusal}"]
            time.sleep(_RETRY_S)
        if lines != shown:
            shown = lines
            if sys.stdout.isatty() and not as_json:
                click.clear()
                width, height = os.get_terminal_size()
                lines = [printable(line)[: width or None] for line in lines][: height - 1 if height else None]
            report(False, None, lines)


@click.command()
@click.option("--machine", "name", metavar="NAME", help="Only this machine's threads and bots.")
@click.option("--idle", is_flag=True, help="Also list the day's idle threads.")
@click.option("--watch", is_flag=True, help="Keep it up to date, until Ctrl-C. With --json, a line for each change.")
@json_option
def status(name: str | None, idle: bool, watch: bool, as_json: bool) -> None:
    """Show what needs you and what is running, on every machine."""
    if watch:
        with suppress(KeyboardInterrupt):
            _watch(name, idle=idle, as_json=as_json)
    else:
        answer = machine().status(machine=name)
        report(as_json, answer, _lines(answer, idle=idle))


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
