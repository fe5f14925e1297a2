"""The `Jobs` port of a simulated process: a scripted model, and notifications that go nowhere.

The model reads nothing but its order. It answers a message by quoting it, and these first words make it do more:

    remember KEY TEXT    calls that tool, and then answers
    post ROOM TEXT       likewise
    ponder SECONDS       takes that long
    fail                 fails in a way that passes, every time

A routine's turn or reminder takes as long as its spec says, and fails if that says so.
"""

import json
from collections.abc import Callable, Mapping
from typing import Protocol

from uberbot.actors.host import Host
from uberbot.actors.messages import Abort, Complete, Completed, Job, Notified, Notify, Report, Streamed
from uberbot.core.completions import Failure, Order, Reply, ToolCall
from uberbot.sim.routine_spec import RoutineSpec
from uberbot.sim.witness import Recorder

STEP_S = 1.0
_PLAIN = RoutineSpec("plain", every=60)
"""Stands for a routine that no scenario describes."""
_TOOLS = {"remember": ("remember", "key"), "post": ("room_post", "room")}


class Timer(Protocol):
    def after(self, delay_s: float, happen: Callable[[Report], None], subject: Report) -> None: ...


def _words(order: Order) -> list[str]:
    """Of the message, which follows any others that the prompt has joined to it."""
    asked = next(message for message in reversed(order.prompt.messages) if message.role == "user")
    return asked.text.rpartition("\n\n")[2].split(" ", 2)


def takes_s(words: list[str]) -> float:
    match words:
        case ["ponder", seconds, *_] if seconds.isdecimal() and len(seconds) < 9:
            return float(seconds)
    return STEP_S


def _reply(order: Order, words: list[str]) -> Reply:
    match words:
        case ["fail", *_]:
            return Reply(failure=Failure("passing", "the scripted model failed"))
        case [word, subject, text] if word in _TOOLS and order.prompt.messages[-1].role == "user":
            name, argument = _TOOLS[word]
            return Reply(calls=(ToolCall("call", name, json.dumps({argument: subject, "text": text})),))
    return Reply(f"You said: {' '.join(words)}")


class Script:
    def __init__(self, host: Host, clock: Timer, witness: Recorder, specs: Mapping[str, RoutineSpec], bot: str) -> None:
        self._host = host
        self._clock = clock
        self._witness = witness
        self._specs = specs
        self._bot = bot

    def start(self, job: Job) -> None:
        match job:
            case Complete(bot, number, order) if order.routine is not None:
                spec = self._specs.get(order.routine, _PLAIN)
                reply = Reply(failure=Failure("lasting", "it failed")) if spec.fails else Reply("Done.")
                self._later(spec.takes, Completed(bot, number, reply))
            case Complete(bot, number, order):
                words = _words(order)
                reply = _reply(order, words)
                if bot == self._bot:
                    self._witness.record("prompt", message=order.about, answer=reply.text)
                if reply.text:
                    self._later(takes_s(words) / 2, Streamed(bot, number, reply.text[: len(reply.text) // 2]))
                self._later(takes_s(words), Completed(bot, number, reply))
            case Notify(_, run) if run.routine.action == "remind":
                spec = self._specs.get(run.routine.name, _PLAIN)
                self._later(spec.takes, Notified(job, "it failed" if spec.fails else None))
            case Notify() | Abort():
                pass  # An aborted call goes on to report, as a real one may have done already.

    def _later(self, delay_s: float, report: Report) -> None:
        self._clock.after(delay_s, self._host.report, report)
