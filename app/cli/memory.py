"""`uberbot remember`, `forget`, `recall` and `conflicts`."""

import click

from uberbot.app.cli.asking import FREE_TEXT, bot_option, machine, report, table
from uberbot.app.cli.output import json_option
from uberbot.core.limits import MATCHES_LISTED


@click.command(context_settings=FREE_TEXT)
@click.argument("key")
@click.argument("text")
@bot_option
@json_option
def remember(key: str, text: str, bot: str | None, as_json: bool) -> None:
    """Keep TEXT under KEY, in place of what was there."""
    machine().remember(key, text, bot=bot)
    report(as_json, {"key": key}, [f"Remembered {key}."])


@click.command(context_settings=FREE_TEXT)
@click.argument("key")
@bot_option
@json_option
def forget(key: str, bot: str | None, as_json: bool) -> None:
    """Erase what is kept under KEY, on every machine."""
    client = machine()
    known = client.get(key, bot=bot) is not None
    client.forget(key, bot=bot)
    forgot = [
        f"Forgot {key}. The text is erased from this machine's store, and from the others' as they sync.",
        "It remains wherever the conversation or a backup quotes it.",
    ]
    report(as_json, {"key": key, "known": known}, forgot if known else [f"Nothing was remembered under {key}."])


@click.command(context_settings=FREE_TEXT)
@click.argument("query", nargs=-1)
@click.option("--limit", type=click.IntRange(1), metavar="N", help=f"[default: {MATCHES_LISTED} with a QUERY]")
@bot_option
@json_option
def recall(query: tuple[str, ...], limit: int | None, bot: str | None, as_json: bool) -> None:
    """Search the memory, best matches first. With no QUERY, list it all."""
    found = machine().recall(" ".join(query), limit=limit, bot=bot)
    empty = "Nothing matches." if query else "Nothing is remembered yet. Try: uberbot remember KEY TEXT"
    report(as_json, found, [] if as_json else table(((each.key, each.text) for each in found), empty=empty))
    if query and not limit and len(found) == MATCHES_LISTED:
        click.echo(f"These are the best {MATCHES_LISTED}. For more, add --limit N.", err=True)


@click.command()
@bot_option
@json_option
def conflicts(bot: str | None, as_json: bool) -> None:
    """List what machines wrote differently while they were apart."""
    found = machine().conflicts(bot=bot)
    lines = []
    for conflict in found:
        lines.append(f"{conflict.kind} {conflict.key}")
        lines.append(f"  shown: {'(forgotten)' if conflict.shown is None else conflict.shown}")
        lines += [f"  other: {other}" for other in conflict.others]
    report(as_json, found, [*lines, "To settle one, write it again." if found else "No conflicts."])
