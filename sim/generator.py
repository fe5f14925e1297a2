"""Random scenarios, as the same data that people write.

Each seed turns on a random subset of the episodes, since a few kinds of fault at a time get deeper than all at once.
An episode is a short story aimed at a moment that matters. It knows nothing of any bug. Every scenario ends in calm.
"""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from math import ceil, comb

import networkx as nx

from uberbot.actors.kinds import PROFILE_FIELDS
from uberbot.core.threads import STATES, Verdict
from uberbot.core.timing import Timing
from uberbot.sim import disk_faults, membership, steps, talk, threads
from uberbot.sim.agenda import Stream
from uberbot.sim.node import Moment
from uberbot.sim.routine_spec import RoutineSpec
from uberbot.sim.scenario import Scenario
from uberbot.sim.steps import Action, Step

_NAMES = ("desk", "laptop", "server", "attic", "nas", "pi", "tablet", "vps", "mini")
_MACHINE_WEIGHTS = (3, 24, 36, 16, 9, 5, 3, 2, 2)
_GRACES_S = (600, 600, 600, 600, 600, 600, 900, 1200, 240, 60, 8)
_KEYS = ("dentist", "wifi", "keys", "train")
_ZONES = ("UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe")
_STARTS = (
    ("UTC", datetime(2027, 1, 1, tzinfo=UTC)),
    ("Europe/Berlin", datetime(2027, 3, 28, tzinfo=UTC)),  # Each of these is an hour before the clocks change.
    ("Europe/Berlin", datetime(2027, 10, 31, tzinfo=UTC)),
    ("America/New_York", datetime(2027, 11, 7, 5, tzinfo=UTC)),
    ("Australia/Lord_Howe", datetime(2027, 10, 2, 14, 30, tzinfo=UTC)),
)


class _Author:
    def __init__(self, seed: int) -> None:
        chance = self.chance = Stream.named(seed, "generator")
        self.machines = list(_NAMES[: chance.choices(range(1, 10), _MACHINE_WEIGHTS)[0]])
        chance.shuffle(self.machines)
        self.timing = Timing(chance.choice(_GRACES_S))
        self.stormy_s = self.timing.grace_s * chance.randint(8, 16)
        self.zone, self.start = chance.choice(_STARTS)
        self.links = self._links()
        bare = chance.choice((0, 0, 0.4))
        self.no_replica = [machine for machine in self.machines[1:] if chance.random() < bare]
        self.replicas = [machine for machine in self.machines if machine not in self.no_replica]
        self.latency_s = chance.choice(((0.005, 0.05), (0.005, 0.05), (0.001, 0.002), (0.05, 0.4)))
        self.routines = [self.routine(f"r{number}") for number in range(chance.choice((0, 0, 1, 1, 1, 2)))]
        self.steps: list[Step] = []
        self.count = 0

    def _links(self) -> list[tuple[str, str]]:
        count = len(self.machines)
        graph: nx.Graph[int] = self.chance.choice(
            (
                lambda: nx.complete_graph(count),
                lambda: nx.complete_graph(count),
                lambda: nx.path_graph(count),
                lambda: nx.star_graph(count - 1),
                lambda: nx.gnp_random_graph(count, 0.55, seed=self.chance.getrandbits(32)),
            )
        )()
        names = self.chance.sample(self.machines, count)
        return [(names[a], names[b]) for a, b in graph.edges]

    def some(self, **mode: object) -> RoutineSpec:
        """A routine for an episode to aim at, which is added to the scenario."""
        self.routines.append(self.routine(f"r{len(self.routines)}", mode))
        return self.routines[-1]

    def routine(self, name: str, mode: dict[str, object] | None = None) -> RoutineSpec:
        chance, grace_s = self.chance, self.timing.grace_s
        minutes = max(1, min(30, round(grace_s * chance.choice((0.5, 1.5, 3)) / 60)))
        when = chance.choice(
            (
                {"every": ceil(grace_s * chance.choice((0.5, 1, 1.5, 3)))},
                {"every": ceil(grace_s * chance.choice((0.5, 1, 1.5, 3)))},
                {"cron": f"*/{minutes} * * * *"},
                {"cron": f"*/{max(minutes, 10)} 0-4 * * *"},
                {"at": self.start + timedelta(seconds=chance.randint(1, int(self.stormy_s))), "remind": "stretch"},
            )
        )
        if mode is None:
            modes: list[dict[str, object]] = [{}, {"pin": chance.choice(self.replicas)}, {"never_twice": True}]
            mode = chance.choice(modes)
        rest = chance.choice(({}, {}, {"takes": grace_s * 0.4}, {"fails": True}, {"zone": chance.choice(_ZONES)}))
        return RoutineSpec.from_table({"name": name, **when, **mode, **rest})

    def add(self, t: float, action: Action) -> float:
        self.steps.append(Step(max(0.0, round(t, 3)), action))
        return t

    def moment(self) -> float:
        return round(self.chance.uniform(0, self.stormy_s))

    def later(self, t: float) -> float:
        """After a blink, a while, right at the edge of the grace, or well past it."""
        chance, timing = self.chance, self.timing
        edge_s = timing.grace_s + chance.uniform(-timing.heartbeat_s, 2 * timing.stagger_s)
        spans_s = (chance.uniform(0.01, 2), chance.uniform(0.1, 0.6) * timing.grace_s, edge_s)
        return t + chance.choice((*spans_s, *(timing.grace_s * chance.uniform(1.3, 4) for _ in range(2))))

    def flight(self) -> float:
        """About as long as a few frames take."""
        return self.chance.uniform(0, 6 * self.latency_s[1])

    def replica(self) -> str:
        """The first holder is the likeliest to matter."""
        return self.chance.choice(
            (self.machines[0], self.chance.choice(self.replicas), self.chance.choice(self.replicas))
        )

    def machine(self) -> str:
        return self.chance.choice((self.replica(), self.chance.choice(self.machines)))

    def slot(self, spec: RoutineSpec) -> float:
        start_s = self.start.timestamp()
        slots = spec.schedule(start_s).forwards(start_s, spec.zone or self.zone)
        times = [slot.at_s - start_s for slot in takewhile(lambda slot: slot.at_s <= start_s + self.stormy_s, slots)]
        return self.chance.choice(times) if times else self.moment()

    def write(self, t: float, machine: str | None = None, key: str | None = None) -> None:
        self.count += 1
        machine, key, kind = machine or self.replica(), key or self.chance.choice(_KEYS), self.chance.random()
        if kind < 0.2:
            self.add(t, steps.Forget(machine, key))
        elif kind < 0.3:
            self.add(t, steps.Edit(machine, self.chance.choice(PROFILE_FIELDS), f"v{self.count}"))
        else:
            self.add(t, steps.Remember(machine, key, f"v{self.count}"))

    def say(self, t: float, machine: str | None = None) -> None:
        self.count += 1
        slow = f"ponder {ceil(self.timing.heartbeat_s / 4)}"
        ask = self.chance.choice(("hello", "hello", f"remember {self.chance.choice(_KEYS)}", "post hall", slow, "fail"))
        self.add(t, talk.Say(machine or self.replica(), f"{ask} m{self.count}"))

    def die(self, t: float, machine: str, on: Moment | None = None) -> None:
        self.add(t, self.chance.choice((steps.Crash, steps.Kill))(machine, on))

    def isolate(self, t: float, machine: str) -> None:
        ours = [other for other in self.machines if other == machine or self.chance.random() < 0.2]
        theirs = [other for other in self.machines if other not in ours]
        self.add(t, steps.Partition(tuple(tuple(group) for group in (ours, theirs) if group)))

    def outage(self, t: float, machine: str) -> float:
        """Takes a machine away in one of the ways there are, and returns when it is back."""
        back = self.later(t)
        way = self.chance.choice(("partition", "partition", "death", "stop", "sleep"))
        if way == "partition":
            self.isolate(t, machine)
            return self.add(back, steps.Heal())
        if way == "sleep":
            self.add(t, steps.Sleep(machine))
            return self.add(back, steps.Wake(machine))
        if way == "stop":
            self.add(t, steps.Stop(machine))
        else:
            self.die(t, machine)
        return self.add(back, steps.Restart(machine))


def _outage(author: _Author) -> None:
    author.outage(author.moment(), author.machine())


def _writes_on_both_sides(author: _Author) -> None:
    t, machine, key = author.moment(), author.replica(), author.chance.choice(_KEYS)
    back = author.outage(t, machine)
    author.write(t - author.flight(), machine, key)
    for writer in (machine, author.replica(), author.replica()):
        author.write(author.chance.uniform(t, back), writer, key)


def _bad_path(author: _Author) -> None:
    if author.links:
        t, (a, b), chance = author.moment(), author.chance.choice(author.links), author.chance
        slow_s = author.timing.deadline_s * chance.choice((0.05, 0.2, 0.7))
        author.add(t, chance.choice((steps.Cut(a, b), steps.Degrade(a, b, (0.01, slow_s), chance.choice((0, 0.5, 1))))))
        author.add(author.later(t), steps.Heal())


def _wrong_clock(author: _Author) -> None:
    chance, t, machine = author.chance, author.moment(), author.replica()
    if chance.random() < 0.5:
        author.some(pin=machine)
    by_s = chance.choice((-1, 1, 1)) * chance.choice((30, 3 * author.timing.grace_s, 86400, 86400, 72 * 365 * 86400))
    author.add(t, steps.Skew(machine, by_s, chance.choice((None, None, None, 0.01, -0.01))))
    if abs(by_s) > 86400 or chance.random() < 0.7:
        author.add(author.later(t), steps.Skew(machine, -by_s))


def _restore(author: _Author) -> None:
    machine = author.machine()
    t = author.add(author.moment(), steps.Backup(machine))
    back = author.add(author.later(t), steps.Restore(machine))
    author.write(author.chance.uniform(t, back), machine)
    author.write(back + author.chance.choice((0, 0, author.flight(), 30)), machine)


def _death_around_a_write(author: _Author) -> None:
    t, machine = author.moment(), author.replica()
    author.die(t, machine, author.chance.choice(("before-commit", "after-commit")))
    author.write(t, machine)
    author.add(author.later(t), steps.Restart(machine))


def _death_in_a_sync(author: _Author) -> None:
    t, machine, writer = author.moment(), author.machine(), author.replica()
    back = author.outage(t, machine)
    for key in _KEYS:
        author.write(author.chance.uniform(t, back), writer, key)
    victim = author.chance.choice((machine, writer))
    author.die(back, victim, "mid-sync")
    author.add(author.later(back + author.timing.heartbeat_s), steps.Restart(victim))


def _death_around_a_slot(author: _Author) -> None:
    for spec in author.routines[:2] or [author.some()]:
        t, machine = author.slot(spec), spec.pin or author.chance.choice((author.machines[0], author.replica()))
        moment: Moment = author.chance.choice(("before-commit", "after-commit", "run"))
        author.die(t - 0.5, machine, moment)
        author.add(author.later(t), steps.Restart(machine))


def _death_in_a_vote(author: _Author) -> None:
    """Whoever holds by then dies as a vote is cast or has just been won."""
    if len(author.replicas) > 2:
        t = author.slot(author.some(never_twice=True))
        moment: Moment = author.chance.choice(("vote", "run", "run", "run"))
        back = t + author.timing.grace_s * author.chance.uniform(0.1, 2)
        for machine in author.replicas[:3]:
            author.add(t - 0.5, steps.Kill(machine, moment))
            author.add(back, steps.Restart(machine))


def _outage_around_a_slot(author: _Author) -> None:
    for spec in author.routines[:2] or [author.some()]:
        t = author.slot(spec) + author.chance.choice((-1, 1, 1)) * author.flight()
        author.outage(t, spec.pin or author.replica())


def _pin(author: _Author) -> None:
    chance = author.chance
    spec = author.some(pin=chance.choice((None, *(author.replica() for _ in range(3)))))
    asker = chance.choice([machine for machine in author.replicas if machine != spec.pin] or author.replicas)
    t = author.slot(spec) - chance.choice((author.flight(), author.timing.heartbeat_s))
    author.add(
        t, steps.Pin(asker, spec.name, chance.choice((asker, asker, author.replica(), "")), chance.random() < 0.1)
    )
    runner, t = spec.pin or author.replica(), t + chance.choice((-1, -1, -1, author.flight()))
    if chance.random() < 0.6:  # Cut off, the old machine goes on running it.
        author.isolate(t, runner)
        author.add(t + author.timing.grace_s * chance.uniform(0.3, 2), steps.Heal())
    elif chance.random() < 0.6:
        author.outage(t, runner)


def _home(author: _Author) -> None:
    machine = author.replica()
    t = author.add(author.moment(), steps.Home(machine))
    if author.chance.random() < 0.6:
        author.outage(author.later(t), machine)


def _travel(author: _Author) -> None:
    author.add(author.moment(), steps.Zone(author.replica(), author.chance.choice(_ZONES)))


def _join(author: _Author) -> None:
    if author.no_replica:
        author.add(author.moment(), steps.Join(author.chance.choice(author.no_replica)))


def _departure(author: _Author) -> None:
    chance, machine = author.chance, author.replica()
    t = author.slot(chance.choice(author.routines)) + author.flight() if author.routines else author.moment()
    if chance.random() < 0.3:
        author.outage(t - author.flight(), author.machine())
    author.add(t, chance.choice((membership.Leave, membership.Demote))(machine))
    if chance.random() < 0.3:
        author.add(t := author.later(t), membership.Promote(machine))
        author.add(t := author.later(t), membership.Leave(machine))
    if chance.random() < 0.6:
        author.add(author.later(t), steps.Join(machine))


def _revocation(author: _Author) -> None:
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


def _full_disk(author: _Author) -> None:
    machine = author.replica()
    t = author.slot(author.chance.choice(author.routines)) + author.flight() if author.routines else author.moment()
    back = author.add(author.later(author.add(t, disk_faults.Fill(machine))), disk_faults.Free(machine))
    for writer in machine, author.replica():
        author.write(author.chance.uniform(t, back), writer)


def _copied_home(author: _Author) -> None:
    author.add(author.moment(), membership.Copy(author.machine()))


def _change_routines(author: _Author) -> None:
    author.count += 1
    t, added = author.moment(), author.routine(f"new{author.count}")
    author.add(t, steps.Add(author.replica(), added))
    name = author.chance.choice([added, *author.routines]).name
    for change in author.chance.sample((steps.Pause, steps.Resume, steps.Remove), author.chance.randint(0, 2)):
        author.add(author.later(t), change(author.replica(), name))
    for text in ("this", "that"):
        author.add(t + author.chance.choice((1, author.timing.grace_s)), steps.Reword(author.replica(), name, text))


def _talk_through_faults(author: _Author) -> None:
    """Speaks just before, and well after, whatever else the scenario does."""
    for step in author.chance.sample(author.steps, min(len(author.steps), 2)):
        author.say(step.at - author.chance.choice((author.flight(), author.chance.uniform(0, 2))))
        if author.chance.random() < 0.5:
            author.say(author.later(step.at))


def _interrupted_turn(author: _Author) -> None:
    chance, t = author.chance, author.moment()
    author.say(t)
    t += chance.choice((author.flight(), chance.uniform(0, 2)))
    if (way := chance.random()) < 0.5:
        author.outage(t, author.replica())
    else:
        author.add(t, (steps.Home if way < 0.8 else talk.Cancel)(author.replica()))


def _message_on_both_sides(author: _Author) -> None:
    """The first holder is cut off when a message has reached it, and word of its turn is on the way back."""
    t = author.moment() / 8
    author.say(t, author.replicas[-1])
    author.isolate(t + sum(author.latency_s) * 0.75, author.machines[0])
    author.add(author.later(t + author.timing.grace_s), steps.Heal())


def _borrowed_model(author: _Author) -> None:
    t, lender = author.moment(), author.chance.choice(author.replicas)
    for machine in author.replicas:
        author.add(t, talk.Model(machine, machine == lender))
    author.say(t := author.later(t))
    if author.chance.random() < 0.5:
        author.outage(t + author.chance.uniform(0, 1), lender)


def _rooms(author: _Author) -> None:
    t = author.add(author.moment(), talk.Post(author.machine(), "hall", "hello"))
    author.add(author.later(t), talk.Say(author.replica(), "post hall news"))
    author.add(author.later(t), talk.Open(author.machine(), "hall"))


def _threads(author: _Author, chance: Stream, until_s: float) -> None:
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


_EPISODES: dict[Callable[[_Author], None], float] = {
    _outage: 0.4,
    _writes_on_both_sides: 0.3,
    _bad_path: 0.25,
    _wrong_clock: 0.35,
    _restore: 0.25,
    _death_around_a_write: 0.2,
    _death_in_a_sync: 0.3,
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
_TALK: dict[Callable[[_Author], None], float] = {
    _talk_through_faults: 0.4,
    _interrupted_turn: 0.25,
    _message_on_both_sides: 0.1,
    _borrowed_model: 0.15,
    _rooms: 0.1,
}
"""These come last, so that they can aim at the others' steps."""


def generate(seed: int) -> Scenario:
    author = _Author(seed)
    chance, timing = author.chance, author.timing
    episodes = [episode for episode, share in _EPISODES.items() if chance.random() < share]
    for episode in episodes:
        # Only one jump of decades fits within the limit on a clock's error.
        for _ in range(1 if episode is _wrong_clock else chance.choice((1, 1, 2))):
            episode(author)
    for _ in range(chance.randint(1, 4)):
        author.write(author.moment())
    author.chance = Stream.named(seed, "talk")
    for episode, share in _TALK.items():
        if author.chance.random() < share:
            episode(author)
    t = ceil(max(step.at for step in author.steps)) + 1
    _threads(author, Stream.named(seed, "threads"), t)
    if chance.random() < 0.3:  # Calm need not be whole.
        chance.choice((author.isolate, author.die))(t, author.machine())
    calm_s = timing.grace_s * 2 + len(author.machines) * (timing.stagger_s + 10)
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
        wire=chance.random() < 0.1,
        page_keys=chance.choice((1, 1, 2) if _death_in_a_sync in episodes else (3, 1000, 1000)),
        routines=tuple(author.routines),
        steps=tuple(author.steps),
    )
