"""Random scenarios, as the same data that people write.

Each seed turns on a random subset of the episodes, since a few kinds of fault at a time get deeper than all at once.
An episode is a short story aimed at a moment that matters. It knows nothing of any bug. Every scenario ends in calm.
"""

from math import ceil, comb

from uberbot.sim.agenda import Stream
from uberbot.sim.generator.author import Author
from uberbot.sim.generator.chatter import TALK, report_threads
from uberbot.sim.generator.faults import FAULTS, death_in_a_sync, wrong_clock
from uberbot.sim.scenario import Scenario


def generate(seed: int) -> Scenario:
    author = Author(seed)
    chance, timing = author.chance, author.timing
    episodes = [episode for episode, share in FAULTS.items() if chance.random() < share]
    for episode in episodes:
        # Only one jump of decades fits within the limit on a clock's error.
        for _ in range(1 if episode is wrong_clock else chance.choice((1, 1, 2))):
            episode(author)
    for _ in range(chance.randint(1, 4)):
        author.write(author.moment())
    author.chance = Stream.named(seed, "talk")
    for episode, share in TALK.items():
        if author.chance.random() < share:
            episode(author)
    t = ceil(max(step.at for step in author.steps)) + 1
    report_threads(author, Stream.named(seed, "threads"), t)
    if chance.random() < 0.3:  # Calm need not be whole.
        chance.choice((author.isolate, author.die))(t, author.machine())
    calm_s = timing.grace_s * 2 + len(author.machines) * (timing.stagger_s + 10)
    pace = Stream.named(seed, "pace")
    return Scenario(
        machines=tuple(author.machines),
        duration=ceil(t + calm_s),
        start=author.start,
        seed=seed,
        zone=author.zone,
        grace=timing.grace_s,
        links=None if len(author.links) == comb(len(author.machines), 2) else tuple(author.links),
        no_replica=tuple(author.no_replica),
        latency=author.latency_s,
        actor_delay=round(timing.deadline_s / pace.choice((12, 30)), 3) if pace.random() < 0.2 else 0,
        wire=chance.random() < 0.1,
        page_keys=chance.choice((1, 1, 2) if death_in_a_sync in episodes else (3, 1000, 1000)),
        routines=tuple(author.routines),
        steps=tuple(author.steps),
    )
