"""Running a scenario only to learn which checks it fails."""

import traceback
from dataclasses import dataclass

from uberbot.sim.checks import Verdict
from uberbot.sim.cluster import EngineName
from uberbot.sim.result import Result
from uberbot.sim.scenario import Scenario
from uberbot.sim.world import run

EXCEPTION = "exception"
"""Stands in for a check's name when an actor or the simulator raises."""


@dataclass(frozen=True, slots=True)
class Trial:
    engine: EngineName = "step"
    rules: str | None = None
    plant: str | None = None

    def play(self, scenario: Scenario) -> tuple[Result | None, list[Verdict]]:
        """The result, and its failures."""
        try:
            result = run(scenario, engine=self.engine, rules=self.rules, plant=self.plant)
        except Exception as error:
            return None, [Verdict(EXCEPTION, False, "".join(traceback.format_exception_only(error)).strip())]
        return result, [check for check in result.checks if not check.ok]

    @property
    def options(self) -> list[str]:
        """What `uberbot sim run` needs to replay it, beside the scenario."""
        return [*(["--rules", self.rules] if self.rules else []), *(["--plant", self.plant] if self.plant else [])]
