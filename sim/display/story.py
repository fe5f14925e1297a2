"""A run's story as a table."""

from uberbot.sim.display.markup import Table
from uberbot.sim.narration import Narrator
from uberbot.sim.result import Result

_LINES_MAX = 2000


def story(result: Result) -> Table:
    """Each failure stands at the moment that it happened."""
    narrator = Narrator(result)
    lines = [(line.t, line.text) for line in narrator.timeline()]
    lines += [(check.t or 0.0, f"FAIL {check.name}: {check.detail}") for check in result.checks if not check.ok]
    rows = [(narrator.clock(t), text) for t, text in sorted(lines, key=lambda line: line[0])]
    return Table((f"time in {result.scenario.zone}", "what happens"), rows, _LINES_MAX)
