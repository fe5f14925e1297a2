"""`uberbot promote`, `join`, `demote` and `leave`."""

import click

from uberbot.app.cli.asking import machine, report
from uberbot.app.cli.model import HOW_TO_SET
from uberbot.app.cli.output import json_option


def _unpinned(names: list[str]) -> list[str]:
    return [f"The routine {name} was pinned to this machine, and now follows the holder." for name in names]


@click.command()
@click.argument("name", metavar="BOT")
@json_option
def promote(name: str, as_json: bool) -> None:
    """Back a bot up, and make it the uberbot."""
    done = machine().promote(name)
    lines = [
        f"{done.name} is the uberbot. On each linked machine, run: uberbot join",
        f"Its backup is in {done.backup}",
    ]
    report(as_json, done, lines)


@click.command()
@click.argument("uid", required=False)
@json_option
def join(uid: str | None, as_json: bool) -> None:
    """Keep a replica of the uberbot that a linked machine offers.

    If several are offered, give the UID or the name of one.
    """
    client = machine()
    done = client.join(uid)
    lines = [f"Joined {done.name}. Its memory, routines and conversation are now on this machine too."]
    if not client.model().here:
        lines += [
            "This machine has no model, so it borrows one if another replica has it. To set its own:",
            *HOW_TO_SET,
        ]
    report(as_json, done, lines)


@click.command()
@json_option
def demote(as_json: bool) -> None:
    """Keep this machine's replica as an ordinary bot. The other machines keep the uberbot."""
    done = machine().demote()
    paused = [f"Its routine {name} is paused here, because the uberbot still runs it." for name in done.paused]
    report(as_json, done, [f"{done.name} is an ordinary bot on this machine.", *_unpinned(done.unpinned), *paused])


@click.command()
@json_option
def leave(as_json: bool) -> None:
    """Back this machine's replica up, and delete it. The other machines keep the uberbot."""
    done = machine().leave()
    report(as_json, done, [f"Left {done.name}. Its backup is in {done.backup}", *_unpinned(done.unpinned)])
