"""A finished run, with its verdicts."""

from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any, Self

from uberbot.sim.checks import Verdict
from uberbot.sim.checks.facts import Facts
from uberbot.sim.display import summaries
from uberbot.sim.exploring import Explorable
from uberbot.sim.files import save
from uberbot.sim.history import Event, digest, json_lines
from uberbot.sim.scenario import Scenario


@dataclass(frozen=True)
class Result(Explorable):
    scenario: Scenario = field(repr=False)
    """With the seed and engine that were used, so it replays this run."""
    history: list[Event] = field(repr=False)
    checks: list[Verdict]
    deliveries: int
    rules: str | None = None
    plant: str | None = None

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    @property
    def seed(self) -> int:
        return self.scenario.seed

    @property
    def simulated_s(self) -> float:
        return self.scenario.end_s

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the history file."""
        return digest(self.history)

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.scenario, self.history)

    def save_history(self, path: str | PathLike[str]) -> None:
        save(path, json_lines(self.history))

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "seed": self.seed,
            "digest": self.digest,
            "simulated_s": self.simulated_s,
            "deliveries": self.deliveries,
            "checks": [{"name": check.name, "ok": check.ok, "detail": check.detail} for check in self.checks],
        }

    def _judged(self) -> Self:
        return self

    def _repr_html_(self) -> str:
        return summaries.of_result(self)
