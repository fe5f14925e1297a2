"""`uberbot model`."""

from typing import Any

import click

from uberbot.app.cli.asking import machine, report, table
from uberbot.app.cli.output import json_option
from uberbot.app.line import Record

HOW_TO_SET = [
    "  uberbot model set openai --url http://127.0.0.1:11434/v1 --model NAME",
    "  uberbot model set anthropic --model NAME",
    "  uberbot model set command -- claude -p",
]
_timeout = click.option("--timeout", metavar="DURATION", help="Its longest silence.  [default: 2m; 10m for a command]")


@click.group()
def model() -> None:
    """Choose the model that answers on this machine."""


def _report(as_json: bool, models: Record) -> None:
    if here := models.here:
        key = f", with the key from {here.key_env}" if here.key_env else ""
        lines = [f"This machine's model is {here.backend} {here.model}{f' at {here.url}' if here.url else ''}{key}."]
    else:
        lines = ["This machine has no model. Set one with one of:", *HOW_TO_SET]
    if models.others:
        lines += ["On other machines:", *table(models.others.items(), empty="", indent="  ")]
    report(as_json, models, lines)


@model.group("set")
def set_model() -> None:
    """Set this machine's model. Its address and key stay on this machine."""


def _served(backend: str, summary: str) -> None:
    @set_model.command(backend, help=summary)
    @click.option("--url", help="The server.  [default: the vendor's]")
    @click.option("--model", required=True, metavar="NAME", help="The model's name there.")
    @click.option(
        "--key-env", metavar="VAR", help="The variable that has the API key.  [default: the vendor's, or none]"
    )
    @click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="The longest answer.")
    @_timeout
    @json_option
    def run(as_json: bool, **options: Any) -> None:
        _report(as_json, machine().set_model(backend, **options))


_served("openai", "Use OpenAI, or any compatible server, such as llama.cpp or Ollama.")
_served("anthropic", "Use Anthropic, or any compatible server.")


@set_model.command(context_settings={"allow_interspersed_args": False})
@click.argument("argv", metavar="-- PROGRAM [ARGUMENT]...", nargs=-1, required=True)
@_timeout
@json_option
def command(argv: tuple[str, ...], timeout: str | None, as_json: bool) -> None:
    """Use a program that reads the prompt on standard input and answers on standard output.

    It runs in the folder that you are in now.
    """
    _report(as_json, machine().set_command(*argv, timeout=timeout))


@model.command()
@json_option
def show(as_json: bool) -> None:
    """Print this machine's model, and which other machines have one."""
    _report(as_json, machine().model())


@model.command()
@json_option
def clear(as_json: bool) -> None:
    """Forget this machine's model and its key."""
    _report(as_json, machine().clear_model())
