"""The `uberbot` command. A subcommand's module is imported only when it is used, so short commands start fast."""

from importlib import import_module

import click

from uberbot.app.cli.output import printable
from uberbot.core.errors import BadInput, Refused

_MODULES = {
    "up": "up",
    "status": "status",
    "web": "plane_web",
    "thread": "threads",
    "hooks": "hooks",
    "invite": "links",
    "link": "links",
    "unlink": "links",
    "sync": "links",
    "bot": "bots",
    "promote": "promotion",
    "join": "promotion",
    "demote": "promotion",
    "leave": "promotion",
    "home": "status",
    "zone": "status",
    "remember": "memory",
    "forget": "memory",
    "recall": "memory",
    "conflicts": "memory",
    "say": "conversation",
    "chat": "conversation",
    "cancel": "conversation",
    "model": "model",
    "notify": "notify",
    "room": "room",
    "mcp": "mcp",
    "routine": "routine",
    "sim": "sim",
    "backup": "backup",
    "restore": "backup",
    "export": "export",
    "doctor": "doctor",
    "service": "service",
    "drill": "drill",
}
"""Each command, and the module here that defines it under that name."""


class _Uberbot(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[cmd_name]}"), cmd_name)
        command.short_help = (command.help or "").partition("\n\n")[0]  # Wrapped in the list, and not cut short.
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (BadInput, Refused) as error:
            click.echo("\n".join(map(printable, f"Error: {error}".split("\n"))), err=True)
            ctx.exit(2 if isinstance(error, BadInput) else 1)


@click.group(cls=_Uberbot, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="uberbot")
@click.option("--home", metavar="DIR", help="This machine's folder.  [default: $UBERBOT_HOME, or your data folder]")
def main(home: str | None) -> None:
    """One bot across all your machines."""
