"""The turn loop: ask the model, use the tools that it calls, and ask again until it answers.

Messages are answered one at a time, oldest first, and only while this machine leads. A message is marked as taken
before the model hears of it, and whoever leads and finds it taken by no live turn shows it as interrupted, so its
tool calls are never made again. A tool's effect and its line in the conversation are one commit.
A routine's turn belongs to its claim, so it runs beside the others and outlasts the lease.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from math import inf
from typing import TYPE_CHECKING

from uberbot.actors import tools
from uberbot.actors.briefing import brief
from uberbot.actors.frames import Tokens
from uberbot.actors.messages import Completed, RunRoutine
from uberbot.core.completions import Failure, Message, Order, Reply, ToolCall
from uberbot.core.entries import Ending, clipped
from uberbot.core.errors import BadInput, Refused
from uberbot.core.limits import (
    ATTEMPTS_MAX,
    NAME_BYTES_MAX,
    PROMPT_CHARS_MAX,
    PROMPT_CHARS_MIN,
    RETRY_AFTER_S_MAX,
    STEP_CALLS_MAX,
    TURN_STEPS_MAX,
)
from uberbot.core.prompt import Budget
from uberbot.core.stamps import machine_of

if TYPE_CHECKING:
    from uberbot.actors.replica import Replica

_SUBJECTS = ("key", "name", "room", "field")
"""The arguments that a tool's line may quote. It quotes no text, so that a forgotten one does not linger there."""


@dataclass(slots=True)
class Turn:
    about: str
    text: str
    run: RunRoutine | None = None
    budget: Budget = field(default_factory=lambda: Budget(PROMPT_CHARS_MAX))
    steps: list[Message] = field(default_factory=list)
    said: str = ""
    """What the model wrote on the way to its tool calls, with which its answer will begin."""
    call: int | None = None
    failures: int = 0
    retry_s: float = inf
    delay: str | None = None


class Turns:
    def __init__(self, replica: Replica) -> None:
        self.running: dict[str, Turn] = {}
        """By the entry that began each."""
        self._replica = replica
        self._conversation = replica.conversation
        self._models = replica.models

    def delay(self, message: str) -> str | None:
        return self.running[message].delay if message in self.running else None

    def begin(self, about: str, text: str, run: RunRoutine | None = None) -> None:
        self.running[about] = Turn(about, text, run)
        self._ask(self.running[about])

    def cut_short(self, message: str, ending: Ending, why: str) -> None:
        draft = self._models.draft(message).strip()
        self._conversation.end(message, ending, f"{why} The answer had begun: {draft}" if draft else why)

    def completed(self, completed: Completed) -> None:
        turn = next((turn for turn in self.running.values() if turn.call == completed.number), None)
        if not turn:
            return
        turn.call, reply = None, completed.reply
        if not self._stands(turn):
            del self.running[turn.about]
        elif reply.failure:
            self._retry(turn, reply.failure)
        elif reply.calls:
            self._step(turn, reply)
        elif answer := (turn.said + reply.text).strip():
            self._end(turn, "assistant", answer)
        else:
            self._retry(turn, Failure("passing", "the model's answer was empty"))

    def settle(self, now_s: float) -> float:
        for turn in list(self.running.values()):
            if not self._stands(turn):
                del self.running[turn.about]
                if turn.call is not None:
                    self._models.abort(turn.call)
            elif now_s >= turn.retry_s:
                self._ask(turn)
        if self._leads() and all(turn.run for turn in self.running.values()):
            for message in sorted(self._conversation.open):
                if self._attend(message):
                    break
        return min((turn.retry_s for turn in self.running.values()), default=inf)

    def _leads(self) -> bool:
        # A link may have stored a higher ballot since the holder last settled.
        holder = self._replica.holder
        return holder.leads and holder.held == holder.ballot

    def _stands(self, turn: Turn) -> bool:
        if turn.run:
            return self._replica.roster.keeps(self._replica.bot)
        return self._leads() and not self._conversation.has_ended(turn.about)

    def _attend(self, message: str) -> bool:
        """Deals with an open message that has no turn here. Returns whether one began."""
        conversation = self._conversation
        if conversation.has_ended(message):
            conversation.close(message)
        elif taker := self._taker(message):
            why = f"This turn was interrupted on {self._replica.roster.name(taker)}, and is not repeated unasked."
            self.cut_short(message, "interrupted", why)
        elif entry := conversation.get(message):
            conversation.take(message)
            self.begin(message, entry.text)
            return True
        return False

    def _taker(self, message: str) -> str | None:
        """A sync that was cut short may have brought a turn's tool calls, and not yet the mark."""
        if taker := self._conversation.open[message].taker:
            return machine_of(taker)
        return next((entry.machine for entry in self._conversation.about(message)), None)

    def _ask(self, turn: Turn) -> None:
        turn.retry_s, turn.delay = inf, None
        prompt = brief(self._replica, turn.about, turn.text, turn.budget)
        room = turn.budget.chars // max(sum(step.role == "tool" for step in turn.steps), 1)
        steps = (replace(step, text=clipped(step.text, room)) for step in turn.steps)
        prompt = replace(prompt, messages=(*prompt.messages, *steps))
        if not turn.run and self._models.draft(turn.about) != turn.said:
            self._models.show(Tokens(turn.about, 0, turn.said))
        routine = turn.run.routine.name if turn.run else None
        turn.call = self._models.call(Order(prompt, turn.about, len(turn.said), routine))

    def _step(self, turn: Turn, reply: Reply) -> None:
        if sum(step.role == "assistant" for step in turn.steps) >= TURN_STEPS_MAX:
            self._fail(turn, f"the model was still calling tools after {TURN_STEPS_MAX} steps")
            return
        calls = reply.calls[:STEP_CALLS_MAX]
        turn.steps.append(Message("assistant", reply.text, calls))
        turn.steps += [Message("tool", self._use(turn, call), call_id=call.id) for call in calls]
        turn.said += f"{reply.text.rstrip()}\n\n" if reply.text.strip() else ""
        turn.failures = 0
        self._ask(turn)

    def _use(self, turn: Turn, call: ToolCall) -> str:
        """A call that is refused or malformed goes back to the model, which may put it right."""
        subject, refused = "", ""
        try:
            arguments = tools.parse(call.arguments)
            subject = next((f" {arguments[name]}" for name in _SUBJECTS if name in arguments), "")
            result = tools.use(self._replica, call.name, arguments)
        except (BadInput, Refused) as refusal:
            result, refused = f"Error: {refusal}", " (refused)"
        self._conversation.add("tool", clipped(call.name + subject, NAME_BYTES_MAX) + refused, turn.about)
        return clipped(result, PROMPT_CHARS_MAX)

    def _retry(self, turn: Turn, failure: Failure) -> None:
        turn.failures += failure.kind == "passing"
        if failure.kind == "overflow" and turn.budget.chars > PROMPT_CHARS_MIN:
            turn.budget = Budget(turn.budget.chars // 2)
            self._ask(turn)
        elif failure.kind == "passing" and turn.failures < ATTEMPTS_MAX and failure.retry_after_s <= RETRY_AFTER_S_MAX:
            turn.retry_s = self._replica.cell.clock.monotonic_s() + (failure.retry_after_s or turn.failures)
            turn.delay = f"{failure.why}; trying again"
            self._replica.cell.note(failure)
        else:
            self._fail(turn, failure.why + (f" (tried {turn.failures} times)" if turn.failures > 1 else ""))

    def _fail(self, turn: Turn, why: str) -> None:
        self._end(turn, "failed", f"No answer: {why}.")

    def _end(self, turn: Turn, ending: Ending, text: str) -> None:
        del self.running[turn.about]
        self._conversation.end(turn.about, ending, text)
        if ending == "failed":
            self._replica.threads.fail(turn.run, text)
        if turn.run:
            self._replica.reporter.answered(turn.run, text, failed=ending != "assistant")
