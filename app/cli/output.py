"""How every command prints."""

import json

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value, and nothing else.")

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CONTROLS}


def printable(text: str) -> str:
    """One line that a terminal will show and not obey."""
    return text.translate(_ESCAPES)


def print_line(text: str = "") -> None:
    click.echo(printable(text))


def print_json(value: object) -> None:
    click.echo(json.dumps(value))
