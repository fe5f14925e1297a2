"""A benchmark's row, and how its two sides are measured."""

import statistics
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """`ours` and `peer_value` are lists of samples. With no `peer`, `peer_value` is a budget that we set ourselves."""

    case: str
    unit: str
    ours: list[float]
    peer: str | None = None
    peer_value: list[float] | None = None
    target: float | None = None
    """The least ratio that we aim for."""
    higher_is_better: bool = False

    @classmethod
    def within(cls, case, unit, ours, budget, *, higher_is_better=False):
        return cls(case, unit, ours, None, [budget], 1.0, higher_is_better)

    def to_json(self):
        ours = statistics.median(self.ours)
        theirs = self.peer_value and statistics.median(self.peer_value)
        ratio = theirs and (ours / theirs if self.higher_is_better else theirs / max(ours, 1e-9))
        return {
            "case": self.case,
            "unit": self.unit,
            "ours": ours,
            "peer": self.peer or ("budget" if theirs is not None else None),
            "peer_value": theirs,
            "ratio": ratio,
            "target": self.target,
            "met": self.target is None or ratio >= self.target,
            "spread": [min(self.ours), max(self.ours)],
            "peer_spread": self.peer_value and [min(self.peer_value), max(self.peer_value)],
        }


def alternated(sides, rounds=5):
    """Takes one sample of each side in turn, so that a change in the machine's load falls on all alike."""
    samples = {name: [] for name in sides}
    for _ in range(rounds):
        for name, measure in sides.items():
            samples[name].append(measure())
    return samples


def timed_ms(work):
    start_s = time.perf_counter()
    work()
    return (time.perf_counter() - start_s) * 1000


def samples_ms(work, count):
    return [timed_ms(work) for _ in range(count)]
