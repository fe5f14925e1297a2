"""`uberbot say`, `chat` and `cancel`."""

import sys
from contextlib import suppress

import click

from uberbot.app.cli.asking import FREE_TEXT, bot_option, machine, report
from uberbot.app.cli.output import json_option, print_json, print_line, printable
from uberbot.app.cli.screen import Screen, warn
from uberbot.app.client import Client
from uberbot.core.errors import BadInput, Refused

_RECAP_ENTRIES = 20
_HISTORY_ENTRIES = 500


@click.command(context_settings=FREE_TEXT)
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--no-wait", is_flag=True, help="Store the message and return.")
@bot_option
@json_option
def say(words: tuple[str, ...], no_wait: bool, bot: str | None, as_json: bool) -> None:
    """Say TEXT to the bot, and wait for its answer. With - as TEXT, read it from standard input."""
    client = machine()
    text = sys.stdin.buffer.read().decode(errors="replace") if words == ("-",) else " ".join(words)
    if no_wait:
        said = client.call("say", text=text, bot=bot)
        report(as_json, {"id": said.id}, ["Stored. The answer will be in `uberbot chat`."])
        return
    # A retry takes back what was streamed, which only a person at a terminal can make sense of.
    screen = Screen() if sys.stdout.isatty() and not as_json else None
    try:
        answer = client.say(text, bot=bot, on_draft=screen.draft if screen else None, on_wait=warn)
    except KeyboardInterrupt:
        raise Refused("stopped waiting; the message stands, unless you run `uberbot cancel`") from None
    if as_json:
        print_json(answer)
    else:
        (screen or Screen()).finish(answer.reply)


@click.command()
@bot_option
@json_option
def cancel(bot: str | None, as_json: bool) -> None:
    """Stop the turn that is running, and drop the messages that wait."""
    ids = machine().cancel(bot=bot)
    report(as_json, ids, [f"Cancelled {len(ids)}." if ids else "Nothing was waiting for an answer."])


@click.command()
@bot_option
@json_option
def chat(bot: str | None, as_json: bool) -> None:
    """Talk with the bot. Ctrl-C cancels a turn, and Ctrl-D leaves.

    With --json, or with no terminal, print the whole conversation.
    """
    client = machine()
    if as_json:
        print_json(client.transcript(bot=bot))
    elif sys.stdin.isatty():
        _Chat(client, bot).run()
    else:
        for entry in client.transcript(bot=bot):
            Screen().entry(entry)


class _Chat:
    def __init__(self, client: Client, bot: str | None) -> None:
        self._client = client
        self._bot = bot
        self._screen = Screen()
        self._own: set[str] = set()
        """The messages typed here, whose turns are on the screen already."""

    def run(self) -> None:
        import readline  # Importing it is what gives `input` its editing.

        feed = self._client.follow(count=_HISTORY_ENTRIES, bot=self._bot)
        for entry in feed.entries:
            if entry.role == "user":
                readline.add_history(entry.text.replace("\0", ""))
        for entry in feed.entries[-_RECAP_ENTRIES:]:
            self._screen.entry(entry)
        print_line("Ctrl-C cancels a turn, Ctrl-D leaves, and Enter shows what has come meanwhile.")
        cursor = feed.cursor
        with suppress(EOFError):
            while True:
                try:
                    text = input("> ")
                    cursor = self._catch_up(cursor)
                    if text.strip():
                        self._turn(text)
                except KeyboardInterrupt:
                    print_line()
                except (BadInput, Refused) as error:
                    warn(str(error))
        print_line()

    def _catch_up(self, cursor: str) -> str:
        while (feed := self._client.follow(cursor, wait_s=0, bot=self._bot)).cursor != cursor:
            cursor = feed.cursor
            for entry in feed.entries:
                if not {entry.id, entry.about} & self._own:
                    self._screen.entry(entry)
        return cursor

    def _turn(self, text: str) -> None:
        said = self._client.call("say", text=text, bot=self._bot)
        try:
            ending = self._client.await_ending(
                said, bot=self._bot, on_draft=self._screen.draft, on_wait=warn, on_tool=self._screen.entry
            )
        except KeyboardInterrupt:
            self._screen.finish("")
            if self._client.cancel(said.id, bot=self._bot):
                self._own.add(said.id)
                print_line("Cancelled.")
            return
        self._own.add(said.id)
        if ending.role == "assistant":
            self._screen.finish(ending.text)
            click.secho(f"({printable(ending.machine)})", dim=True)
        else:
            self._screen.entry(ending)
