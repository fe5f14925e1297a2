"""`uberbot backup` and `uberbot restore`."""

from dataclasses import asdict
from pathlib import Path

import click

from uberbot.app.cli.asking import home_path, report
from uberbot.app.cli.output import json_option
from uberbot.app.folder import Folder

_file = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


@click.command()
@_file
@json_option
def backup(file: Path, as_json: bool) -> None:
    """Save this machine to one file, whether or not it is up.

    The file holds the machine's key, so whoever has it can act as this machine. It replaces only an earlier backup.
    """
    from uberbot.app import archive

    path = file.expanduser().absolute()
    manifest = archive.back_up(Folder(home_path()), path.resolve())
    lines = [f"Backed up {manifest.machine} to {path}.", "It holds this machine's key, so keep it private."]
    report(as_json, {"file": str(path), **asdict(manifest)}, lines)


@click.command()
@_file
@json_option
def restore(file: Path, as_json: bool) -> None:
    """Put a backup into an empty home folder.

    The machine then rejoins with no new invite, and gets what it missed from its peers. Stop the original first.
    """
    from uberbot.app import archive

    folder = Folder(home_path())
    manifest = archive.restore(folder, file.expanduser())
    lines = [f"Restored {manifest.machine}, as of {manifest.made}, into {folder.path}.", "Start it with `uberbot up`."]
    report(as_json, {"home": str(folder.path), **asdict(manifest)}, lines)
