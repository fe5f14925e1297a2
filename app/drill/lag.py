"""A busy host makes a frame wait for a processor, which a simulated one never does.

The promises' bounds follow from the latency, so a drill measures that wait and is judged at the latency that it really
had. Its final calm grows to match: a slow host makes a drill longer, and excuses it from no check.
"""

from dataclasses import replace

import trio

from uberbot.core.timetext import format_duration
from uberbot.sim.checks.conversation import answering_s
from uberbot.sim.checks.facts import Facts
from uberbot.sim.scenario import Scenario
from uberbot.sim.steps.network_faults import Degrade
from uberbot.sim.steps.talk import Say

_HANDLING_S = 0.05
"""What is allowed on an idle host for the proxy, the decoding and the commit."""
_SAMPLE_S = 0.05


def settle_s(scenario: Scenario) -> float:
    """How long after its last fault the checks expect a scenario's machines to agree, and to have answered."""
    actions = [step.action for step in scenario.steps]
    slowest_s = max([scenario.latency[1], *(a.latency[1] for a in actions if isinstance(a, Degrade) and a.latency)])
    facts = Facts(replace(scenario, steps=()), [])
    era = replace(facts.eras[0], latency_s=slowest_s)
    return facts.settle_s(era) + answering_s(facts.relay_s(era), (a.text for a in actions if isinstance(a, Say)))


class Lag:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._worst_s = _HANDLING_S
        self._bearable_s = scenario.timing.deadline_s * 0.49
        self._measuring = trio.CancelScope()

    async def measure(self) -> None:
        with self._measuring:
            while True:
                due_s = trio.current_time() + _SAMPLE_S
                await trio.sleep_until(due_s)
                self._worst_s = max(self._worst_s, trio.current_time() - due_s)

    def applied(self) -> Scenario:
        """No more is allowed than a link could bear. The measure takes the place of an `actor_delay`."""
        least_s, most_s = self._scenario.latency
        most_s = max(most_s, min(round(most_s + self._worst_s, 3), self._bearable_s))
        return replace(self._scenario, latency=(least_s, most_s), actor_delay=0)

    def __str__(self) -> str:
        judged = f"judged at a latency of {format_duration(self.applied().latency[1])}"
        if self._worst_s <= self._bearable_s:
            return judged
        stall = format_duration(round(self._worst_s, 1))
        return f"{judged}, but the host stalled for {stall}, which can break a link; repeat a failure on a quieter one"

    async def sleep(self, calm_s: float) -> None:
        """For `calm_s`, and as much longer as the machines may take to settle. Then the measure is final."""
        until_s = trio.current_time() + calm_s - settle_s(Lag(self._scenario).applied())
        while trio.current_time() < (due_s := until_s + settle_s(self.applied())):  # noqa: ASYNC110 (it moves)
            await trio.sleep_until(due_s)
        self._measuring.cancel()
