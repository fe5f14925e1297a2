"""`uberbot thread`."""

import click

from uberbot.app.cli import asking
from uberbot.app.cli.output import json_option


@click.group()
def thread() -> None:
    """Put your own jobs in the status plane, and answer what waits there."""


@thread.command()
@click.argument("thread_id", metavar="ID")
@click.option("--state", required=True, metavar="working|queued|approval|question|failed|idle")
@click.option("--title", help="What it is doing.  [default: as last reported]")
@click.option("--project", help="Its project or folder.  [default: as last reported]")
@click.option("--detail", default="", help="What it asks, or why it failed.")
@click.option("--pid", type=int, help="Show it as failed if this process ends first. In a script: --pid $$")
@json_option
def report(
    thread_id: str, state: str, title: str | None, project: str | None, detail: str, pid: int | None, as_json: bool
) -> None:
    """Say how a thread stands. Every linked machine shows it."""
    done = asking.machine().report_thread(thread_id, state=state, title=title, project=project, detail=detail, pid=pid)
    asking.report(as_json, done, [f"{done.id}: {done.state}"])


def _verdict(verdict: str, past: str) -> None:
    @thread.command(verdict, help=f"{verdict.title()} the approval that `uberbot status` shows with this code.")
    @click.argument("code")
    @json_option
    def answer(code: str, as_json: bool) -> None:
        done = asking.machine().answer_thread(code, verdict)
        asking.report(as_json, done, [f"{past} on {done.machine}: {done.detail or done.id}"])


_verdict("allow", "Allowed")
_verdict("deny", "Denied")


@thread.command()
@click.argument("thread_id", metavar="ID")
@json_option
def dismiss(thread_id: str, as_json: bool) -> None:
    """Make a thread that needs you idle, on any machine. This approves nothing."""
    done = asking.machine().dismiss_thread(thread_id)
    asking.report(as_json, done, [f"Dismissed {done.id}."])
