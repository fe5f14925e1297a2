"""A conversation on a terminal, which is shown the model's text and never obeys it."""

import click

from uberbot.app.cli.output import printable
from uberbot.app.line import Record

_SPEAKERS = {"user": "you", "assistant": "bot"}


def _write(text: str) -> None:
    click.echo("\n".join(map(printable, text.replace("\t", "    ").replace("\r\n", "\n").split("\n"))), nl=False)


def warn(text: str) -> None:
    click.secho(printable(f"[{text}]"), err=True, dim=True)


class Screen:
    def __init__(self) -> None:
        self._drafted = ""
        self._mid_line = False

    def draft(self, text: str) -> None:
        """Shows what is new in an answer. One that has gone back begins again on a line of its own."""
        text = text.strip()
        if not text.startswith(self._drafted):
            self._end_line()
            self._drafted = ""
        if new := text[len(self._drafted) :]:
            _write(new)
            self._drafted, self._mid_line = text, True

    def finish(self, text: str) -> None:
        self.draft(text)
        self._end_line()
        self._drafted = ""

    def entry(self, entry: Record) -> None:
        self._end_line()
        if entry.role != "tool":
            self._drafted = ""
        click.secho(printable(f"{_SPEAKERS.get(entry.role, entry.role)} ({entry.machine}): "), nl=False, dim=True)
        _write(f"{entry.text}\n")

    def _end_line(self) -> None:
        if self._mid_line:
            click.echo()
        self._mid_line = False
