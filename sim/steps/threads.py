"""The steps that put threads in the status plane, and answer them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from uberbot.actors.requests import Request
from uberbot.actors.verbs import threads
from uberbot.actors.verbs.status import ShowStatus
from uberbot.core.threads import State, Verdict
from uberbot.sim.fields import Name, Text
from uberbot.sim.node import Node
from uberbot.sim.steps import Ask


@dataclass(frozen=True)
class Report(Ask):
    """An approval can be answered from the plane, as one from an agent's hook can."""

    sentence = "{machine} reports the thread {thread} as {state}"
    thread: Name
    state: State
    title: Text = ""

    def request(self, node: Node) -> Request[Any, Any]:
        report = threads.ReportThread(self.thread, self.state, self.title)
        return threads.OpenAsk(report) if self.state == "approval" else report

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        return "report", {"thread": self.thread, "state": self.state, "title": self.title}


@dataclass(frozen=True)
class Answer(Ask):
    sentence = "on {machine}, the person answers the thread {thread} of {of}: {verdict}"
    of: Name
    thread: Name
    verdict: Verdict

    def machines(self) -> Iterator[tuple[str, str]]:
        yield from super().machines()
        yield "of", self.of

    def request(self, node: Node) -> Request[Any, Any]:
        assert node.process
        shown = self.thread if self.of == self.machine else f"{self.of}~{self.thread}"
        if self.verdict == "dismiss":
            return threads.DismissThread(shown)
        need = ShowStatus(idle=False).apply(node.process.host.machine).need
        return threads.AnswerThread(next((row.ask or "" for row in need if row.id == shown), ""), self.verdict)

    def acknowledged(self, result: object) -> tuple[str, dict[str, object]]:
        assert isinstance(result, threads.Answered)
        return "answer", {"of": self.of, "thread": self.thread, "subject": result.subject, "verdict": self.verdict}
