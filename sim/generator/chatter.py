"""The episodes of conversation, rooms and threads, which play out amid the faults."""

from collections.abc import Callable

from uberbot.core.threads import STATES, Verdict
from uberbot.sim.agenda import Stream
from uberbot.sim.generator.author import Author
from uberbot.sim.steps import (
    bot_asks,
    network_faults,
    talk,
    threads,
)


def _talk_through_faults(author: Author) -> None:
    """Speaks just before, and well after, whatever else the scenario does."""
    for step in author.chance.sample(author.steps, min(len(author.steps), 2)):
        author.say(step.at - author.chance.choice((author.flight(), author.chance.uniform(0, 2))))
        if author.chance.random() < 0.5:
            author.say(author.later(step.at))


def _interrupted_turn(author: Author) -> None:
    chance, t = author.chance, author.moment()
    author.say(t)
    t += chance.choice((author.flight(), chance.uniform(0, 2)))
    if (way := chance.random()) < 0.5:
        author.outage(t, author.replica())
    else:
        author.add(t, (bot_asks.Home if way < 0.8 else talk.Cancel)(author.replica()))


def _message_on_both_sides(author: Author) -> None:
    """The first holder is cut off when a message has reached it, and word of its turn is on the way back."""
    t = author.moment() / 8
    author.say(t, author.replicas[-1])
    author.isolate(t + sum(author.latency_s) * 0.75, author.machines[0])
    author.add(author.later(t + author.timing.grace_s), network_faults.Heal())


def _borrowed_model(author: Author) -> None:
    t, lender = author.moment(), author.chance.choice(author.replicas)
    for machine in author.replicas:
        author.add(t, talk.Model(machine, machine == lender))
    author.say(t := author.later(t))
    if author.chance.random() < 0.5:
        author.outage(t + author.chance.uniform(0, 1), lender)


def _rooms(author: Author) -> None:
    t = author.add(author.moment(), talk.Post(author.machine(), "hall", "hello"))
    author.add(author.later(t), talk.Say(author.replica(), "post hall news"))
    author.add(author.later(t), talk.Open(author.machine(), "hall"))


def report_threads(author: Author, chance: Stream, until_s: float) -> None:
    """Reports fall just before other steps, to be caught by their faults. They have a random stream of their own."""
    moments = [step.at for step in author.steps]
    for number in range(chance.choice((0, 0, 1, 2))):
        owner, answerer = chance.choice(author.machines), chance.choice(author.machines)
        for state in chance.choices(("approval", *STATES), k=chance.randint(1, 3)):
            t = chance.choice(moments) - chance.choice((0.001, 0.05, 3))
            author.add(t, threads.Report(owner, f"job{number}", state, f"t{t:.0f}"))
            if state in ("approval", "failed") and chance.random() < 0.6:
                verdict: Verdict = chance.choice(("allow", "deny")) if state == "approval" else "dismiss"
                author.add(
                    min(t + chance.choice((2, 60)), until_s), threads.Answer(answerer, owner, f"job{number}", verdict)
                )


TALK: dict[Callable[[Author], None], float] = {
    _talk_through_faults: 0.4,
    _interrupted_turn: 0.25,
    _message_on_both_sides: 0.1,
    _borrowed_model: 0.15,
    _rooms: 0.1,
}
"""These come last, so that they can aim at the others' steps."""
