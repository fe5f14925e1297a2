"""`uberbot export`."""

from dataclasses import asdict
from pathlib import Path

import click

from uberbot.app import exporting
from uberbot.app.cli.asking import bot_option, machine, report
from uberbot.app.cli.output import json_option


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace the files of an earlier export.")
@bot_option
@json_option
def export(folder: Path, force: bool, bot: str | None, as_json: bool) -> None:
    """Write the memory and the whole conversation into FOLDER, as Markdown and as JSON."""
    done = exporting.export(machine(), folder.expanduser().absolute(), bot, replace=force)
    report(as_json, asdict(done), [f"Memories: {done.memories:,}. Entries: {done.entries:,}.", *done.files])
