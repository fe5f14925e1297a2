"""One check for each promise. A check judges the history, never an actor's own opinion of how things went.

A check is a function of the `Facts` that says what it examined, or raises `Broken`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from uberbot.core.timetext import format_duration, format_instant
from uberbot.sim.checks import (
    access,
    accounting,
    convergence,
    conversation,
    durability,
    plane,
    single_holder,
    slot_once,
    stability,
    takeover,
)
from uberbot.sim.checks.facts import Broken, Facts
from uberbot.sim.history import Event
from uberbot.sim.scenario import Scenario

CHECKS: dict[str, Callable[[Facts], str]] = {
    "durability": durability.check,
    "convergence": convergence.check,
    "single-holder": single_holder.check,
    "takeover": takeover.check,
    "stability": stability.check,
    "slot-once": slot_once.check,
    "accounting": accounting.check,
    "access": access.check,
    "conversation": conversation.check,
    "plane": plane.check,
}


@dataclass(frozen=True, slots=True)
class Verdict:
    name: str
    ok: bool
    detail: str
    t: float | None = None
    """When it went wrong, in true seconds since the start."""
    machines: tuple[str, ...] = ()


def judge(scenario: Scenario, history: Sequence[Event]) -> list[Verdict]:
    facts = Facts(scenario, history)
    verdicts = []
    for name, check in CHECKS.items():
        try:
            verdicts.append(Verdict(name, True, check(facts)))
        except Broken as broken:
            t = round(broken.t, 3)
            detail = f"at {format_duration(t)} ({format_instant(int(scenario.start_s + t))}), {broken.what}"
            verdicts.append(Verdict(name, False, detail, broken.t, tuple(sorted(broken.machines))))
    return verdicts
