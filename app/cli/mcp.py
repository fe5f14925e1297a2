"""`uberbot mcp`."""

import click

from uberbot.app.cli.asking import bot_option, machine


@click.command()
@bot_option
@click.option("--json", is_flag=True, expose_value=False, help="Changes nothing: MCP is JSON already.")
def mcp(bot: str | None) -> None:
    """Serve the bot's tools over MCP, on standard input and output.

    \b
    claude mcp add --scope user uberbot -- uberbot mcp
    codex mcp add uberbot -- uberbot mcp
    """
    import trio

    from uberbot.app.mcp import serve

    trio.run(serve, machine(), bot)
