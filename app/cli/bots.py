"""`uberbot bot`."""

from pathlib import Path

import click

from uberbot.app.cli.asking import machine, report, table
from uberbot.app.cli.output import json_option
from uberbot.core.errors import BadInput
from uberbot.core.limits import TEXT_BYTES_MAX

_FIELDS = ("name", "look", "persona", "space", "page")
_which = click.argument("which", metavar="[BOT]", required=False)
_look = click.option("--look", metavar="TEXT", help="How it is drawn, such as an emoji or a colour.")
_persona = click.option("--persona", metavar="TEXT", help="Who it is and how it speaks.")


@click.group()
def bot() -> None:
    """Make and change bots."""


@bot.command()
@click.argument("name")
@_look
@_persona
@json_option
def new(name: str, look: str | None, persona: str | None, as_json: bool) -> None:
    """Make an ordinary bot, which stays on this machine."""
    made = machine().new_bot(name, look=look or "", persona=persona or "")
    report(as_json, made, [f"Made {made.name}. To share it with your other machines, promote it."])


@bot.command("list")
@json_option
def list_bots(as_json: bool) -> None:
    """List this machine's ordinary bots. The uberbot is in `uberbot status`."""
    bots = machine().bots()
    rows = ((each.name, each.look, each.persona) for each in bots)
    report(as_json, bots, table(rows, empty="No ordinary bots. Make one with: uberbot bot new NAME"))


@bot.command()
@_which
@json_option
def show(which: str | None, as_json: bool) -> None:
    """Print a bot's name, look, persona, space, page and folder."""
    client = machine()
    profile = client.profile(bot=which)
    profile["folder"] = str(client.folder.bot(profile.id))
    report(as_json, profile, table(((field, profile[field]) for field in (*_FIELDS, "folder")), empty=""))


@bot.command()
@_which
@click.option("--name", metavar="NAME", help="A new name.")
@_look
@_persona
@click.option("--space", metavar="TEXT", help="The bot's own notes.")
@click.option("--page", metavar="HTML", help="The bot's own page.")
@click.option(
    "--page-file", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="The page, from a file."
)
@json_option
def edit(which: str | None, page_file: Path | None, as_json: bool, **fields: str | None) -> None:
    """Change a bot. The default is the uberbot, or else the only bot."""
    if page_file:
        if fields["page"] is not None:
            raise BadInput("give the page with --page or with --page-file, not both")
        fields["page"] = _read(page_file)
    profile = machine().edit_bot(bot=which, **fields)
    report(as_json, profile, [f"Changed {profile.name}."])


def _read(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(TEXT_BYTES_MAX + 1)
    if len(data) > TEXT_BYTES_MAX:
        raise BadInput(f"{path} is over the limit of {TEXT_BYTES_MAX:,} bytes; shorten it")
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text; save it as UTF-8") from None


@bot.command()
@click.argument("name", metavar="BOT")
@json_option
def rm(name: str, as_json: bool) -> None:
    """Back an ordinary bot up, and remove it."""
    removed = machine().remove_bot(name)
    report(as_json, removed, [f"Removed {removed.name}. Its backup is in {removed.backup}"])
