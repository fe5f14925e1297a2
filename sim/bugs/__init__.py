"""Rules that are wrong on purpose, to show what the checks can catch. The deployed code has no trace of them."""

from dataclasses import replace

from uberbot.actors.host import Parts
from uberbot.core.errors import BadInput, unknown
from uberbot.sim.bugs.original import ORIGINAL
from uberbot.sim.bugs.planted import BUGS

__all__ = ["BUGS", "RULES", "parts_for"]

RULES = {"ours": Parts(), "original": ORIGINAL}


def parts_for(rules: str | None, plant: str | None) -> Parts:
    if (parts := RULES.get(rules or "ours")) is None:
        raise BadInput(unknown("rules", rules, RULES))
    if plant is None:
        return parts
    if plant not in BUGS:
        raise BadInput(unknown("bug", plant, BUGS))
    return replace(parts, **{BUGS[plant].part: BUGS[plant].substitute})
