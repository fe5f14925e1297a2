"""The episodes of faults, and of changes to routines and membership."""

from collections.abc import Callable

from uberbot.sim.generator.author import KEYS, ZONES, Author
from uberbot.sim.node import Moment
from uberbot.sim.steps import (
    bot_asks,
    machine_faults,
    membership,
    network_faults,
    routine_asks,
    threads,
)


def _outage(author: Author) -> None:
    author.outage(author.moment(), author.machine())


def _writes_on_both_sides(author: Author) -> None:
    t, machine, key = author.moment(), author.replica(), author.chance.choice(KEYS)
    back = author.outage(t, machine)
    author.write(t - author.flight(), machine, key)
    for writer in (machine, author.replica(), author.replica()):
        author.write(author.chance.uniform(t, back), writer, key)


def _bad_path(author: Author) -> None:
    if author.links:
        t, (a, b), chance = author.moment(), author.chance.choice(author.links), author.chance
        slow_s = author.timing.deadline_s * chance.choice((0.05, 0.2, 0.7))
        author.add(
            t,
            chance.choice(
                (network_faults.Cut(a, b), network_faults.Degrade(a, b, (0.01, slow_s), chance.choice((0, 0.5, 1))))
            ),
        )
        author.add(author.later(t), network_faults.Heal())


def wrong_clock(author: Author) -> None:
    chance, t, machine = author.chance, author.moment(), author.replica()
    if chance.random() < 0.5:
        author.some(pin=machine)
    by_s = chance.choice((-1, 1, 1)) * chance.choice((30, 3 * author.timing.grace_s, 86400, 86400, 72 * 365 * 86400))
    author.add(t, machine_faults.Skew(machine, by_s, chance.choice((None, None, None, 0.01, -0.01))))
    if abs(by_s) > 86400 or chance.random() < 0.7:
        author.add(author.later(t), machine_faults.Skew(machine, -by_s))


def _restore(author: Author) -> None:
    machine = author.machine()
    t = author.add(author.moment(), machine_faults.Backup(machine))
    back = author.add(author.later(t), machine_faults.Restore(machine))
    author.write(author.chance.uniform(t, back), machine)
    author.write(back + author.chance.choice((0, 0, author.flight(), 30)), machine)


def _death_around_a_write(author: Author) -> None:
    t, machine = author.moment(), author.replica()
    author.die(t, machine, author.chance.choice(("before-commit", "after-commit")))
    author.write(t, machine)
    author.add(author.later(t), machine_faults.Restart(machine))


def death_in_a_sync(author: Author) -> None:
    t, machine, writer = author.moment(), author.machine(), author.replica()
    back = author.outage(t, machine)
    for key in KEYS:
        author.write(author.chance.uniform(t, back), writer, key)
    victim = author.chance.choice((machine, writer))
    author.die(back, victim, "mid-sync")
    author.add(author.later(back + author.timing.heartbeat_s), machine_faults.Restart(victim))


def _death_around_a_slot(author: Author) -> None:
    for spec in author.routines[:2] or [author.some()]:
        t, machine = author.slot(spec), spec.pin or author.chance.choice((author.machines[0], author.replica()))
        moment: Moment = author.chance.choice(("before-commit", "after-commit", "run"))
        author.die(t - 0.5, machine, moment)
        author.add(author.later(t), machine_faults.Restart(machine))


def _death_in_a_vote(author: Author) -> None:
    """Whoever holds by then dies as a vote is cast or has just been won."""
    if len(author.replicas) > 2:
        t = author.slot(author.some(never_twice=True))
        moment: Moment = author.chance.choice(("vote", "run", "run", "run"))
        back = t + author.timing.grace_s * author.chance.uniform(0.1, 2)
        for machine in author.replicas[:3]:
            author.add(t - 0.5, machine_faults.Kill(machine, moment))
            author.add(back, machine_faults.Restart(machine))


def _outage_around_a_slot(author: Author) -> None:
    for spec in author.routines[:2] or [author.some()]:
        t = author.slot(spec) + author.chance.choice((-1, 1, 1)) * author.flight()
        author.outage(t, spec.pin or author.replica())


def _pin(author: Author) -> None:
    chance = author.chance
    spec = author.some(pin=chance.choice((None, *(author.replica() for _ in range(3)))))
    asker = chance.choice([machine for machine in author.replicas if machine != spec.pin] or author.replicas)
    t = author.slot(spec) - chance.choice((author.flight(), author.timing.heartbeat_s))
    author.add(
        t,
        routine_asks.Pin(asker, spec.name, chance.choice((asker, asker, author.replica(), "")), chance.random() < 0.1),
    )
    runner, t = spec.pin or author.replica(), t + chance.choice((-1, -1, -1, author.flight()))
    if chance.random() < 0.6:  # Cut off, the old machine goes on running it.
        author.isolate(t, runner)
        author.add(t + author.timing.grace_s * chance.uniform(0.3, 2), network_faults.Heal())
    elif chance.random() < 0.6:
        author.outage(t, runner)


def _home(author: Author) -> None:
    machine = author.replica()
    t = author.add(author.moment(), bot_asks.Home(machine))
    if author.chance.random() < 0.6:
        author.outage(author.later(t), machine)


def _travel(author: Author) -> None:
    author.add(author.moment(), bot_asks.Zone(author.replica(), author.chance.choice(ZONES)))


def _join(author: Author) -> None:
    if author.no_replica:
        author.add(author.moment(), bot_asks.Join(author.chance.choice(author.no_replica)))


def _departure(author: Author) -> None:
    chance, machine = author.chance, author.replica()
    t = author.slot(chance.choice(author.routines)) + author.flight() if author.routines else author.moment()
    if chance.random() < 0.3:
        author.outage(t - author.flight(), author.machine())
    author.add(t, chance.choice((membership.Leave, membership.Demote))(machine))
    if chance.random() < 0.3:
        author.add(t := author.later(t), membership.Promote(machine))
        author.add(t := author.later(t), membership.Leave(machine))
    if chance.random() < 0.6:
        author.add(author.later(t), bot_asks.Join(machine))


def _revocation(author: Author) -> None:
    if author.links:
        chance, t = author.chance, author.moment()
        machine, peer = chance.sample(chance.choice(author.links), 2)
        if chance.random() < 0.5:
            author.outage(t - author.flight(), author.machine())
        author.add(t, membership.Unlink(chance.choice((machine, author.machine())), peer))
        for writer in machine, peer:
            author.write(author.later(t), writer)
        if chance.random() < 0.5:
            author.add(author.later(t), membership.Link(peer, machine))


def _full_disk(author: Author) -> None:
    machine = author.replica()
    t = author.slot(author.chance.choice(author.routines)) + author.flight() if author.routines else author.moment()
    back = author.add(author.later(author.add(t, machine_faults.Fill(machine))), machine_faults.Free(machine))
    for writer in machine, author.replica():
        author.write(author.chance.uniform(t, back), writer)
    if (way := author.chance.random()) < 0.6:  # Either may be what finds the disk full, or may come after that.
        t = author.chance.choice((t, author.chance.uniform(t, back)))
        if way < 0.3:
            author.add(author.later(author.add(t, machine_faults.Stop(machine))), machine_faults.Restart(machine))
        else:
            author.add(t, threads.Report(machine, "chore", "working"))


def _copied_home(author: Author) -> None:
    author.add(author.moment(), membership.Copy(author.machine()))


def _change_routines(author: Author) -> None:
    author.count += 1
    t, added = author.moment(), author.routine(f"new{author.count}")
    author.add(t, routine_asks.Add(author.replica(), added))
    name = author.chance.choice([added, *author.routines]).name
    for change in author.chance.sample(
        (routine_asks.Pause, routine_asks.Resume, routine_asks.Remove), author.chance.randint(0, 2)
    ):
        author.add(author.later(t), change(author.replica(), name))
    for text in ("this", "that"):
        author.add(
            t + author.chance.choice((1, author.timing.grace_s)), routine_asks.Reword(author.replica(), name, text)
        )


FAULTS: dict[Callable[[Author], None], float] = {
    _outage: 0.4,
    _writes_on_both_sides: 0.3,
    _bad_path: 0.25,
    wrong_clock: 0.35,
    _restore: 0.25,
    _death_around_a_write: 0.2,
    death_in_a_sync: 0.3,
    _death_around_a_slot: 0.35,
    _death_in_a_vote: 0.25,
    _outage_around_a_slot: 0.2,
    _pin: 0.35,
    _home: 0.15,
    _travel: 0.1,
    _join: 0.3,
    _departure: 0.2,
    _revocation: 0.15,
    _full_disk: 0.15,
    _copied_home: 0.05,
    _change_routines: 0.1,
}
"""Each episode, and the share of seeds that turn it on."""
