"""A scenario in the making: its machines and routines, and the phrases that episodes are written in."""

from datetime import UTC, datetime, timedelta
from itertools import takewhile
from math import ceil

import networkx as nx

from uberbot.actors.kinds import PROFILE_FIELDS
from uberbot.core.timing import Timing
from uberbot.sim.agenda import Stream
from uberbot.sim.node import Moment
from uberbot.sim.routine_spec import RoutineSpec
from uberbot.sim.steps import (
    Action,
    Step,
    bot_asks,
    machine_faults,
    network_faults,
    talk,
)

_NAMES = ("desk", "laptop", "server", "attic", "nas", "pi", "tablet", "vps", "mini")
_MACHINE_WEIGHTS = (3, 24, 36, 16, 9, 5, 3, 2, 2)
_GRACES_S = (600, 600, 600, 600, 600, 600, 900, 1200, 240, 60, 8)
KEYS = ("dentist", "wifi", "keys", "train")
ZONES = ("UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe")
_STARTS = (
    ("UTC", datetime(2027, 1, 1, tzinfo=UTC)),
    ("Europe/Berlin", datetime(2027, 3, 28, tzinfo=UTC)),  # Each of these is an hour before the clocks change.
    ("Europe/Berlin", datetime(2027, 10, 31, tzinfo=UTC)),
    ("America/New_York", datetime(2027, 11, 7, 5, tzinfo=UTC)),
    ("Australia/Lord_Howe", datetime(2027, 10, 2, 14, 30, tzinfo=UTC)),
)


class Author:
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
        rest = chance.choice(({}, {}, {"takes": grace_s * 0.4}, {"fails": True}, {"zone": chance.choice(ZONES)}))
        patience = {"too_late": grace_s / 2} if chance.random() < 0.15 else {}
        return RoutineSpec.from_table({"name": name, **when, **mode, **rest, **patience})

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
        machine, key, kind = machine or self.replica(), key or self.chance.choice(KEYS), self.chance.random()
        if kind < 0.2:
            self.add(t, bot_asks.Forget(machine, key))
        elif kind < 0.3:
            self.add(t, bot_asks.Edit(machine, self.chance.choice(PROFILE_FIELDS), f"v{self.count}"))
        else:
            self.add(t, bot_asks.Remember(machine, key, f"v{self.count}"))

    def say(self, t: float, machine: str | None = None) -> None:
        self.count += 1
        slow = f"ponder {ceil(self.timing.heartbeat_s / 4)}"
        ask = self.chance.choice(("hello", "hello", f"remember {self.chance.choice(KEYS)}", "post hall", slow, "fail"))
        self.add(t, talk.Say(machine or self.replica(), f"{ask} m{self.count}"))

    def die(self, t: float, machine: str, on: Moment | None = None) -> None:
        self.add(t, self.chance.choice((machine_faults.Crash, machine_faults.Kill))(machine, on))

    def isolate(self, t: float, machine: str) -> None:
        ours = [other for other in self.machines if other == machine or self.chance.random() < 0.2]
        theirs = [other for other in self.machines if other not in ours]
        self.add(t, network_faults.Partition(tuple(tuple(group) for group in (ours, theirs) if group)))

    def outage(self, t: float, machine: str) -> float:
        """Takes a machine away in one of the ways there are, and returns when it is back."""
        back = self.later(t)
        way = self.chance.choice(("partition", "partition", "death", "stop", "sleep"))
        if way == "partition":
            self.isolate(t, machine)
            return self.add(back, network_faults.Heal())
        if way == "sleep":
            self.add(t, machine_faults.Sleep(machine))
            return self.add(back, machine_faults.Wake(machine))
        if way == "stop":
            self.add(t, machine_faults.Stop(machine))
        else:
            self.die(t, machine)
        return self.add(back, machine_faults.Restart(machine))
