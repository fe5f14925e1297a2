"""`uberbot web`."""

import click

from uberbot.app.cli.asking import machine, report
from uberbot.app.cli.output import json_option
from uberbot.core.limits import SIGN_IN_S_MAX


@click.command()
@click.option("--url", metavar="https://NAME", help="Where a proxy or a tunnel offers the page, as for a phone.")
@click.option("--sign-out", is_flag=True, help="First sign every browser out, and forget each --url.")
@json_option
def web(url: str | None, sign_out: bool, as_json: bool) -> None:
    """Print an address that signs a browser in to this machine's page."""
    answer = machine().web(url, sign_out=sign_out)
    report(as_json, answer, [answer.url])
    if not as_json:
        click.echo(f"Open it within {SIGN_IN_S_MAX // 60} minutes. It works once, for whoever has it.", err=True)
