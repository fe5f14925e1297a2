"""How long each machine went without each write to the memory or the profile.

A machine has a write once its disk holds that write, or one whose writer had seen it.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

from uberbot.sim.checks.facts import Facts
from uberbot.sim.history import Event


@dataclass(frozen=True, slots=True)
class Lag:
    machine: str
    key: str
    writer: str
    t: float
    """When it was written, or when a restore took it from this machine."""
    lag_s: float
    arrived: bool = False
    """If not, `lag_s` runs to the end of the run."""


class _Key:
    """A set of this key's writes is an integer, with a bit for each."""

    def __init__(self, name: str, facts: Facts, lags: list[Lag]) -> None:
        self.held = dict.fromkeys(facts.scenario.machines, 0)
        self._name = name
        self._end_s = facts.end_s
        self._lags = lags
        self._writers: list[str] = []
        self._covers: dict[str, int] = {}
        """By stamp, the write itself and all that its writer had."""
        self._open: dict[tuple[str, int], int] = {}
        """By machine and write, its place among the lags."""

    def stored(self, store: Event) -> None:
        machine, held = store["machine"], 0
        for stamp in store["texts"]:
            if stamp not in self._covers:  # No disk can hold a write before its writer's does.
                self._covers[stamp] = self.held[machine] | 1 << len(self._writers)
                self._writers.append(machine)
                for other in self.held:
                    if other != machine:
                        self._lack(other, len(self._writers) - 1, store["t"])
            held |= self._covers[stamp]
        self.hold(machine, held, store["t"])

    def hold(self, machine: str, held: int, t: float) -> None:
        changed, self.held[machine] = self.held[machine] ^ held, held
        while changed:
            write = changed.bit_length() - 1
            changed ^= 1 << write
            if not held >> write & 1:
                self._lack(machine, write, t)
            elif (index := self._open.pop((machine, write), None)) is not None:
                self._lags[index] = replace(self._lags[index], lag_s=round(t - self._lags[index].t, 6), arrived=True)

    def _lack(self, machine: str, write: int, t: float) -> None:
        self._open[machine, write] = len(self._lags)
        self._lags.append(Lag(machine, self._name, self._writers[write], t, round(self._end_s - t, 6)))


def lags(facts: Facts) -> list[Lag]:
    """In the order that they began."""
    found: list[Lag] = []
    keys: dict[tuple[str, str], _Key] = {}
    backups: dict[str, dict[_Key, int]] = defaultdict(dict)
    for event in facts.history:
        match event:
            case {"event": "store", "kind": kind, "key": name}:
                if (kind, name) not in keys:
                    keys[kind, name] = _Key(name, facts, found)
                keys[kind, name].stored(event)
            case {"event": "step", "do": "backup", "machine": machine}:
                backups[machine] = {key: key.held[machine] for key in keys.values()}
            case {"event": "up", "how": "restore", "machine": machine}:
                for key in keys.values():
                    key.hold(machine, backups[machine].get(key, 0), event["t"])
    return found
