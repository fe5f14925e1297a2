"""Plays many generated scenarios, and shrinks each one that fails.

A seed's outcome depends on the seed alone, so a sweep gives the same result however its work is spread.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from uberbot.core.errors import BadInput
from uberbot.sim.bugs import parts_for
from uberbot.sim.cluster import EngineName
from uberbot.sim.generator import generate
from uberbot.sim.scenario import Scenario
from uberbot.sim.shrinking import Shrinker
from uberbot.sim.situations import SITUATIONS, reached
from uberbot.sim.trial import Trial
from uberbot.sim.workers import in_order


@dataclass(frozen=True, slots=True)
class Failure:
    seed: int
    check: str
    detail: str
    scenario: Scenario = field(repr=False)
    """Shrunk."""
    path: Path | None = None


@dataclass(frozen=True, slots=True)
class Outcome:
    seed: int
    machines: int
    simulated_s: float
    situations: list[str]
    failure: Failure | None


@dataclass
class Sweep:
    planned: int
    outcomes: list[Outcome] = field(default_factory=list, repr=False)
    failures: list[Failure] = field(default_factory=list)
    interrupted: bool = False

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def seeds(self) -> int:
        """How many were played."""
        return len(self.outcomes)

    @property
    def simulated_s(self) -> float:
        return sum(outcome.simulated_s for outcome in self.outcomes)

    @property
    def situations(self) -> dict[str, int]:
        """How many seeds reached each rare situation."""
        counts = Counter(name for outcome in self.outcomes for name in outcome.situations)
        return {name: counts[name] for name in SITUATIONS}

    def to_json(self) -> dict[str, Any]:
        failures = [
            {
                "seed": found.seed,
                "check": found.check,
                "scenario": found.path and str(found.path),
                "detail": found.detail,
            }
            for found in self.failures
        ]
        return {
            "ok": self.ok,
            "seeds": self.seeds,
            "simulated_s": self.simulated_s,
            "failures": failures,
            "situations": self.situations,
            "interrupted": self.interrupted,
        }


def sweep(
    seeds: int = 1000,
    first_seed: int = 0,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    engine: EngineName = "step",
    rules: str | None = None,
    plant: str | None = None,
    out: str | PathLike[str] | None = None,
    stop_after: int | None = None,
    progress: Callable[[Sweep], None] = lambda _: None,
) -> Sweep:
    """Each failure is saved in the folder `out` as soon as it is found. Ctrl-C ends the sweep and keeps them."""
    parts_for(rules, plant)
    if seeds < 1:
        raise BadInput(f"seeds: {seeds} is too few; a sweep needs at least one")
    if out and Path(out).is_file():
        raise BadInput(f"out: {out} is a file; name a folder for the failures")
    found = Sweep(seeds)
    work = partial(_play, Trial(engine, rules, plant))
    try:
        with closing(in_order(work, range(first_seed, first_seed + seeds), jobs, scheduler)) as outcomes:
            for outcome in outcomes:
                if outcome.failure:
                    found.failures.append(
                        _saved(outcome.failure, Path(out), plant or rules) if out else outcome.failure
                    )
                found.outcomes.append(outcome)
                progress(found)
                if len(found.failures) == stop_after:
                    break
    except KeyboardInterrupt:
        found.interrupted = True
    return found


def _play(trial: Trial, seed: int) -> Outcome:
    scenario = generate(seed)
    result, failures = trial.play(scenario)
    failure = None
    if failures:
        shrinker = Shrinker(scenario, trial, failures)
        shrunk = shrinker.shrunk()
        failure = Failure(seed, shrinker.failure.name, shrinker.failure.detail, shrunk)
    return Outcome(seed, len(scenario.machines), scenario.end_s, reached(result.history) if result else [], failure)


def _saved(failure: Failure, folder: Path, variant: str | None) -> Failure:
    path = folder / "-".join(filter(None, [variant, failure.check, f"{failure.seed}.toml"]))
    failure.scenario.save(path)
    return replace(failure, path=path)
