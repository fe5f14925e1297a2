"""Plays many generated scenarios, and shrinks each one that fails.

A seed's outcome depends on the seed alone, so a sweep gives the same result however its work is spread.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from uberbot.core.errors import BadInput
from uberbot.sim.bugs import parts_for
from uberbot.sim.cluster import EngineName
from uberbot.sim.display import summaries
from uberbot.sim.display.progress import notebook_progress
from uberbot.sim.generator import generate
from uberbot.sim.result import Result
from uberbot.sim.scenario import Scenario
from uberbot.sim.shrinking import Shrinker
from uberbot.sim.situations import SITUATIONS, reached
from uberbot.sim.trial import Trial
from uberbot.sim.workers import in_order

if TYPE_CHECKING:
    from pandas import DataFrame

Measure: TypeAlias = Callable[[Result], Mapping[str, object]]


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
    measures: Mapping[str, object] = field(default_factory=dict)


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

    def to_frame(self) -> DataFrame:
        """A row to a seed, with a column for each thing that `measure` named."""
        from uberbot.sim.analysis import frames

        rows = [
            {
                "seed": outcome.seed,
                "machines": outcome.machines,
                "simulated_s": outcome.simulated_s,
                "ok": not outcome.failure,
                "check": outcome.failure and outcome.failure.check,
                "situations": outcome.situations,
                **outcome.measures,
            }
            for outcome in self.outcomes
        ]
        return frames.of_tables(rows)

    def _repr_html_(self) -> str:
        return summaries.of_sweep(self)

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
    scenario: Callable[[int], Scenario] | Scenario | str | PathLike[str] = generate,
    measure: Measure | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    engine: EngineName = "step",
    rules: str | None = None,
    plant: str | None = None,
    out: str | PathLike[str] | None = None,
    stop_after: int | None = None,
    progress: Callable[[Sweep], None] | None = None,
) -> Sweep:
    """Each failure is saved in the folder `out` as soon as it is found. Ctrl-C ends the sweep and keeps them.

    `scenario` is one to play under every seed, or a function that makes one from the seed. `measure` takes each
    result, and names what to keep of it for `to_frame`. With no `progress`, a notebook shows a bar.
    """
    parts_for(rules, plant)
    if seeds < 1:
        raise BadInput(f"seeds: {seeds} is too few; a sweep needs at least one")
    if out and Path(out).is_file():
        raise BadInput(f"out: {out} is a file; name a folder for the failures")
    found = Sweep(seeds)
    source = Scenario.load(scenario) if isinstance(scenario, str | PathLike) else scenario
    work = partial(_play, Trial(engine, rules, plant), source, measure)
    try:
        with (
            nullcontext(progress) if progress else notebook_progress(found) as show,
            closing(in_order(work, range(first_seed, first_seed + seeds), jobs, scheduler)) as outcomes,
        ):
            for outcome in outcomes:
                if outcome.failure:
                    found.failures.append(
                        _saved(outcome.failure, Path(out), plant or rules) if out else outcome.failure
                    )
                found.outcomes.append(outcome)
                show(found)
                if len(found.failures) == stop_after:
                    break
    except KeyboardInterrupt:
        found.interrupted = True
    return found


def _play(trial: Trial, source: Callable[[int], Scenario] | Scenario, measure: Measure | None, seed: int) -> Outcome:
    scenario = source(seed) if callable(source) else source
    if not isinstance(scenario, Scenario):
        raise BadInput(f"scenario: seed {seed} gave {type(scenario).__name__}; the function must return a Scenario")
    if scenario.seed != seed:
        scenario = replace(scenario, seed=seed)
    result, failures = trial.play(scenario)
    failure = None
    if failures:
        shrinker = Shrinker(scenario, trial, failures)
        shrunk = shrinker.shrunk()
        failure = Failure(seed, shrinker.failure.name, shrinker.failure.detail, shrunk)
    situations = reached(result.history) if result else []
    measures = measure(result) if measure and result else {}
    if not isinstance(measures, Mapping):
        raise BadInput(f"measure: it gave {type(measures).__name__}; return a dict of column names and values")
    return Outcome(seed, len(scenario.machines), scenario.end_s, situations, failure, measures)


def _saved(failure: Failure, folder: Path, variant: str | None) -> Failure:
    path = folder / "-".join(filter(None, [variant, failure.check, f"{failure.seed}.toml"]))
    failure.scenario.save(path)
    return replace(failure, path=path)
